//! The solver's stages, from the competing starts to the last polish.

use tracing::info_span;

use super::candidate::Candidate;
use super::descent::sketch_with;
use super::effort::Effort;
use super::polish::polish;
use super::repair::repair;
use super::tidy::tidy;
use super::{Packing, Problem, exhaustive, grid};
use crate::Preset;

/// The cheapest valid placement found, as each task's slot.
pub(crate) fn solve(problem: &Problem) -> Vec<u32> {
    let launcher = problem.launcher_orders().iter().filter(|order| order.valid);
    let launcher = launcher.map(|order| Candidate { slots: order.slots.clone(), cost: order.cost });
    let launcher = launcher.reduce(Candidate::cheaper);
    let grid = grid::place(problem);
    // A search seldom beats compact boxes, so against them it runs a preset lower.
    let preset = match (problem.options.preset, grid.as_ref().is_some_and(|grid| grid.compact)) {
        (preset, false) => Some(preset),
        (Preset::Fast, true) => None,
        (Preset::Default, true) => Some(Preset::Fast),
        (Preset::Strong, true) => Some(Preset::Default),
    };
    let effort = Effort::of(preset.unwrap_or(Preset::Fast), problem.options.start);
    let preset = preset.filter(|_| launcher.as_ref().is_none_or(|order| order.cost > 0.0));
    let (searched, was_repaired) = preset.map(|_| search(problem, &effort)).unzip();
    let starts = launcher.into_iter().chain(grid.map(|grid| Candidate::new(problem, grid.slots))).chain(searched);
    let best = starts.reduce(Candidate::cheaper).expect("the search is skipped only for another start");
    let best = polish(problem, best, &effort, was_repaired == Some(true));
    let is_thorough = problem.options.preset == Preset::Strong && !problem.options.stop.is_due();
    let mut slots = is_thorough.then(|| exhaustive::cheaper_than(problem, best.cost)).flatten().unwrap_or(best.slots);
    tidy(problem, &mut slots);
    slots
}

/// The spectral recursion's placement, and whether it had to be repaired.
fn search(problem: &Problem, effort: &Effort) -> (Candidate, bool) {
    let sketched = sketch_with(problem, &Packing::of(problem), effort);
    if problem.admits(&sketched) {
        return (Candidate::new(problem, sketched), false);
    }
    let _phase = info_span!("repair").entered();
    let repaired = repair(problem, sketched).filter(|slots| problem.admits(slots));
    let slots = repaired.unwrap_or_else(|| problem.limit.pack(problem.graph.loads(), problem.machine));
    (Candidate::new(problem, slots), true)
}
