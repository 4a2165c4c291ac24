//! The calls that make a plan.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use rhomap::formats::placement;
use rhomap::graph::MAX_TASKS;
use rhomap::planning::{Migration, Previous};
use rhomap::report::Answer;
use rhomap::{Job, Machine, Options, Result};

use crate::arguments::{self, array, required};
use crate::job::RhomapJob;
use crate::machine::RhomapMachine;
use crate::options::RhomapOptions;
use crate::plan::RhomapPlan;
use crate::status::{RhomapStatus, create, noting};

fn solve(
    job: Option<&RhomapJob>,
    machine: Option<&RhomapMachine>,
    options: Option<&RhomapOptions>,
    call: impl FnOnce(&Job, &Machine, &Options) -> Result<Answer> + Send,
) -> Result<RhomapPlan> {
    let (job, machine) = (required("job", job)?.0.clone(), required("machine", machine)?.clone());
    let options = RhomapOptions::start(options)?;
    let answer = noting(options.threads, || call(&job, &machine.machine, &options))?;
    Ok(RhomapPlan::new(job, machine, options, answer))
}

/// Places a job on a machine.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_plan(
    job: Option<&RhomapJob>,
    machine: Option<&RhomapMachine>,
    options: Option<&RhomapOptions>,
    out: Option<&mut MaybeUninit<*mut RhomapPlan>>,
) -> RhomapStatus {
    create(out, || {
        solve(job, machine, options, |job, machine, options| rhomap::plan(job, machine, options).map(Answer::Plan))
    })
}

/// Scores a placement with task i on slots[i]. One that breaks a rule is scored too: see rhomap_plan_breach.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_evaluate(
    job: Option<&RhomapJob>,
    machine: Option<&RhomapMachine>,
    slots: *const u32,
    count: usize,
    options: Option<&RhomapOptions>,
    out: Option<&mut MaybeUninit<*mut RhomapPlan>>,
) -> RhomapStatus {
    create(out, || {
        let slots = unsafe { array("slots", slots, count, MAX_TASKS) }?;
        solve(job, machine, options, |job, machine, options| {
            rhomap::evaluate(job, machine, slots.to_vec().into(), options).map(Answer::Plan)
        })
    })
}

/// As rhomap_evaluate, for a JSON plan, rankfile or map in a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_evaluate_file(
    job: Option<&RhomapJob>,
    machine: Option<&RhomapMachine>,
    path: *const c_char,
    options: Option<&RhomapOptions>,
    out: Option<&mut MaybeUninit<*mut RhomapPlan>>,
) -> RhomapStatus {
    create(out, || {
        let path = unsafe { arguments::path(path) }?;
        solve(job, machine, options, |job, machine, options| {
            rhomap::evaluate(job, machine, placement::read(path, &job.graph, machine)?, options).map(Answer::Plan)
        })
    })
}

/// Chooses the hosts to ask for among the free ones, and places the job on them: see rhomap_plan_hostlist.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_select(
    job: Option<&RhomapJob>,
    machine: Option<&RhomapMachine>,
    options: Option<&RhomapOptions>,
    out: Option<&mut MaybeUninit<*mut RhomapPlan>>,
) -> RhomapStatus {
    create(out, || {
        solve(job, machine, options, |job, machine, options| {
            rhomap::planning::select(job, machine, options).map(Answer::Selection)
        })
    })
}

/// Mends `previous` after the machine or the traffic has changed: see rhomap_plan_move. Hosts are matched by name.
/// `max_moves` may be SIZE_MAX for no limit. A move must save `migration_cost`; if that is negative, it is 0 under a
/// limit and otherwise a tenth of the cost per task.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_replan(
    job: Option<&RhomapJob>,
    machine: Option<&RhomapMachine>,
    previous: Option<&RhomapPlan>,
    max_moves: usize,
    migration_cost: f64,
    options: Option<&RhomapOptions>,
    out: Option<&mut MaybeUninit<*mut RhomapPlan>>,
) -> RhomapStatus {
    let max_moves = (max_moves != usize::MAX).then_some(max_moves);
    let migration = Migration { max_moves, cost: if migration_cost < 0.0 { None } else { Some(migration_cost) } };
    create(out, || {
        let running = required("previous", previous)?;
        solve(job, machine, options, |job, machine, options| {
            let previous = Previous::new(running.answer.plan(), &running.machine.machine, machine);
            let previous = previous.with_tasks_matched(&running.job.graph, &job.graph);
            rhomap::planning::replan(job, machine, &previous, &migration, options).map(Answer::Replan)
        })
    })
}
