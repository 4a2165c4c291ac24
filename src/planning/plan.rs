//! Planning a job, and scoring a placement from elsewhere.

use itertools::Itertools;
use tracing::info_span;

use super::setting::{Setting, more_slots};
use super::{Report, quickest};
use crate::limits::{self, Demands, Site};
use crate::machine::Host;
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

    /// The hosts that have a task, in the machine's order.
    pub fn hosts<'a>(&self, machine: &'a Machine) -> impl Iterator<Item = &'a Host> + use<'a> {
        let hosts = self.slots.iter().map(|&slot| machine.host_of(slot)).dedup().sorted_unstable().dedup();
        hosts.map(|host| &machine.hosts()[host])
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
        let setting = Setting::new(job, machine, options)?;
        Ok(setting.plan(setting.placement(info_span!("place").in_scope(|| setting.solve()))))
    })
}

/// The cheapest placement found, whatever the objective, without a report.
pub(crate) fn place(job: &Job, machine: &Machine, options: &Options) -> Result<Placement> {
    let setting = Setting::new(job, machine, options)?;
    Ok(setting.placement(setting.solve()))
}

/// Scores any placement. The rules that it breaks are in [`Report::breaches`].
///
/// Where it gives only first slots, a task of several CPUs is taken to have the next ones too.
///
/// # Errors
/// [`Error::Invalid`] unless the placement gives every task a slot of the machine.
pub fn evaluate(job: &Job, machine: &Machine, mut placement: Placement, options: &Options) -> Result<Plan> {
    job.timing.check()?;
    if options.objective == Objective::Time {
        return quickest::score(job, machine, placement, options);
    }
    check_extent(job, machine, &placement)?;
    with_threads(options.threads, || {
        let setting = Setting::for_scoring(job, machine, options)?;
        let (demands, free) = (Demands::new(job, machine)?.into(), limits::free_slots(machine));
        let site = Site::new(&job.graph, machine, demands, &free, true);
        if placement.more_slots.is_empty() {
            placement.more_slots = more_slots(&site, &placement.slots);
        }
        let taken = (0..placement.slots.len()).flat_map(|task| placement.slots_of(task)).collect_vec();
        let mut rest = &taken[..];
        let runs = (0..placement.slots.len()).filter_map(|task| rest.split_off(..placement.slots_of(task).count()));
        let breaches = limits::breaches(&site, &runs.collect_vec(), &placement.gpus);
        if placement.gpus.is_empty() {
            placement.gpus = limits::assign_gpus(&site, &placement.slots, Vec::new());
        }
        let mut plan = setting.plan(placement);
        plan.report.optimal &= breaches.is_empty();
        plan.report.breaches.extend(breaches);
        Ok(plan)
    })
}

fn check_extent(job: &Job, machine: &Machine, placement: &Placement) -> Result<()> {
    let (tasks, placed, slots) = (job.graph.task_count(), placement.slots.len(), machine.slot_count());
    if placed != tasks {
        return Err(Error::invalid(format!("the placement has {placed} tasks, but the job has {tasks}")));
    }
    match (0..tasks).find(|&task| placement.slots_of(task).any(|slot| slot as usize >= slots)) {
        Some(task) => {
            Err(Error::invalid(format!("task {} is placed past the machine's {slots} slots", job.graph.name(task))))
        }
        None => Ok(()),
    }
}
