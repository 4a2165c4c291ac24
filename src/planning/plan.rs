//! Planning a job, and scoring a placement from elsewhere.

use tracing::info_span;

use super::{Report, quickest};
use crate::place::{self, Problem};
use crate::{Error, Job, Machine, Objective, Options, Result, with_threads};

/// Where each task runs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// Each task's slot. Distances are measured from it.
    pub slots: Vec<u32>,
    /// Each task's further slots; empty if every task has one core.
    pub more_slots: Vec<Vec<u32>>,
    /// Each task's GPUs, by [`Device::index`](crate::machine::Device::index); empty if no task has any.
    pub gpus: Vec<Vec<u32>>,
}

impl Placement {
    /// All slots of a task.
    pub fn slots_of(&self, task: usize) -> impl Iterator<Item = u32> + Clone + '_ {
        std::iter::once(self.slots[task]).chain(self.more_slots.get(task).into_iter().flatten().copied())
    }
}

impl From<Vec<u32>> for Placement {
    fn from(slots: Vec<u32>) -> Self {
        Self { slots, ..Self::default() }
    }
}

/// A placement and its figures.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// Where each task runs.
    pub placement: Placement,
    /// What that costs.
    pub report: Report,
}

/// Places a job on a machine.
///
/// # Errors
/// [`Error::Infeasible`] or [`Error::NoneFound`] without a valid placement, and [`Error::Invalid`] for a bad option.
pub fn plan(job: &Job, machine: &Machine, options: &Options) -> Result<Plan> {
    job.timing.check()?;
    with_threads(options.threads, || {
        if options.objective == Objective::Time {
            return quickest::score(job, machine, quickest::place(job, machine, options)?, options);
        }
        let problem = Problem::new(&job.graph, machine, options)?;
        let placement = Placement::from(info_span!("place").in_scope(|| place::solve(&problem)));
        Ok(Plan { report: Report::new(job, &problem, &placement), placement })
    })
}

/// The cheapest placement found, whatever the objective, without a report.
pub(crate) fn place(job: &Job, machine: &Machine, options: &Options) -> Result<Placement> {
    Ok(place::solve(&Problem::new(&job.graph, machine, options)?).into())
}

/// Scores any placement. The rules that it breaks are in [`Report::breaches`].
///
/// # Errors
/// [`Error::Invalid`] unless the placement gives every task a slot of the machine.
pub fn evaluate(job: &Job, machine: &Machine, placement: Placement, options: &Options) -> Result<Plan> {
    job.timing.check()?;
    if options.objective == Objective::Time {
        return quickest::score(job, machine, placement, options);
    }
    let (tasks, slots) = (job.graph.task_count(), machine.slot_count());
    if placement.slots.len() != tasks {
        return Err(Error::invalid(format!(
            "the placement has {} tasks, but the job has {tasks}",
            placement.slots.len()
        )));
    }
    if let Some(task) = (0..tasks).find(|&task| placement.slots_of(task).any(|slot| slot as usize >= slots)) {
        return Err(Error::invalid(format!(
            "task {} is placed past the machine's {slots} slots",
            job.graph.name(task)
        )));
    }
    with_threads(options.threads, || {
        let problem = Problem::new(&job.graph, machine, options)?;
        Ok(Plan { report: Report::new(job, &problem, &placement), placement })
    })
}
