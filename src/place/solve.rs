//! The solver's stages, from the competing starts to the last polish.

use tracing::info_span;

use super::descent::sketch_with;
use super::effort::Effort;
use super::exchange::{Heat, exchange};
use super::repair::{SlotLoads, repair};
use super::tidy::tidy;
use super::{Packing, Problem, exhaustive, grid};
use crate::{Preset, parallel};

/// A valid placement and its cost.
struct Candidate {
    slots: Vec<u32>,
    cost: f64,
}

impl Candidate {
    fn new(problem: &Problem, slots: Vec<u32>) -> Self {
        Self { cost: problem.cost(&slots), slots }
    }

    /// The earlier of two equal ones.
    fn cheaper(self, other: Self) -> Self {
        if other.cost < self.cost { other } else { self }
    }
}

/// The cheapest valid placement found, as each task's slot.
pub(crate) fn solve(problem: &Problem) -> Vec<u32> {
    let launcher = problem.launcher_orders().iter().filter(|order| order.valid);
    let launcher = launcher.map(|order| Candidate { slots: order.slots.clone(), cost: order.cost });
    let grid = grid::place(problem);
    // A search seldom beats compact boxes, so against them it runs a preset lower.
    let preset = match (problem.options.preset, grid.as_ref().is_some_and(|grid| grid.compact)) {
        (preset, false) => Some(preset),
        (Preset::Fast, true) => None,
        (Preset::Default, true) => Some(Preset::Fast),
        (Preset::Strong, true) => Some(Preset::Default),
    };
    let effort = Effort::of(preset.unwrap_or(Preset::Fast), problem.options.start);
    let (searched, was_repaired) = preset.map(|_| search(problem, &effort)).unzip();
    let starts = launcher.chain(grid.map(|grid| Candidate::new(problem, grid.slots))).chain(searched);
    let best = starts.reduce(Candidate::cheaper).expect("either the grid or the search gave a start");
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

fn polish(problem: &Problem, start: Candidate, effort: &Effort, was_repaired: bool) -> Candidate {
    let tasks_per_slot = problem.graph.task_count() / problem.usable.len();
    let passes = if was_repaired {
        effort.exchange_passes.max(10.0)
    } else if tasks_per_slot < 4 {
        effort.exchange_passes
    } else {
        0.0
    };
    if passes == 0.0 || start.cost == 0.0 {
        return start;
    }
    let _phase = info_span!("exchange").entered();
    let runs = if problem.options.preset == Preset::Strong { 2 } else { 1 };
    let packed = problem.on_hosts_of(&start.slots);
    let results = parallel::map(0..runs, |run| {
        let mut slots = start.slots.clone();
        let heat = Heat { temperature: 0.05f64, passes: passes / runs as f64, run };
        exchange(&packed, &mut slots, &mut SlotLoads::new(problem, &start.slots), heat);
        Candidate::new(problem, slots)
    });
    results.into_iter().filter(|result| problem.admits(&result.slots)).fold(start, Candidate::cheaper)
}
