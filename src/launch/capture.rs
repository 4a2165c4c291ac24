//! Recording the traffic of an unmodified program through Open MPI's monitoring.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::work_folder::WorkFolder;
use super::{detect, process};
use crate::formats::launcher::{Launcher, is_plain};
use crate::formats::tasks::read_profiles;
use crate::graph::Measure;
use crate::{Error, Result, TaskGraph, interrupt};

/// The outcome of a recorded run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Capture {
    /// The command's exit status.
    pub status: u8,
    /// The traffic of all ranks, or why there is none.
    pub traffic: Result<TaskGraph>,
}

/// Runs a command that starts one Open MPI job. Its ranks write their profiles into a folder in `work_dir`.
///
/// Signals are passed on as by [`run`](super::run).
pub fn capture(program: &OsString, arguments: &[OsString], work_dir: &Path) -> Result<Capture> {
    let folder = WorkFolder::new(work_dir)?;
    // Open MPI hands its settings to remote shells. A relative path serves unless the program changes its folder.
    let prefix = [folder.path(), &folder.as_given].into_iter().filter_map(Path::to_str).find(|path| is_plain(path, ""));
    let prefix = prefix.ok_or_else(|| Error::invalid("give a --work-dir of letters, digits and `_./`"))?;
    let settings = [
        // Other transports bypass the monitoring.
        ("OMPI_MCA_pml", "ob1,monitoring"),
        // Messages inside collectives are told from the program's own.
        ("OMPI_MCA_pml_monitoring_enable", "2"),
        // Each rank writes a file.
        ("OMPI_MCA_pml_monitoring_enable_output", "3"),
        ("OMPI_MCA_pml_monitoring_filename", &format!("{prefix}/rank")),
    ];
    let status = process::supervise(Command::new(program).args(arguments).envs(settings))?;
    interrupt::dismiss();
    let traffic = match folder.path().read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        true => read_profiles(folder.path(), Measure::Bytes).map_err(|error| incomplete(&error, status)),
        false => {
            // The launcher may be asked for its version, which Ctrl-C must be able to end.
            drop(folder);
            Err(Error::invalid(format!("nothing was recorded: {}", why_nothing(program, arguments, status))))
        }
    };
    Ok(Capture { status, traffic })
}

const UNSHARED: &str = "the hosts do not all see the work folder (--work-dir)";

fn incomplete(error: &Error, status: u8) -> Error {
    let fault = if let Error::Parse { message, .. } = error { message.clone() } else { error.to_string() };
    let cause = if status == 0 { UNSHARED } else { "the program failed before all ranks had reached MPI_Finalize" };
    Error::invalid(format!("the record is incomplete, probably because {cause}: {fault}"))
}

fn why_nothing(program: &OsString, arguments: &[OsString], status: u8) -> String {
    if status != 0 {
        return format!("the command failed with status {status}, and ranks write their traffic in MPI_Finalize");
    }
    if arguments.windows(2).any(|pair| pair[0].as_encoded_bytes().ends_with(b"mca") && pair[1] == "pml") {
        return "the command's own `--mca pml` switches the monitoring off; leave it out".into();
    }
    // Another program might not take --version for a question.
    let is_launcher = Path::new(program).file_name().is_some_and(|name| {
        ["mpirun", "mpiexec"].iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
    });
    match is_launcher.then(|| detect::identify(program)).flatten() {
        Some(other @ (Launcher::Hydra | Launcher::Intel)) => {
            format!("this launcher is of {}, and only Open MPI has the monitoring", other.title())
        }
        _ => format!(
            "no rank of an Open MPI program reached MPI_Finalize, or this Open MPI lacks the monitoring (see \
             `ompi_info | grep monitoring`), or {UNSHARED}"
        ),
    }
}
