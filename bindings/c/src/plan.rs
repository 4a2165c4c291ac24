//! Reading a plan, and writing it out.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::{Arc, OnceLock};

use rhomap::formats::plan::StoredPlan;
use rhomap::formats::{choice, hostlist, write_output};
use rhomap::report::Answer;
use rhomap::{Error, Job, Options, Report, Result};

use crate::arguments::{self, c_string, required};
use crate::machine::RhomapMachine;
use crate::status::{RhomapStatus, guard, hand_over, noting};

/// A placement and its figures. Every pointer into it lasts until it is freed.
pub struct RhomapPlan {
    pub(crate) job: Arc<Job>,
    pub(crate) machine: RhomapMachine,
    pub(crate) answer: Answer,
    options: Options,
    // What C borrows is made when it is first asked for.
    seats: OnceLock<StoredPlan>,
    hostlist: OnceLock<CString>,
    breaches: OnceLock<Vec<CString>>,
}

/// Where one task runs.
#[repr(C)]
pub struct RhomapSeat {
    /// The name of its host.
    pub host: *const c_char,
    /// Its slots. Distances are measured from the first.
    pub slots: *const u32,
    /// The length of `slots`.
    pub slot_count: usize,
    /// The OS numbers of its CPUs; see RhomapSlot's `assumed_cpus`.
    pub cpus: *const u32,
    /// The length of `cpus`.
    pub cpu_count: usize,
    /// Its GPUs, as for CUDA_VISIBLE_DEVICES.
    pub gpus: *const u32,
    /// The length of `gpus`.
    pub gpu_count: usize,
}

/// One task that rhomap_replan moves.
#[repr(C)]
pub struct RhomapMove {
    /// The task. Its old and new places are its seats in the two plans.
    pub task: u32,
    /// Whether its old place has gone or no longer suits it.
    pub forced: bool,
}

impl RhomapPlan {
    pub(crate) fn new(job: Arc<Job>, machine: RhomapMachine, options: Options, answer: Answer) -> Self {
        Self {
            job,
            machine,
            answer,
            options,
            seats: OnceLock::new(),
            hostlist: OnceLock::new(),
            breaches: OnceLock::new(),
        }
    }

    fn slots(&self) -> &[u32] {
        &self.answer.plan().placement.slots
    }

    fn report(&self) -> &Report {
        &self.answer.plan().report
    }

    fn moves(&self) -> &[rhomap::planning::Move] {
        if let Answer::Replan(replan) = &self.answer { &replan.moves } else { &[] }
    }

    unsafe fn written(&self, format: *const c_char) -> Result<Vec<u8>> {
        let format: rhomap::report::PlanFormat = choice("format", unsafe { arguments::text("format", format) }?)?;
        noting(1, || format.write(&self.job, &self.machine.machine, &self.answer, &self.options, false))
    }
}

/// The sum over pairs of traffic times distance.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_plan_cost(plan: Option<&RhomapPlan>) -> f64 {
    plan.map_or(f64::NAN, |plan| plan.report().cost)
}

/// The predicted seconds of one step; NaN on a machine without bandwidths.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_plan_step_seconds(plan: Option<&RhomapPlan>) -> f64 {
    plan.and_then(|plan| plan.report().time.as_ref()).map_or(f64::NAN, |time| time.step_seconds)
}

/// The number of tasks.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_plan_task_count(plan: Option<&RhomapPlan>) -> usize {
    plan.map_or(0, |plan| plan.slots().len())
}

/// Each task's first slot.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_plan_slots(plan: Option<&RhomapPlan>) -> *const u32 {
    plan.map_or(ptr::null(), |plan| plan.slots().as_ptr())
}

/// Describes where a task runs.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_plan_seat(
    plan: Option<&RhomapPlan>,
    task: usize,
    out: Option<&mut MaybeUninit<RhomapSeat>>,
) -> RhomapStatus {
    guard(|| {
        let RhomapPlan { job, machine, answer, seats, .. } = required("plan", plan)?;
        let seats = seats.get_or_init(|| StoredPlan::new(&job.graph, &machine.machine, &answer.plan().placement));
        if task >= seats.task_count() {
            return Err(Error::invalid(format!("task {task} is past the plan's {} tasks", seats.task_count())));
        }
        let seat = seats.seat(task);
        required("out", out)?.write(RhomapSeat {
            host: machine.host_name(seat.host),
            slots: seat.slots.as_ptr(),
            slot_count: seat.slots.len(),
            cpus: seat.cpus.as_ptr(),
            cpu_count: seat.cpus.len(),
            gpus: seat.gpus.as_ptr(),
            gpu_count: seat.gpus.len(),
        });
        Ok(())
    })
}

/// The hosts in use, as a Slurm hostlist.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_plan_hostlist(plan: Option<&RhomapPlan>) -> *const c_char {
    let Some(plan) = plan else { return ptr::null() };
    let hosts = || plan.answer.plan().placement.hosts(&plan.machine.machine).map(|host| &host.name);
    let list = || c_string(hostlist::compress(hosts()));
    plan.hostlist.get_or_init(list).as_ptr()
}

/// The rules that an evaluated placement breaks, one for each index; NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_plan_breach(plan: Option<&RhomapPlan>, index: usize) -> *const c_char {
    let Some(plan) = plan else { return ptr::null() };
    let breaches = plan.breaches.get_or_init(|| plan.report().breaches.iter().cloned().map(c_string).collect());
    breaches.get(index).map_or(ptr::null(), |breach| breach.as_ptr())
}

/// The number of tasks that rhomap_replan moved.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_plan_move_count(plan: Option<&RhomapPlan>) -> usize {
    plan.map_or(0, |plan| plan.moves().len())
}

/// Describes a move. They are in task order.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_plan_move(
    plan: Option<&RhomapPlan>,
    index: usize,
    out: Option<&mut MaybeUninit<RhomapMove>>,
) -> RhomapStatus {
    guard(|| {
        let moves = required("plan", plan)?.moves();
        let past = || Error::invalid(format!("move {index} is past the plan's {} moves", moves.len()));
        let found = moves.get(index).ok_or_else(past)?;
        required("out", out)?.write(RhomapMove { task: found.task, forced: found.forced });
        Ok(())
    })
}

/// The plan in a format of --format: "json" has every figure. Free the text with rhomap_text_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_plan_text(
    plan: Option<&RhomapPlan>,
    format: *const c_char,
    out: Option<&mut MaybeUninit<*mut c_char>>,
) -> RhomapStatus {
    hand_over(out, || Ok(c_string(unsafe { required("plan", plan)?.written(format) }?).into_raw()))
}

/// As rhomap_plan_text, to a file, which is replaced whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_plan_write(
    plan: Option<&RhomapPlan>,
    format: *const c_char,
    path: *const c_char,
) -> RhomapStatus {
    guard(|| unsafe { write_output(arguments::path(path)?, &required("plan", plan)?.written(format)?) })
}

/// Frees a plan, or does nothing for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_plan_free(plan: Option<Box<RhomapPlan>>) {
    drop(plan);
}

/// Frees the text from rhomap_plan_text, whose length must not have changed, or does nothing for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_text_free(text: *mut c_char) {
    if !text.is_null() {
        drop(unsafe { CString::from_raw(text) });
    }
}
