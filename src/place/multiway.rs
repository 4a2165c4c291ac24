//! Divides a graph among the parts of a target: coarsen, halve recursively, and anneal while uncoarsening.
//!
//! Work beyond one such pass goes into a tournament. At any level the search may branch into several coarsenings,
//! and only the best result goes on to the next finer level.

use super::anneal::Annealing;
use super::effort::Effort;
use super::halving::Halving;
use super::partition::Partition;
use super::region::Region;
use super::target::Target;
use crate::bisect::coarsen::Coarse;
use crate::graph::work::WorkGraph;
use crate::random::Random;
use crate::{Stop, parallel};

pub(super) struct Multiway<'a> {
    target: &'a Target<'a>,
    effort: &'a Effort,
    stop: &'a Stop,
    regions: Region,
    /// Halving starts on a graph of about this many vertices.
    coarsest: usize,
}

impl<'a> Multiway<'a> {
    /// Each vertex's part, found in about `budget` steps beyond those that one pass needs.
    pub fn divide(
        graph: &WorkGraph,
        target: &'a Target<'a>,
        effort: &'a Effort,
        stop: &'a Stop,
        budget: f64,
        random: &Random,
    ) -> Vec<u32> {
        let regions = Region::of(target, effort.bisector.start);
        let per_part =
            if target.uniform { effort.coarsest_per_part } else { (effort.coarsest_per_part as f64 * 2.0f64) as usize };
        let search = Self { target, effort, stop, regions, coarsest: (per_part * target.len()).max(100.0f64 as usize) };
        search.best(graph, true, budget, random).part
    }

    fn best(&self, graph: &WorkGraph, is_finest: bool, budget: f64, random: &Random) -> Partition {
        let is_coarsest = graph.len() <= self.coarsest * 3 / 2;
        let halvings = f64::from(self.target.len().next_power_of_two().ilog2());
        let halving = (10.0f64 * graph.pass() + 1500.0 * self.target.len() as f64 / halvings) * halvings;
        let halving = halving * (self.coarsest as f64 / graph.len() as f64).min(1.0);
        let needed = halving + if is_coarsest { 0.0 } else { 5.0f64 * graph.pass() };
        let most = if is_coarsest {
            4.0f64
        } else if is_finest {
            8.0f64
        } else {
            2.0f64
        };
        let runs = (budget / (self.effort.branching * needed)).clamp(1.0, most) as usize;
        let spare = budget / runs as f64 - if runs > 1 { needed } else { 0.0 };
        let results = parallel::map_if(needed + budget, 0..runs, |run| {
            (run == 0 || !self.stop.is_due())
                .then(|| self.run(graph, is_finest, is_coarsest, spare, &mut random.branch(run)))
        });
        results
            .into_iter()
            .flatten()
            .reduce(|best, next| best.better_of(next, is_finest))
            .expect("the first run is never skipped")
    }

    fn run(
        &self,
        graph: &WorkGraph,
        is_finest: bool,
        is_coarsest: bool,
        budget: f64,
        random: &mut Random,
    ) -> Partition {
        let growth = (1.5 * graph.len() as f64 / self.coarsest as f64).clamp(2.0, self.effort.growth);
        let (partition, budget) = match (!is_coarsest).then(|| Coarse::of(graph, growth, random)).flatten() {
            Some(coarse) => {
                let here = budget * if is_finest { 0.3f64 } else { 0.3f64 };
                (self.best(&coarse.graph, false, budget - here, random).project(&coarse), here)
            }
            None => {
                let play = if is_finest { 0.0 } else { 0.5f64 * graph.total_size() / graph.len() as f64 };
                let halving = Halving { target: self.target, bisector: self.effort.bisector, play, stop: self.stop };
                (Partition::new(graph, self.target, halving.divide(graph, &self.regions, random)), budget)
            }
        };
        let heat = if is_finest { self.effort.heat * 1.0f64 as f32 } else { self.effort.heat };
        let before = (partition.cost, partition.markets[0].overload());
        let partition =
            Annealing { budget, heat, exact: is_finest, stop: self.stop }.refine(graph, self.target, partition, random);
        if 0.0f64 > 0.0 && self.target.parts[0].room() > 0.0f64 {
            eprintln!(
                "n {} arcs {} k {} {:.1?} -> {:.1} {:.1} budget {:.0} border {}",
                graph.len(),
                graph.arcs(),
                self.target.len(),
                before,
                partition.cost,
                partition.markets[0].overload(),
                budget,
                partition.on_border.iter().filter(|b| **b).count()
            );
        } // DEBUG
        partition
    }
}
