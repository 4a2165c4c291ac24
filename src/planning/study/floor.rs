//! A time per step that no placement on a cluster can beat, found without placing anything.

use itertools::Itertools;

use super::Study;
use super::cluster::Order;
use super::timer::JobTimer;

/// Keeps rounding from lifting the floor above a prediction that meets it.
const ROUNDING: f64 = 1.0 - 1e-12;

/// What the floor needs to know of one job.
pub(super) struct Floor {
    /// Each task's seconds at speed 1, heaviest first.
    work: Vec<f64>,
    total_work: f64,
    /// Whether tasks may share cores even where there are enough.
    may_crowd: bool,
    /// By node type: the load that leaves through NICs if no host has more tasks than that type has cores.
    must_leave: Vec<f64>,
}

impl Floor {
    pub fn new(study: &Study, JobTimer { entry, job, demand, .. }: &JobTimer) -> Self {
        let mut must_leave = vec![0.0; study.nodes.len()];
        let cores = study.nodes.iter().map(|node| node.cores()).collect_vec();
        for (round, task) in demand.rounds.iter().cartesian_product(0..demand.work.len() as u32) {
            let sent = round.pairs_of(task).map(|(_, pair)| pair.loads[usize::from(pair.tasks[1] == task)]);
            let sent = sent.sorted_by(|a, b| b.total_cmp(a)).collect_vec();
            for (load, cores) in must_leave.iter_mut().zip(&cores) {
                // At best, a task shares its host with those that it sends most to.
                *load += sent.iter().skip(cores.saturating_sub(1)).sum::<f64>();
            }
        }
        let work = demand.work.iter().copied().sorted_by(|a, b| b.total_cmp(a)).collect_vec();
        let may_crowd = entry.oversubscribe && !job.constraints.is_empty();
        Self { may_crowd, total_work: work.iter().sum(), work, must_leave }
    }

    /// For an order with at least one host.
    pub fn step_seconds(&self, study: &Study, order: &Order) -> f64 {
        let bought = || study.nodes.iter().zip(&order.counts).filter(|(_, count)| **count > 0);
        // `(speed, cores)`, fastest first. Cores that take no task are counted, which only lowers the floor.
        let kinds =
            bought().flat_map(|(node, &count)| node.host.shape.slots.iter().map(move |slot| (slot.speed, count)));
        let kinds = kinds.sorted_by(|a, b| b.0.total_cmp(&a.0)).collect_vec();
        let fastest = kinds[0].0;
        if self.may_crowd || self.work.len() > order.cores(study) {
            let capacity: f64 = kinds.iter().map(|&(speed, cores)| speed * f64::from(cores)).sum();
            return ROUNDING * (self.total_work / capacity).max(self.work[0] / fastest);
        }
        let (mut compute, mut faster_cores) = (0f64, 0);
        for (speed, cores) in kinds {
            compute = compute.max(self.work.get(faster_cores).map_or(0.0, |work| work / speed));
            faster_cores += cores as usize;
        }
        let loads = self.must_leave.iter().zip(&order.counts).filter(|(_, count)| **count > 0);
        let leaving = loads.map(|(&load, _)| load).fold(f64::INFINITY, f64::min);
        let network = &study.networks[order.network];
        let bandwidths = bought().map(|(node, &count)| Some(node.nic(network).bandwidth? * f64::from(count)));
        let sending = bandwidths.sum::<Option<f64>>().map_or(0.0, |bandwidth| leaving / bandwidth);
        ROUNDING * compute.max(self.work[self.work.len() - 1] / fastest + sending)
    }
}
