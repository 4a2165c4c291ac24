//! The solver's stages, from the competing starts to the last polish.

use itertools::Itertools;
use tracing::info_span;

use super::candidate::Candidate;
use super::descent::sketch_with;
use super::effort::Effort;
use super::polish::polish;
use super::repair::repair;
use super::tidy::tidy;
use super::{Packing, Problem, exhaustive, grid};
use crate::{Preset, parallel};

/// `strong` ends with a bounded search of all placements, up to this size.
const EXHAUSTED_TASKS: usize = 10;
const EXHAUSTED_SLOTS: usize = 64;
const EXHAUSTING_STEPS: usize = 4_000_000;

/// The cheapest valid placement found, as each task's slot.
pub(crate) fn solve(problem: &Problem) -> Vec<u32> {
    // Finding a grid is serial, and so is the start of a search, so the launcher's orders are scored meanwhile.
    let (own, orders) = parallel::join(|| own_starts(problem), || problem.valid_launcher_orders().collect_vec());
    let best = orders.into_iter().chain(own.candidates).reduce(Candidate::cheaper);
    let best = best.expect("a search is skipped only for a grid");
    let best = polish(problem, best, &own.effort, own.was_torn);
    let is_tiny = problem.graph.task_count() <= EXHAUSTED_TASKS && problem.usable.len() <= EXHAUSTED_SLOTS;
    let is_thorough = problem.options.preset == Preset::Strong && !problem.options.stop.is_due();
    let mut slots = if is_tiny && is_thorough {
        exhaustive::cheapest_balanced(problem, EXHAUSTING_STEPS, best)
    } else {
        best.slots
    };
    tidy(problem, &mut slots);
    slots
}

struct Starts {
    candidates: Vec<Candidate>,
    effort: Effort,
    was_torn: bool,
}

fn own_starts(problem: &Problem) -> Starts {
    let grid = grid::place(problem);
    // A search seldom beats compact boxes, so against them it runs a preset lower.
    let preset = match (problem.options.preset, grid.as_ref().is_some_and(|grid| grid.compact)) {
        (preset, false) => Some(preset),
        (Preset::Fast, true) => None,
        (Preset::Default, true) => Some(Preset::Fast),
        (Preset::Strong, true) => Some(Preset::Default),
    };
    // Without traffic, all valid placements are equal.
    let preset = preset.map(|preset| if problem.graph.pair_count() == 0 { Preset::Fast } else { preset });
    let effort = Effort::of(preset.unwrap_or(Preset::Fast), problem.options.start);
    let (searched, was_torn) = preset.map(|_| search(problem, &effort)).unzip();
    let candidates = grid.map(|grid| Candidate::new(problem, grid.slots)).into_iter().chain(searched).collect();
    Starts { candidates, effort, was_torn: was_torn == Some(true) }
}

/// The spectral recursion's placement, and whether repair has made it much dearer.
fn search(problem: &Problem, effort: &Effort) -> (Candidate, bool) {
    let sketched = sketch_with(problem, &Packing::of(problem), effort);
    if problem.admits(&sketched) {
        return (Candidate::new(problem, sketched), false);
    }
    let _phase = info_span!("repair").entered();
    let before = problem.cost(&sketched);
    let repaired = repair(problem, sketched).filter(|slots| problem.admits(slots));
    let slots = repaired.unwrap_or_else(|| problem.limit.pack(problem.graph.loads(), problem.machine));
    let candidate = Candidate::new(problem, slots);
    let was_torn = candidate.cost > 1.02 * before;
    (candidate, was_torn)
}
