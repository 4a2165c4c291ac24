//! The last stage: exchanges of single tasks, where the recursion's soft balance works poorly.

use tracing::info_span;

use super::Problem;
use super::candidate::Candidate;
use super::effort::Effort;
use super::exchange::{Heat, SlotLoads, exchange};
use crate::machine::Network;
use crate::parallel;

/// Temperatures: one that keeps the shape of a placement, and one that forgets it.
const POLISHING: f64 = 0.08;
const MELTING: f64 = 0.15;
/// Even `fast` mends what repair has torn.
const PASSES_AFTER_REPAIR: f64 = 10.0;
/// The number of tasks at which a job on a distance matrix gets the most extra work.
const SMALL_JOB: f64 = 128.0;

/// Does nothing unless bins hold one task or a few unequal ones, or repair has torn the start.
pub(super) fn polish(problem: &Problem, start: Candidate, effort: &Effort, was_torn: bool) -> Candidate {
    let (graph, network) = (problem.graph, problem.machine.network());
    let (tasks, loads) = (graph.task_count(), graph.loads());
    let pass = graph.pass();
    let is_routed = !matches!(network, Network::Switches(_));
    let is_lumpy = tasks < 4 * problem.usable.len() && (is_routed || loads.iter().any(|&load| load != loads[0]));
    let mut heat = Heat { temperature: POLISHING, passes: if is_lumpy { effort.exchange_passes } else { 0.0 }, run: 0 };
    if was_torn {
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
    if heat.passes == 0.0 || start.cost == 0.0 || problem.options.stop.is_due() {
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
