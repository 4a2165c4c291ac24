//! Recursive bisection of machine and tasks together: each region's tasks are split in the proportion of its halves.

use std::collections::VecDeque;

use super::region::Region;
use super::target::Target;
use crate::bisect::{Bisector, Window};
use crate::graph::tally::Tally;
use crate::graph::work::{WorkGraph, gather};
use crate::random::Random;
use crate::{Stop, parallel};

pub(super) struct Halving<'a> {
    pub target: &'a Target<'a>,
    pub bisector: Bisector,
    /// By how much a side may miss its share, because the vertices are coarse.
    pub play: f64,
    pub stop: &'a Stop,
}

impl Halving<'_> {
    /// Each vertex's part.
    pub fn divide(&self, graph: &WorkGraph, region: &Region, random: &mut Random) -> Vec<u32> {
        if self.target.uniform {
            self.divide_apart(graph, region, random)
        } else {
            self.divide_together(graph, region, random)
        }
    }

    /// Where all parts are equally far apart, the halves need know nothing of each other.
    fn divide_apart(&self, graph: &WorkGraph, region: &Region, random: &mut Random) -> Vec<u32> {
        let Some(halves) = region.halves.as_deref().filter(|_| graph.len() > 0) else {
            return vec![region.parts[0]; graph.len()];
        };
        let mut part = self.bisect(graph, &vec![0.0; graph.len()], halves, random);
        if region.parts.len() == 2 {
            return gather(&region.parts, &part);
        }
        let pieces = graph.split(&part, 2).into_iter().zip(halves).enumerate();
        let divided = parallel::map_if(30.0 * graph.pass(), pieces, |(side, ((piece, members), half))| {
            (self.divide_apart(&piece, half, &mut random.branch(side)), members)
        });
        for (inner, members) in divided {
            members.into_iter().zip(inner).for_each(|(vertex, inner)| part[vertex as usize] = inner);
        }
        part
    }

    /// Breadth first, charging each edge that leaves a region by where its other end has got to.
    fn divide_together(&self, graph: &WorkGraph, root: &Region, random: &mut Random) -> Vec<u32> {
        let (mut regions, mut region_of) = (vec![root], vec![0u32; graph.len()]);
        let mut pending = VecDeque::from([(0u32, graph.clone(), (0..graph.len() as u32).collect::<Vec<_>>())]);
        let (mut met, mut preference) = (Tally::new(2 * self.target.len()), vec![0.0; 2 * self.target.len()]);
        while let Some((id, piece, members)) = pending.pop_front() {
            let Some(halves) = regions[id as usize].halves.as_deref().filter(|_| !members.is_empty()) else { continue };
            let around = |vertex: u32| {
                graph.edges(vertex as usize).iter().map(|edge| (region_of[edge.to as usize], edge.weight))
            };
            members.iter().for_each(|&vertex| met.add_all(around(vertex)));
            let apart = halves[0].distance_to(&halves[1], self.target).max(1e-6);
            met.drain(|other, _| {
                let [first, second] =
                    halves.each_ref().map(|half| half.distance_to(regions[other as usize], self.target));
                preference[other as usize] = if other == id { 0.0 } else { (second - first) / apart };
            });
            let pull = |&vertex: &u32| around(vertex).map(|(other, weight)| weight * preference[other as usize]).sum();
            let sides = self.bisect(&piece, &members.iter().map(pull).collect::<Vec<f32>>(), halves, random);
            for ((piece, inner), half) in piece.split(&sides, 2).into_iter().zip(halves) {
                let members = gather(&members, &inner);
                members.iter().for_each(|&vertex| region_of[vertex as usize] = regions.len() as u32);
                pending.push_back((regions.len() as u32, piece, members));
                regions.push(half);
            }
        }
        region_of.into_iter().map(|region| regions[region as usize].parts[0]).collect()
    }

    fn bisect(&self, graph: &WorkGraph, pulls: &[f32], halves: &[Region; 2], random: &mut Random) -> Vec<u32> {
        let (total, [first, second]) = (graph.total_size(), halves);
        if total <= first.room.max(second.room) && pulls.iter().all(|&pull| pull == 0.0) {
            return vec![u32::from(total > first.room); graph.len()];
        }
        let share = total * first.room / (first.room + second.room);
        let (least, most) = ((total - second.room).min(share), first.room.max(share));
        // Slack that this level leaves unused goes to the levels below.
        let levels = f64::from((first.parts.len() + second.parts.len()).next_power_of_two().ilog2());
        let leeway =
            |slack: f64| (slack / levels).max(slack - 0.1 * total).max(slack.min(0.5 * total / graph.len() as f64));
        let window = Window { least: share - leeway(share - least), most: share + leeway(most - share) };
        if self.stop.is_due() {
            let middles =
                graph.sizes.iter().scan(0.0, |sum, size| Some(std::mem::replace(sum, *sum + size) + size / 2.0));
            return middles.map(|middle| u32::from(middle > share)).collect();
        }
        self.bisector.bisect(graph, pulls, window.widened(self.play + 1e-12 * total), random)
    }
}
