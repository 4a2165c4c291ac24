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

/// Halving starts on at least this many vertices.
const LEAST_COARSEST: usize = 100;
/// The share of the edges that coarsening removes from a mesh.
const USUAL_SHRINKAGE: f64 = 0.5;
/// Estimates of what a run needs, in passes over its graph or in steps.
const COARSENING_PASSES: f64 = 5.0;
const HALVING_PASSES: f64 = 10.0;
const STEPS_PER_BISECTION: f64 = 1500.0;
const LEAST_USEFUL_PASSES: f64 = 5.0;
/// Branches at the finest and at the coarsest level. The levels between have two at most.
const MAX_FINEST_BRANCHES: usize = 8;
const MAX_HALVINGS: usize = 4;
/// Branches where the finest level is the coarsest too.
const MAX_ONLY_HALVINGS: usize = 32;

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
        let per_part = effort.coarsest_per_part * if target.uniform { 1 } else { 2 };
        let search = Self { target, effort, stop, regions, coarsest: (per_part * target.len()).max(LEAST_COARSEST) };
        search.best(graph, true, budget, random).part
    }

    fn best(&self, graph: &WorkGraph, is_finest: bool, budget: f64, random: &Random) -> Partition {
        let first = self.coarsen(graph, &mut random.branch(usize::MAX));
        let halvings = f64::from(self.target.len().next_power_of_two().ilog2());
        let halving = HALVING_PASSES * graph.pass() * halvings + STEPS_PER_BISECTION * self.target.len() as f64;
        let (needed, most) = match &first {
            None => (halving, if is_finest { MAX_ONLY_HALVINGS } else { MAX_HALVINGS }),
            Some(coarse) => {
                // Where coarsening removes few edges, coarse results say little, and annealing repays more than branching.
                let shrinkage = (1.0 - kept_edges(graph, coarse)).clamp(0.1, USUAL_SHRINKAGE);
                let coarsening = COARSENING_PASSES * graph.pass() * (USUAL_SHRINKAGE / shrinkage).powi(2);
                (
                    coarsening + halving * (self.coarsest as f64 / graph.len() as f64),
                    if is_finest { MAX_FINEST_BRANCHES } else { 2 },
                )
            }
        };
        // Annealing a small graph for longer finds nothing more, but another start may.
        let worthwhile = (self.effort.branching * needed).min(needed + 0.4 * graph.len() as f64 * graph.pass());
        // Threads share a power of two evenly.
        let runs = 1 << ((budget / worthwhile) as usize).clamp(1, most).ilog2();
        let spare = budget / f64::from(runs) - if runs > 1 { needed } else { 0.0 };
        let seeds = (0..runs as usize).zip(std::iter::once(Some(first)).chain(std::iter::repeat_with(|| None)));
        let results = parallel::map_if(needed + budget, seeds, |(run, coarse)| {
            let random = &mut random.branch(run);
            let coarse = coarse.or_else(|| (!self.stop.is_due()).then(|| self.coarsen(graph, random)))?;
            Some(self.run(graph, coarse, is_finest, spare, random))
        });
        let best = results.into_iter().flatten().reduce(|best, next| best.better_of(next, is_finest));
        best.expect("the first run is never skipped")
    }

    /// `None` if the graph is small enough to halve, will not shrink, or time is up.
    fn coarsen(&self, graph: &WorkGraph, random: &mut Random) -> Option<Coarse> {
        let growth = (1.5 * graph.len() as f64 / self.coarsest as f64).min(self.effort.growth);
        (growth > 2.25 && !self.stop.is_due()).then(|| Coarse::of(graph, growth, random)).flatten()
    }

    fn run(
        &self,
        graph: &WorkGraph,
        coarse: Option<Coarse>,
        is_finest: bool,
        budget: f64,
        random: &mut Random,
    ) -> Partition {
        let (partition, budget) = match coarse {
            Some(coarse) => {
                // The more edges coarsening leaves, the more of the work belongs on this level.
                let here = budget * (kept_edges(graph, &coarse) - 0.1).clamp(0.3, 0.8);
                (self.best(&coarse.graph, false, budget - here, random).project(&coarse), here)
            }
            None => {
                let play = if is_finest { 0.0 } else { 0.5 * graph.total_size() / graph.len() as f64 };
                let halving = Halving { target: self.target, bisector: self.effort.bisector, play, stop: self.stop };
                let partition = Partition::new(graph, self.target, halving.divide(graph, &self.regions, random));
                // A few sweeps find nothing that halving missed, nor do any number with about a vertex to a part.
                let is_futile = budget < LEAST_USEFUL_PASSES * graph.pass() || 2 * graph.len() < 3 * self.target.len();
                if is_finest && is_futile && partition.markets.iter().all(|market| market.overload() == 0.0) {
                    return partition;
                }
                (partition, budget)
            }
        };
        let annealing = Annealing { budget, heat: self.effort.heat, exact: is_finest, stop: self.stop };
        annealing.refine(graph, self.target, partition, random)
    }
}

fn kept_edges(fine: &WorkGraph, coarse: &Coarse) -> f64 {
    coarse.graph.arcs() as f64 / fine.arcs().max(1) as f64
}
