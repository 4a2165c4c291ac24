//! The files and commands that make a launcher follow a plan: one module for each launcher.

mod cray;
mod flux;
mod hydra;
mod intel;
mod open_mpi;
mod rank_notes;
mod ranks;
mod slurm;

use std::ffi::OsStr;

use itertools::Itertools;
use strum::{Display, EnumString, VariantNames};

pub use rank_notes::{Binding, Target};
pub use ranks::{Ranks, Setup};

use crate::{Error, Result};

/// The longest argument that Linux hands to a program.
const MAX_ARGUMENT: usize = 128 * 1024 - 1;

/// A program that starts the ranks of a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Launcher {
    /// `mpirun` of Open MPI 4.
    OpenMpi4,
    /// `mpirun` of Open MPI 5.
    OpenMpi5,
    /// `mpiexec` of MPICH and MVAPICH.
    Hydra,
    /// `srun`.
    Slurm,
    /// `srun`, with Cray MPICH renumbering the ranks.
    Cray,
    /// `mpiexec` of Intel MPI.
    Intel,
    /// `flux run`.
    Flux,
}

impl Launcher {
    /// The content of the file that the launcher reads.
    ///
    /// # Errors
    /// [`Error::Invalid`], with the reason, if the format cannot express the plan.
    pub fn file(self, ranks: &Ranks) -> Result<String> {
        let mut file = match self {
            Self::OpenMpi4 | Self::OpenMpi5 => open_mpi::rankfile(ranks)?,
            Self::Hydra => hydra::machinefile(ranks)?,
            Self::Slurm | Self::Intel | Self::Flux => ranks.host_lines(),
            Self::Cray => cray::rank_order(ranks),
        };
        if ranks.setup.notes_file.is_none() && self.needs_helper(ranks) {
            file += &ranks.notes()?;
        }
        Ok(file)
    }

    /// The command that reads [`Self::file`].
    ///
    /// # Errors
    /// As for [`Self::file`].
    pub fn command(self, ranks: &Ranks) -> Result<LaunchCommand> {
        let mut command = match self {
            Self::OpenMpi4 => open_mpi::command_4(ranks),
            Self::OpenMpi5 => open_mpi::command_5(ranks),
            Self::Hydra => hydra::command(ranks),
            Self::Slurm => slurm::command(ranks),
            Self::Cray => cray::command(ranks)?,
            Self::Intel => intel::command(ranks),
            Self::Flux => flux::command(ranks),
        };
        if let Some(long) = command.options.iter().find(|option| option.len() > MAX_ARGUMENT) {
            return Err(Error::invalid(format!(
                "{self} would need an argument of {} bytes for this plan, and Linux allows {MAX_ARGUMENT}; the \
                 slurm format has no such limit",
                long.len()
            )));
        }
        let Setup { file, helper, notes_file, .. } = ranks.setup;
        if notes_file.is_some() || self.needs_helper(ranks) {
            let check = self.binds(ranks).then_some("--check");
            let words = [helper, "bind", "--rank-from", self.rank_variable()].into_iter().chain(check);
            command.helper = words.chain([notes_file.as_deref().unwrap_or(file), "--"]).map(String::from).collect();
        }
        Ok(command)
    }

