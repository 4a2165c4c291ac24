//! The machine side of recursive bisection: the parts of a target, halved again and again near half their capacity.

use std::collections::HashMap;

use itertools::Itertools;

use super::portion::leading_nearest;
use super::target::Target;
use crate::bisect::{Bisector, Window};
use crate::graph::work::{Edge, Rows, WorkGraph};
use crate::machine::Network;
use crate::random::Random;
use crate::{Start, parallel};

/// The most parts that stand for a region when distances are averaged.
const SAMPLE: usize = 8;

/// Some parts of a target.
pub(super) struct Region {
    pub parts: Vec<u32>,
    pub room: f64,
    pub halves: Option<Box<[Region; 2]>>,
    /// On a mesh or torus, the mean of its routers' coordinates.
    centre: Vec<f32>,
}

impl Region {
    /// All parts, halved down to single ones.
    pub fn of(target: &Target, start: Start) -> Self {
        Self::new(target, (0..target.len() as u32).collect(), start)
    }

    fn new(target: &Target, parts: Vec<u32>, start: Start) -> Self {
        let room = parts.iter().map(|&part| target.limits[0][part as usize]).sum();
        let mean =
            |axis| parts.iter().map(|&part| coordinates(target, part)[axis] as f32).sum::<f32>() / parts.len() as f32;
        let centre = (0..coordinates(target, parts[0]).len()).map(mean).collect();
        let halves = (parts.len() > 1).then(|| {
            let work = if target.uniform { 0.0 } else { 200.0 * parts.len() as f64 };
            let halves =
                parallel::map_if(work, halve(target, &parts, room, start), |half| Self::new(target, half, start));
            Box::new(halves.into_iter().collect_array().expect("there are two halves"))
        });
        Self { parts, room, halves, centre }
    }

    /// A typical distance between a part of each.
    pub fn distance_to(&self, other: &Self, target: &Target) -> f32 {
        if let Network::Grid { dims, wraps, .. } = target.machine.network() {
            let along = |((a, b), &dim): ((&f32, &f32), &u32)| {
                if *wraps { (a - b).abs().min(dim as f32 - (a - b).abs()) } else { (a - b).abs() }
            };
            return self.centre.iter().zip(&other.centre).zip(dims.iter().filter(|&&dim| dim > 1)).map(along).sum();
        }
        let sample =
            |region: &'_ Self| region.parts.iter().copied().step_by(region.parts.len().div_ceil(SAMPLE)).collect_vec();
        let (ours, theirs) = (sample(self), sample(other));
        ours.iter().cartesian_product(&theirs).map(|(&a, &b)| target.distance(a, b)).sum::<f32>()
            / (ours.len() * theirs.len()) as f32
    }
}

/// Empty unless the parts are routers of a mesh or torus.
fn coordinates<'a>(target: &Target<'a>, part: u32) -> &'a [u32] {
    if target.uniform { &[] } else { target.machine.coordinates(target.parts[part as usize].group) }
}

fn halve(target: &Target, parts: &[u32], room: f64, start: Start) -> [Vec<u32>; 2] {
    let room_of = |part: u32| target.limits[0][part as usize];
    if target.uniform || parts.len() == 2 {
        // Equally far apart, they need only be grouped.
        let (first, second) = parts.split_at(leading_nearest(parts.iter().map(|&part| room_of(part)), room / 2.0));
        return [first.into(), second.into()];
    }
    let plane = plane_cut(target, parts, room);
    // The Fiedler vector of a box of like routers is known: it runs along the longest axis.
    let are_alike = parts.iter().all(|&part| room_of(part) == room_of(parts[0]));
    let sides = match plane {
        Some((sides, true)) if are_alike => sides,
        plane => {
            let graph = machine_graph(target, parts);
            let heaviest = graph.sizes.iter().copied().fold(0.0, f64::max);
            let window = Window { least: room / 2.0, most: room / 2.0 }
                .widened((room / 6.0).max(heaviest / 2.0).min(room * 0.49));
            let bisector = Bisector { start, coarsest: 128, directions: 12, finalists: 3 };
            let spectral = bisector.bisect(&graph, &vec![0.0; parts.len()], window, &mut Random::new(0));
            let candidates = plane.map(|(sides, _)| sides).into_iter().chain([spectral]);
            candidates.min_by(|a, b| sparsity(&graph, a).total_cmp(&sparsity(&graph, b))).expect("there is a candidate")
        }
    };
    let half = |side: u32| parts.iter().zip(&sides).filter(|&(_, &at)| at == side).map(|(&part, _)| part).collect_vec();
    if sides.iter().all_equal() { [parts[..1].into(), parts[1..].into()] } else { [half(0), half(1)] }
}

