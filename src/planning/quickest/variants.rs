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

/// A placement with the seconds of its step.
pub(super) type Timed = (f64, Vec<u32>);

/// Valid placements, quickest first, among them `cheapest`. `problem` has the loosest balance limit, and `time` refuses
/// a placement that is not valid.
pub(super) fn starts(
    job: &Job,
    problem: &Problem,
    options: &Options,
    cheapest: Timed,
    time: impl Fn(Vec<u32>) -> Option<Timed> + Sync,
) -> Vec<Timed> {
    let machine = problem.machine;
    let planned = |machine: &Machine, options: Options| {
        let placement = (!options.stop.is_due()).then(|| plan::place(job, machine, &options).ok())??;
        Some((time(placement.slots)?, options))
    };
    let with_imbalance = |imbalance| Options { imbalance, ..options.clone() };
    let mut limits = imbalances(job, problem, options, &cheapest).into_iter().map(with_imbalance).collect_vec();
    // More hosts have more NICs.
    if !options.spread && job.graph.task_count() < problem.usable.len() {
        limits.push(Options { spread: true, ..options.clone() });
    }
    let mut found = vec![(cheapest, options.clone())];
    found.extend(parallel::map(limits, |options| planned(machine, options)).into_iter().flatten());
    found.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));

    let best = found[0].1.clone();
    let weights = weighted_costs(machine).into_iter().filter(|_| options.preset != Preset::Fast);
    let reweighted = parallel::map(weights.zip(1..), |(costs, turn)| {
        let machine = Machine::new(machine.hosts().into(), machine.network().clone(), costs).ok()?;
        planned(&machine, Options { seed: best.seed.wrapping_add(turn), ..best.clone() })
    });
    let launcher = problem.launcher_orders().iter().filter_map(|order| time(order.slots.clone()));
    let all = found.into_iter().chain(reweighted.into_iter().flatten()).map(|(timed, _)| timed).chain(launcher);
    all.sorted_by(|a, b| a.0.total_cmp(&b.0)).dedup_by(|a, b| a.0 == b.0).collect()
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
fn imbalances(job: &Job, problem: &Problem, options: &Options, (step, slots): &Timed) -> Vec<f64> {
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
