//! What a job asks of a machine.

use std::ffi::c_char;
use std::sync::Arc;

use rhomap::formats::{choice, hostlist};
use rhomap::graph::MAX_TASKS;
use rhomap::limits::Constraint;
use rhomap::{Error, Result};

use crate::arguments::{optional_array, optional_text, required};
use crate::job::RhomapJob;
use crate::status::{RhomapStatus, guard};

/// What some tasks need. A field that is 0 or NULL asks for nothing, so start from `{0}`.
#[repr(C)]
pub struct RhomapConstraint {
    /// The tasks that it is about; NULL means all.
    pub tasks: *const u32,
    /// The length of `tasks`.
    pub task_count: usize,
    /// Slots for each task.
    pub cpus: u32,
    /// GPUs that each task has to itself.
    pub gpus: u32,
    /// Bytes for each task, counted against its host and the NUMA nodes of its cores.
    pub memory: u64,
    /// Counts the memory against the host alone.
    pub spill: bool,
    /// Features that a task's host must all have, with commas between.
    pub features: *const c_char,
    /// A Slurm hostlist that the tasks are pinned to.
    pub hosts: *const c_char,
    /// Points at the logical core that is each task's first.
    pub core: *const u32,
    /// All of the tasks share one "numa", "socket", "host" or "switch".
    pub together: *const c_char,
    /// No two of the tasks share one of those.
    pub apart: *const c_char,
}

impl RhomapConstraint {
    unsafe fn read(&self) -> Result<Constraint> {
        let tasks = unsafe { optional_array("tasks", self.tasks, self.task_count, MAX_TASKS) }?;
        if tasks.is_none() && self.task_count > 0 {
            return Err(Error::invalid("tasks is NULL, but task_count is not 0"));
        }
        let text = |name, text| unsafe { optional_text(name, text) };
        let scope = |name, scope| text(name, scope)?.map(|scope| choice(name, scope)).transpose();
        let features = text("features", self.features)?.unwrap_or_default().split(',').map(str::trim);
        let hosts = text("hosts", self.hosts)?.map(hostlist::expand).transpose()?;
        if hosts.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid("hosts names no host; NULL means any"));
        }
        Ok(Constraint {
            tasks: tasks.map(Vec::from),
            cpus: (self.cpus > 0).then_some(self.cpus),
            gpus: (self.gpus > 0).then_some(self.gpus),
            memory: (self.memory > 0).then_some(self.memory),
            spill: self.spill.then_some(true),
            features: features.filter(|feature| !feature.is_empty()).map(String::from).collect(),
            hosts: hosts.unwrap_or_default(),
            core: unsafe { self.core.as_ref() }.copied(),
            together: scope("together", self.together)?,
            apart: scope("apart", self.apart)?,
        })
    }
}

/// Adds a constraint, which no later plan breaks. Its tasks and hosts are checked when the job is planned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_job_constrain(
    job: Option<&mut RhomapJob>,
    constraint: Option<&RhomapConstraint>,
) -> RhomapStatus {
    guard(|| {
        let constraint = unsafe { required("constraint", constraint)?.read() }?;
        Arc::make_mut(&mut required("job", job)?.0).constraints.push(constraint);
        Ok(())
    })
}
