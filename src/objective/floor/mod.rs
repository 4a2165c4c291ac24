//! A cost that no valid placement can go below.
//!
//! Cost is the integral, over distances t, of the traffic that travels further than t. For each stretch of t, the
//! machine says how much load fits within t of one slot, and three arguments each bound the traffic that must go further.

mod eigenvalues;
mod ladder;
mod links;
mod neighbours;

use itertools::Itertools;
use tracing::info_span;

use crate::limits::LoadLimit;
use crate::{Machine, Options, Preset, TaskGraph};

/// What the bounds weigh a task by.
#[derive(Clone, Copy)]
enum Sizes<'a> {
    /// Each task counts as 1, and a slot has room for a whole number of them.
    Alike,
    /// Unequal loads share slots.
    Loads(&'a [f64]),
}

impl Sizes<'_> {
    #[inline]
    fn of(self, task: usize) -> f64 {
        match self {
            Self::Alike => 1.0,
            Self::Loads(loads) => loads[task],
        }
    }
}

/// The floor for placements that keep `limit`.
pub(crate) fn floor(graph: &TaskGraph, machine: &Machine, limit: &LoadLimit, options: &Options) -> f64 {
    let _phase = info_span!("floor").entered();
    let mut work = allowance(graph, options);
    let is_alike = limit.exclusive || graph.loads().iter().all_equal();
    let sizes = if is_alike { Sizes::Alike } else { Sizes::Loads(graph.loads()) };
    let rungs = ladder::rungs(graph, machine, limit, sizes, &mut work);
    let mut cuts = neighbours::cuts(graph, sizes, &rungs);
    let mut raise = |better: Vec<f64>| cuts.iter_mut().zip(better).for_each(|(cut, better)| *cut = cut.max(better));
    let arcs = (2 * graph.pair_count() + graph.task_count()) as f64;
    if work >= links::WORK_PER_ARC * arcs {
        raise(links::cuts(graph, sizes, &rungs));
        raise(eigenvalues::cuts(graph, sizes, &rungs, work - links::WORK_PER_ARC * arcs));
        if let Some(unit) = common_unit(graph) {
            cuts.iter_mut().for_each(|cut| *cut = cut.max((*cut / unit * (1.0 - 1e-9)).ceil() * unit));
        }
    }
    // What must go further than one distance goes further than every shorter one.
    let from_the_top = rungs.iter().zip(cuts).rev();
    from_the_top.fold((0.0, 0.0), |(sum, most), (rung, cut)| (sum + rung.rise * cut.max(most), cut.max(most))).0
}

/// The work to spend, in nanoseconds of a usual core: a tenth of what the preset's search takes.
fn allowance(graph: &TaskGraph, options: &Options) -> f64 {
    let (fixed, per_pair) = match options.preset {
        Preset::Fast => (2e4, 8.0),
        Preset::Default => (5e4, 100.0),
        Preset::Strong => (5e5, 1500.0),
    };
    let effort = if options.stop.is_due() { 0.0 } else { options.floor_effort };
    effort * (fixed + per_pair * (graph.pair_count() + graph.task_count()) as f64)
}

/// A weight of which every pair's is a multiple, and so every cut.
fn common_unit(graph: &TaskGraph) -> Option<f64> {
    let mut weights = graph.pairs().map(|pair| pair.2).filter(|&weight| weight > 0.0).dedup();
    let first = weights.next()?;
    let whole = |weight: f64| Some(weight as u64).filter(|&whole| whole as f64 == weight && whole < 1 << 53);
    weights.try_fold(first, |unit, weight| {
        let (mut a, mut b) = (whole(weight)?, whole(unit)?);
        while b > 1 {
            (a, b) = (b, a % b);
        }
        Some(if b == 1 { 1.0 } else { a as f64 })
    })
}
