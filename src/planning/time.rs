//! What a plan says of time: the prediction in its report, and each task's share of the work.

use tracing::{info_span, warn};

use super::Placement;
use crate::objective::routing::{Fabric, has_bandwidths};
use crate::objective::step::step_seconds;
use crate::objective::{Demand, Prediction};
use crate::place::Problem;
use crate::{Job, Machine, parallel};

/// `None`, at no cost, on a machine without bandwidths.
pub(super) fn predict(job: &Job, problem: &Problem, placement: &Placement) -> Option<Prediction> {
    if !has_bandwidths(problem.machine) {
        if job.timing.seconds_per_load > 0.0 {
            warn!("no time is predicted, because the machine has no bandwidths");
        }
        return None;
    }
    let _phase = info_span!("predict").entered();
    job.timing.note_doubts(&job.graph);
    let (demand, fabric) = (Demand::new(&job.graph, &job.timing), Fabric::new(problem.machine));
    let step = |order: usize| {
        Some(step_seconds(&demand, &fabric, &problem.launcher_orders()[order].slots))
            .filter(|seconds| seconds.is_finite())
    };
    let (prediction, (block_step_seconds, cyclic_step_seconds)) =
        parallel::join(|| Prediction::new(&demand, &fabric, &placement.slots), || (step(0), step(1)));
    prediction.map(|prediction| Prediction { block_step_seconds, cyclic_step_seconds, ..prediction })
}

impl Placement {
    /// The share of the work that each task should take for all to finish together: that of the speed of its slots,
    /// divided among the tasks on each. The shares add up to 1.
    pub fn shares(&self, machine: &Machine) -> Vec<f64> {
        let (tasks, mut sharing) = (0..self.slots.len(), vec![0.0; machine.slot_count()]);
        tasks.clone().flat_map(|task| self.slots_of(task)).for_each(|slot| sharing[slot as usize] += 1.0);
        let speed =
            |task| self.slots_of(task).map(|slot| machine.slot(slot).speed / sharing[slot as usize]).sum::<f64>();
        let total: f64 = tasks.clone().map(speed).sum();
        tasks.map(|task| speed(task) / total).collect()
    }
}
