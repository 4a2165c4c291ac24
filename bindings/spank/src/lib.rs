//! A Slurm SPANK plugin: `srun --rhomap=plan.json` puts every task on its planned host and CPUs.
//!
//! The plan is read only by `srun` and by each task after it has become the user, never with a daemon's rights.

mod slurm;

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::fs::File;
use std::io::Write;
use std::os::fd::{FromRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rhomap::formats::Source;
use rhomap::formats::launcher::{Ranks, Setup};
use rhomap::formats::plan::StoredPlan;
use rhomap::launch::{Binder, settle};
use rhomap::text::printable;
use rhomap::{Error, Result};

use slurm::Spank;

const HOST_FILE: &str = "SLURM_HOSTFILE";
/// Where `srun` finds the host file that we keep in its memory.
const OWN_FILES: &str = "/proc/self/fd/";

#[unsafe(export_name = "plugin_name")]
static NAME: [u8; 7] = *b"rhomap\0";
#[unsafe(export_name = "plugin_type")]
static TYPE: [u8; 6] = *b"spank\0";
#[unsafe(export_name = "plugin_version")]
static SLURM_VERSION: u32 = match u32::from_str_radix(env!("SLURM_VERSION_NUMBER"), 10) {
    Ok(version) => version,
    Err(_) => panic!("the build script gives a number"),
};

/// The option's argument, on a compute node.
static PLAN: OnceLock<PathBuf> = OnceLock::new();

#[unsafe(no_mangle)]
extern "C" fn slurm_spank_init(spank: Spank, _: c_int, _: *const *const c_char) -> c_int {
    let option = [c"rhomap", c"PLAN", c"Place and bind every task as this JSON plan of rhomap says."];
    if slurm::handles_steps() { spank.register(option, take_option) } else { 0 }
}

unsafe extern "C" fn take_option(_: c_int, argument: *const c_char, on_compute_node: c_int) -> c_int {
    // SAFETY: the option has an argument, so Slurm passes a string.
    let path = Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(argument) }.to_bytes()));
    if on_compute_node != 0 {
        PLAN.get_or_init(|| path.into());
        return 0;
    }
    guarded(|| with_ranks(path, |_, ranks| choose_hosts(ranks)))
}

/// Slurm calls this in each task just before its program, when the task has given up all rights but the user's.
#[unsafe(no_mangle)]
extern "C" fn slurm_spank_task_init(spank: Spank, _: c_int, _: *const *const c_char) -> c_int {
    PLAN.get().map_or(0, |path| guarded(|| with_ranks(path, |planned, ranks| bind_task(spank, planned, ranks))))
}

/// Turns an error or a panic into a message and a failed step.
fn guarded(work: impl FnOnce() -> Result<()>) -> c_int {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::invalid("internal error")));
    outcome.map_or_else(
        |error| {
            slurm::complain(&printable(&error.to_string()));
            -1
        },
        |()| 0,
    )
}

/// Calls `work` with the plan's number of tasks, and its ranks.
fn with_ranks(path: &Path, work: impl FnOnce(usize, &Ranks) -> Result<()>) -> Result<()> {
    // Every task reads it anew, so it cannot be a pipe or standard input.
    if !path.metadata().map_err(|error| Error::io(path.display(), error))?.is_file() {
        return Err(Error::invalid(format!("{} is not a file", path.display())));
    }
    let plan = StoredPlan::read(&Source::read(path)?)?;
    let mut setup = Setup::new("");
    // Slurm has its own switch for that.
    setup.oversubscribe = true;
    work(plan.task_count(), &Ranks::new(&plan, &setup)?)
}

/// Has `srun` lay the tasks out by the plan, unless the user has given it a host file.
fn choose_hosts(ranks: &Ranks) -> Result<()> {
    if std::env::var(HOST_FILE).is_ok_and(|path| !path.starts_with(OWN_FILES)) {
        return Ok(());
    }
    let fail = |error| Error::io("the host file", error);
    // SAFETY: the name is a string, and a new descriptor has no other owner.
    let mut file = match unsafe { libc::memfd_create(c"rhomap".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => return Err(fail(std::io::Error::last_os_error())),
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    file.write_all(ranks.host_lines().as_bytes()).map_err(fail)?;
    // SAFETY: `srun` has one thread while it reads its options.
    unsafe { std::env::set_var(HOST_FILE, format!("{OWN_FILES}{}", file.into_raw_fd())) };
    Ok(())
}

fn bind_task(spank: Spank, planned: usize, ranks: &Ranks) -> Result<()> {
    let refused = || Error::invalid("Slurm refused a request of the plugin");
    let (rank, count) = spank.rank_and_count().ok_or_else(refused)?;
    if count != planned {
        return Err(Error::invalid(format!(
            "the step has {count} tasks, but the plan has {planned}; give --ntasks={planned}"
        )));
    }
    let cores = spank.job_cores().ok_or_else(refused)?;
    let variables = settle(&ranks.binding(rank), Binder::Plugin(&cores), |name| spank.variable(name));
    for (name, value) in variables.map_err(|error| Error::invalid(format!("task {rank} {error}")))? {
        spank.set_variable(name, Some(&value)).ok_or_else(refused)?;
    }
    if spank.variable(HOST_FILE).is_some_and(|path| path.starts_with(OWN_FILES)) {
        spank.set_variable(HOST_FILE, None).ok_or_else(refused)?;
    }
    Ok(())
}
