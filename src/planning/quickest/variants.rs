//! Plans that are dearer than the cheapest, but may be quicker.

use itertools::Itertools;

use crate::machine::{Costs, Network};
use crate::place::Problem;
use crate::planning::plan;
use crate::{Job, Machine, Options, Preset, parallel};

/// Shares of the imbalance past which computing alone would outlast the step in hand.
const IMBALANCE_STEPS: [f64; 4] = [0.05, 0.2, 0.5, 1.0];
/// How much dearer a level is made, to keep traffic off it.
const WEIGHT: f64 = 8.0;

/// Placements to try beside `first`, which is the cheapest with its step. `problem` has the loosest balance limit.
pub(super) fn placements(job: &Job, problem: &Problem, options: &Options, first: &(f64, Vec<u32>)) -> Vec<Vec<u32>> {
    let machine = problem.machine;
    let reweighted = weighted_costs(machine).into_iter().filter(|_| options.preset != Preset::Fast);
    let reweighted =
        reweighted.filter_map(|costs| Machine::new(machine.hosts().into(), machine.network().clone(), costs).ok());
    let reweighted = reweighted.collect_vec();

    let mut variants = reweighted.iter().map(|machine| (machine, options.clone())).collect_vec();
    let with_imbalance = |imbalance| (machine, Options { imbalance, ..options.clone() });
    variants.extend(imbalances(job, problem, options, first).into_iter().map(with_imbalance));
    // More hosts have more NICs.
    if !options.spread && job.graph.task_count() < problem.usable.len() {
        variants.push((machine, Options { spread: true, ..options.clone() }));
    }
    let planned = parallel::map(variants.into_iter().zip(1..), |((machine, options), turn)| {
        let options = Options { seed: options.seed.wrapping_add(turn), ..options };
        (!options.stop.is_due()).then(|| plan::place(job, machine, &options).ok())?
    });
    let launcher = problem.launcher_orders().iter().map(|order| order.slots.clone());
    planned.into_iter().flatten().map(|placement| placement.slots).chain(launcher).collect()
}

/// Costs for a job that is bound by the NICs, and for one that is bound by the wires behind them.
fn weighted_costs(machine: &Machine) -> Vec<Costs> {
    let costs = machine.costs();
    let nic = WEIGHT * costs.switch[0].max(costs.node);
    let by_level = |growth: f64| (0..4).map(|level| nic * growth.powi(level)).collect();
    match machine.network() {
        Network::Switches(_) => [1.1, WEIGHT].map(|growth| Costs { switch: by_level(growth), ..costs.clone() }).into(),
        _ => [nic, costs.node].map(|router| Costs { router, hop: nic, ..costs.clone() }).into(),
    }
}

/// Other balance limits that could shorten the step.
fn imbalances(job: &Job, problem: &Problem, options: &Options, (step, slots): &(f64, Vec<u32>)) -> Vec<f64> {
    let earliest = problem.limit.measure(job.graph.loads(), problem.machine, slots).earliest_finish;
    let computing = earliest * job.timing.seconds_per_load;
    let speeds = problem.usable.iter().map(|&slot| problem.machine.slot(slot).speed);
    if computing == 0.0 || problem.limit.exclusive && speeds.dedup().count() == 1 {
        return Vec::new();
    }
    let useful = step / computing - 1.0;
    let looser = IMBALANCE_STEPS.map(|share| (share * useful).min(problem.options.imbalance));
    // Where communication is all but free, the default slack is the largest loss.
    let tighter = (useful < 10.0 * options.imbalance).then_some(0.1 * options.imbalance);
    looser.into_iter().filter(|&imbalance| imbalance > 1.5 * options.imbalance).dedup().chain(tighter).collect()
}
