//! Which launcher there is, told by what it prints as its version.

use std::process::Command;

use super::query;
use crate::formats::launcher::Launcher;
use crate::{Error, Result};

/// An MPI's own launcher comes before the scheduler's: `srun` with the wrong `--mpi` starts N jobs of one rank.
const PROGRAMS: [&str; 6] = ["mpirun", "mpiexec", "mpiexec.hydra", "mpirun.openmpi", "srun", "flux"];

/// A launcher, and its program unless the usual one is to be tried.
pub(super) type Choice = (Launcher, Option<String>);

/// Completes what the user gave.
pub(super) fn choose(wanted: Option<Launcher>, program: Option<&str>) -> Result<Choice> {
    if let Some(program) = program {
        let unknown = || Error::invalid(format!("`{program} --version` shows no known launcher; give --launcher too"));
        return Ok((wanted.or_else(|| identify(program)).ok_or_else(unknown)?, Some(program.into())));
    }
    let wanted = wanted.or(std::env::var_os("FLUX_URI").map(|_| Launcher::Flux));
    if let Some(scheduler @ (Launcher::Slurm | Launcher::Cray | Launcher::Flux)) = wanted {
        return Ok((scheduler, None));
    }
    let mut other = None;
    for (launcher, program) in PROGRAMS.into_iter().filter_map(|program| Some((identify(program)?, program))) {
        if wanted.is_none_or(|wanted| wanted == launcher) {
            // Intel's mpirun and mpiexec are scripts, which would not pass signals on.
            return Ok((launcher, (launcher != Launcher::Intel).then(|| program.into())));
        }
        other = other.or(program.starts_with("mpi").then_some((launcher, program)));
    }
    match (wanted, other) {
        (Some(wanted), None) => Ok((wanted, None)),
        (Some(wanted), Some((found, program))) => Err(Error::invalid(format!(
            "the {program} on the PATH is of {}, not of {}; name the right one with --launcher-program",
            found.title(),
            wanted.title()
        ))),
        (None, _) => {
            tracing::warn!("no known mpirun, srun or flux is on the PATH, so Open MPI 4 is assumed; see --launcher");
            Ok((Launcher::OpenMpi4, None))
        }
    }
}

/// The launcher that `program` is, if it runs and is known.
pub(super) fn identify(program: impl AsRef<std::ffi::OsStr>) -> Option<Launcher> {
    let output = query::ask(Command::new(program).arg("--version")).ok()?;
    from_version(&String::from_utf8_lossy(&output.stdout))
}

fn from_version(text: &str) -> Option<Launcher> {
    if let Some((_, version)) = text.split_once("(Open MPI) ").or(text.split_once("(OpenRTE) ")) {
        let major: u32 = version.split('.').next()?.parse().ok()?;
        return Some(if major < 5 { Launcher::OpenMpi4 } else { Launcher::OpenMpi5 });
    }
    let marks = [
        ("Intel(R) MPI", Launcher::Intel),
        ("HYDRA", Launcher::Hydra),
        ("libflux", Launcher::Flux),
        ("slurm", Launcher::Slurm),
    ];
    marks.into_iter().find_map(|(mark, launcher)| text.contains(mark).then_some(launcher))
}
