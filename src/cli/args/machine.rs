//! The arguments that name a machine, and the part of it to take.

use std::path::{Path, PathBuf};

use rhomap::formats::machine::{self, MachineFormat, ReadOptions};
use rhomap::{Machine, Result, launch};

use super::choice;

pub const MACHINE_HELP: &str =
    "A machine file (.toml), Scotch target (.tgt), lstopo XML, Slurm topology or host file; or `slurm` inside a job";

#[derive(clap::Args)]
pub struct MachineArgs {
    #[arg(short, long, help = MACHINE_HELP, help_heading = "Machine")]
    machine: PathBuf,
    #[command(flatten)]
    reading: MachineReading,
}

impl MachineArgs {
    pub fn load(&self) -> Result<Machine> {
        self.reading.load(&self.machine)
    }

    /// Without what other jobs hold.
    pub fn load_free(&self) -> Result<Machine> {
        let mut options = ReadOptions::default();
        options.only_free = true;
        self.reading.load_with(&self.machine, options)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct MachineReading {
    /// The machine's format, in place of the one that its extension or content shows
    #[arg(long, value_name = "FORMAT", value_parser = choice::<MachineFormat>())]
    machine_format: Option<MachineFormat>,
    /// Use only these hosts, such as n[01-08]
    #[arg(long, value_name = "HOSTLIST")]
    hosts: Option<String>,
    /// Leave out these hosts
    #[arg(long, value_name = "HOSTLIST")]
    exclude: Option<String>,
    /// Divide each core into N slots, or without N into one for each hardware thread
    #[arg(long, value_name = "N", num_args = 0..=1, value_parser = clap::value_parser!(u32).range(1..))]
    threads_per_core: Option<Option<u32>>,
}

impl MachineReading {
    pub fn load(&self, path: &Path) -> Result<Machine> {
        self.load_with(path, ReadOptions::default())
    }

    fn load_with(&self, path: &Path, mut options: ReadOptions) -> Result<Machine> {
        options.format = self.machine_format;
        options.hosts.clone_from(&self.hosts);
        options.exclude.clone_from(&self.exclude);
        options.threads_per_core = self.threads_per_core.map(|count| count.unwrap_or(0));
        let loaded = if path.as_os_str() == "slurm" {
            launch::allocation(std::env::current_exe().ok().as_deref(), &options)?
        } else {
            machine::read(path, &options)?
        };
        loaded.notes.iter().for_each(|note| tracing::warn!("{note}"));
        Ok(loaded.machine)
    }
}