/// On a mesh or torus, a cut across the longest axis, and whether the routers fill their bounding box.
fn plane_cut(target: &Target, parts: &[u32], room: f64) -> Option<(Vec<u32>, bool)> {
    let at = |part: u32, axis: usize| coordinates(target, part)[axis];
    let span = |axis| parts.iter().map(|&part| at(part, axis)).minmax().into_option().unwrap_or_default();
    let spans = (0..coordinates(target, parts[0]).len()).map(span).collect_vec();
    let axis =
        spans.iter().position_max_by_key(|(low, high)| high - low).filter(|&axis| spans[axis].0 < spans[axis].1)?;
    let (low, high) = spans[axis];
    let mut layers = vec![0.0; (high - low) as usize + 1];
    parts.iter().for_each(|&part| layers[(at(part, axis) - low) as usize] += target.limits[0][part as usize]);
    let last = low + leading_nearest(layers.into_iter(), room / 2.0) as u32 - 1;
    let is_full = spans.iter().map(|(low, high)| f64::from(high - low + 1)).product::<f64>() == parts.len() as f64;
    Some((parts.iter().map(|&part| u32::from(at(part, axis) > last)).collect(), is_full))
}

/// Parts weigh their capacity, and each is tied to its nearest others by 1 ÷ distance.
fn machine_graph(target: &Target, parts: &[u32]) -> WorkGraph {
    let mut rows = Rows::with_capacity(parts.len(), 0);
    if let Network::Grid { dims, wraps, .. } = target.machine.network() {
        let index_at: HashMap<&[u32], u32> = parts.iter().map(|&part| coordinates(target, part)).zip(0..).collect();
        for &part in parts {
            let mut at = coordinates(target, part).to_vec();
            for (axis, &dim) in dims.iter().filter(|&&dim| dim > 1).enumerate() {
                let own = at[axis];
                for next in [(own + 1) % dim, (own + dim - 1) % dim]
                    .into_iter()
                    .dedup()
                    .filter(|next| *wraps || next.abs_diff(own) == 1)
                {
                    at[axis] = next;
                    rows.edges.extend(index_at.get(&at[..]).map(|&to| Edge { to, weight: 1.0 }));
                }
                at[axis] = own;
            }
            rows.end_row();
        }
    } else {
        let others = |a: u32| {
            (0..).zip(parts).filter(move |&(_, &b)| a != b).map(move |(to, &b)| (to, target.distance(a, b).max(1e-3)))
        };
        let reach = parts
            .iter()
            .map(|&a| 1.5 * others(a).map(|(_, distance)| distance).fold(f32::INFINITY, f32::min))
            .collect_vec();
        for (&a, own) in parts.iter().zip(&reach) {
            let near = others(a).filter(|&(to, distance)| distance <= own.max(reach[to as usize]));
            rows.edges.extend(near.map(|(to, distance)| Edge { to, weight: distance.recip() }));
            rows.end_row();
        }
    }
    rows.into_graph(parts.iter().map(|&part| target.limits[0][part as usize]).collect(), Vec::new())
}

/// The cut over the product of the sides' capacities.
fn sparsity(graph: &WorkGraph, sides: &[u32]) -> f64 {
    let first = (0..graph.len()).filter(|&vertex| sides[vertex] == 0);
    let leaving = first.clone().flat_map(|vertex| graph.edges(vertex)).filter(|edge| sides[edge.to as usize] == 1);
    let size: f64 = first.map(|vertex| graph.sizes[vertex]).sum();
    (f64::from(leaving.map(|edge| edge.weight).sum::<f32>()) + 1e-9) / (size * (graph.total_size() - size))
}
