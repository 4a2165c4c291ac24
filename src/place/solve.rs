//! The solver's stages, from the competing starts to the last polish.

use tracing::info_span;

use super::descent::sketch_with;
use super::effort::Effort;
use super::exchange::{Heat, exchange};
use super::repair::{SlotLoads, repair};
use super::tidy::tidy;
use super::{Packing, Problem, exhaustive, grid};
use crate::machine::Network;
use crate::{Preset, parallel};

/// Temperatures: one that keeps the shape of a placement, and one that forgets it.
const POLISHING: f64 = 0.08;
const MELTING: f64 = 0.15;
/// Even `fast` mends what repair has torn.
const PASSES_AFTER_REPAIR: f64 = 10.0;
/// The number of tasks at which a job on a distance matrix gets the most extra work.
const SMALL_JOB: f64 = 128.0;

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

/// Exchanges single tasks, where the recursion's soft balance works poorly: in bins of one task or a few unequal ones.
fn polish(problem: &Problem, start: Candidate, effort: &Effort, was_repaired: bool) -> Candidate {
    let (graph, network) = (problem.graph, problem.machine.network());
    let (tasks, loads) = (graph.task_count(), graph.loads());
    let pass = (2 * graph.pair_count() + 4 * tasks) as f64;
    let is_routed = !matches!(network, Network::Switches(_));
    let is_lumpy = tasks < 4 * problem.usable.len() && (is_routed || loads.iter().any(|&load| load != loads[0]));
    let mut heat = Heat { temperature: POLISHING, passes: if is_lumpy { effort.exchange_passes } else { 0.0 }, run: 0 };
    if was_repaired {
        heat.passes = heat.passes.max(PASSES_AFTER_REPAIR);
    }
    let mut runs = effort.exchange_runs;
    if matches!(network, Network::Matrix { .. }) && problem.limit.exclusive {
        // A bare matrix has no shape to recurse on, so a small job on one is a search problem.
        let steps = effort.matrix_steps * (tasks as f64 / SMALL_JOB).min(SMALL_JOB / tasks as f64).powi(2);
        if steps > heat.passes * pass {
            heat = Heat { temperature: MELTING, passes: steps / pass, run: 0 };
            runs *= (1.5 * SMALL_JOB / tasks as f64).clamp(1.0, 8.0) as usize;
        }
    }
    if heat.passes == 0.0 || start.cost == 0.0 {
        return start;
    }
    let _phase = info_span!("exchange").entered();
    let packed = problem.on_hosts_of(&start.slots);
    let results = parallel::map(0..runs, |run| {
        let (mut slots, heat) = (start.slots.clone(), Heat { passes: heat.passes / runs as f64, run, ..heat });
        exchange(&packed, &mut slots, &mut SlotLoads::new(problem, &start.slots), heat);
        Candidate::new(problem, slots)
    });
    results.into_iter().filter(|result| problem.admits(&result.slots)).fold(start, Candidate::cheaper)
}
