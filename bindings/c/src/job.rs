//! Jobs: from files, patterns and arrays.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

use rhomap::formats::choice;
use rhomap::formats::tasks::{self, ReadOptions};
use rhomap::graph::{Flow, MAX_PAIRS, MAX_TASKS, Measure};
use rhomap::{Job, Result, TaskGraph};

use crate::arguments::{self, array, optional_array, optional_text, required};
use crate::status::{RhomapStatus, create, guard, noting};

/// Tasks, their traffic, and what they ask of a machine.
pub struct RhomapJob(pub(crate) Arc<Job>);

impl From<Job> for RhomapJob {
    fn from(job: Job) -> Self {
        Self(job.into())
    }
}

/// Reads a traffic file, a job file, or a folder of Open MPI profiles.
/// `format` is as for --tasks-format, or NULL to go by the extension and content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_job_read(
    path: *const c_char,
    format: *const c_char,
    out: Option<&mut MaybeUninit<*mut RhomapJob>>,
) -> RhomapStatus {
    create(out, || {
        let (path, format) = unsafe { (arguments::path(path)?, optional_text("format", format)?) };
        let mut options = ReadOptions::default();
        options.format = format.map(|name| choice("format", name)).transpose()?;
        noting(1, || tasks::read(path, &options)).map(Into::into)
    })
}

/// Built-in traffic, as for --pattern: "stencil:8x8x8,periodic", "ring:64" and so on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_job_pattern(
    pattern: *const c_char,
    out: Option<&mut MaybeUninit<*mut RhomapJob>>,
) -> RhomapStatus {
    create(out, || {
        let pattern = unsafe { arguments::text("pattern", pattern) }?.parse()?;
        tasks::generate(&pattern, &ReadOptions::default()).map(Into::into)
    })
}

/// Directed traffic: task sources[i] sends bytes[i] to task targets[i]. Repeats and the two directions of a pair add
/// up. `loads` has one number for each task. NULL for `bytes` or `loads` means 1 for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_job_from_edges(
    task_count: usize,
    edge_count: usize,
    sources: *const u32,
    targets: *const u32,
    bytes: *const f64,
    loads: *const f64,
    out: Option<&mut MaybeUninit<*mut RhomapJob>>,
) -> RhomapStatus {
    create(out, || {
        let sources = unsafe { array("sources", sources, edge_count, 2 * MAX_PAIRS) }?;
        let targets = unsafe { array("targets", targets, edge_count, 2 * MAX_PAIRS) }?;
        let bytes = unsafe { optional_array("bytes", bytes, edge_count, 2 * MAX_PAIRS) }?;
        let loads = unsafe { optional_array("loads", loads, task_count, MAX_TASKS) }?;
        let bytes = |edge: usize| bytes.map_or(1.0, |bytes| bytes[edge]);
        let flow = |edge| Flow { source: sources[edge], target: targets[edge], bytes: bytes(edge), messages: 0.0 };
        job(task_count, (0..edge_count).map(flow).collect(), loads)
    })
}

/// Directed traffic: task i sends matrix[i * task_count + j] bytes to task j. The two directions of a pair add up.
/// `loads` is as for rhomap_job_from_edges.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_job_from_matrix(
    task_count: usize,
    matrix: *const f64,
    loads: *const f64,
    out: Option<&mut MaybeUninit<*mut RhomapJob>>,
) -> RhomapStatus {
    create(out, || {
        let matrix = unsafe { array("matrix", matrix, task_count.saturating_mul(task_count), 2 * MAX_PAIRS) }?;
        let loads = unsafe { optional_array("loads", loads, task_count, MAX_TASKS) }?;
        let flows = (0..).zip(matrix.chunks(task_count.max(1))).flat_map(|(source, row)| {
            let sent = (0..).zip(row).filter(|&(_, &bytes)| bytes != 0.0);
            sent.map(move |(target, &bytes)| Flow { source, target, bytes, messages: 0.0 })
        });
        job(task_count, flows.collect(), loads)
    })
}

fn job(tasks: usize, flows: Vec<Flow>, loads: Option<&[f64]>) -> Result<RhomapJob> {
    let mut graph = TaskGraph::from_flows(tasks, flows, Measure::Bytes)?;
    if let Some(loads) = loads {
        graph = graph.with_loads(loads.into())?;
    }
    Ok(Job::from(graph).into())
}

/// For the predicted time: the steps in one run, and the seconds that a unit of load takes in a step at speed 1.
/// They are checked when the job is planned.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_job_set_timing(
    job: Option<&mut RhomapJob>,
    steps: u64,
    seconds_per_load: f64,
) -> RhomapStatus {
    guard(|| {
        let timing = &mut Arc::make_mut(&mut required("job", job)?.0).timing;
        (timing.steps, timing.seconds_per_load) = (steps, seconds_per_load);
        Ok(())
    })
}

/// The number of tasks.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_job_task_count(job: Option<&RhomapJob>) -> usize {
    job.map_or(0, |job| job.0.graph.task_count())
}

/// Frees a job, or does nothing for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_job_free(job: Option<Box<RhomapJob>>) {
    drop(job);
}