    /// Its name, for people.
    pub fn title(self) -> &'static str {
        match self {
            Self::OpenMpi4 => "Open MPI 4",
            Self::OpenMpi5 => "Open MPI 5",
            Self::Hydra => "MPICH",
            Self::Slurm => "Slurm",
            Self::Cray => "Cray MPICH",
            Self::Intel => "Intel MPI",
            Self::Flux => "Flux",
        }
    }

    /// Whether [`Setup::file`] may be this path.
    pub(crate) fn takes_path(self, path: &str) -> bool {
        match self {
            // It splits paths at `,` and `:`, and hands them to remote shells.
            Self::OpenMpi4 => is_plain(path, "") && !path.starts_with('-'),
            // Its parser of `--map-by` splits them at `-` too.
            Self::OpenMpi5 => is_plain(path, "") && !path.contains('-'),
            _ => !path.is_empty() && !path.starts_with('-') && !path.contains(char::is_control),
        }
    }

    /// Tells a person the command that launches `./app`.
    ///
    /// # Errors
    /// As for [`Self::file`].
    pub fn instructions(self, ranks: &Ranks) -> Result<String> {
        let place =
            if matches!(self, Self::Slurm | Self::Cray) { ", in a job that holds the planned CPUs" } else { "" };
        let line = |ranks| self.command(ranks).map(|command| command.shell_line(&["./app"]));
        if self.takes_path(&ranks.setup.file) {
            return Ok(format!("Launch with {}{place}:\n  {}\n", self.title(), line(ranks)?));
        }
        let setup = Setup { file: "FILE".into(), ..ranks.setup.clone() };
        Ok(format!(
            "Launch with {}{place}, where FILE is this output under a path of letters, digits and `_./`:\n  {}\n",
            self.title(),
            line(&Ranks { setup: &setup, ..ranks.clone() })?
        ))
    }

    /// The environment variable that tells a process its rank.
    pub fn rank_variable(self) -> &'static str {
        match self {
            Self::OpenMpi4 | Self::OpenMpi5 => "OMPI_COMM_WORLD_RANK",
            Self::Hydra | Self::Intel => "PMI_RANK",
            Self::Slurm | Self::Cray => "SLURM_PROCID",
            Self::Flux => "FLUX_TASK_RANK",
        }
    }

    /// Whether the launcher can bind these ranks by itself.
    fn binds(self, ranks: &Ranks) -> bool {
        match self {
            Self::OpenMpi4 | Self::OpenMpi5 | Self::Cray => true,
            Self::Hydra => ranks.cpus_known(),
            Self::Slurm | Self::Intel => false,
            Self::Flux => flux::cpu_map(ranks).is_some(),
        }
    }

    fn needs_helper(self, ranks: &Ranks) -> bool {
        !self.binds(ranks) || ranks.has_gpus
    }
}

/// A launch, up to the user's program.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchCommand {
    /// Environment variables to remove.
    pub unset: Vec<String>,
    /// Environment variables to set.
    pub environment: Vec<(String, String)>,
    /// The launcher.
    pub program: String,
    /// Its arguments.
    pub options: Vec<String>,
    /// The call of `rhomap bind` that each rank goes through; empty if there is none.
    pub helper: Vec<String>,
}

impl LaunchCommand {
    fn new<'a>(program: &str, options: impl IntoIterator<Item = &'a str>) -> Self {
        Self { program: program.into(), options: options.into_iter().map(String::from).collect(), ..Self::default() }
    }

    fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// The whole command for a POSIX shell, which takes every word as text.
    pub fn shell_line(&self, application: &[impl AsRef<OsStr>]) -> String {
        let variables = self.environment.iter().map(|(name, value)| format!("{name}={}", quote(value)));
        let own = [&self.program].into_iter().chain(&self.options).chain(&self.helper).map(|word| quote(word));
        let env = self.unset.first().map(|_| format!("env -u {}", self.unset.join(" -u ")));
        env.into_iter()
            .chain(variables)
            .chain(own)
            .chain(application.iter().map(|word| quote(&word.as_ref().to_string_lossy())))
            .join(" ")
    }
}

fn quote(word: &str) -> String {
    // shlex would also quote the `=` and `,` of ordinary options.
    if is_plain(word, "=,:+") {
        return word.into();
    }
    shlex::Quoter::new().allow_nul(true).quote(word).expect("only NUL is refused").into()
}

/// Whether `text` holds only letters, digits, `_-./` and the characters of `also`, which no shell or launcher acts on.
pub(crate) fn is_plain(text: &str, also: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c) || also.contains(c))
}
