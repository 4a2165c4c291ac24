//! `rhomap machine`: shows a machine as it was read.

use std::path::PathBuf;
use std::process::ExitCode;

use rhomap::{Result, formats, report};

use super::OutputArgs;
use super::machine_args::MachineReading;

#[derive(clap::Args)]
pub struct Args {
    /// A machine file (.toml), Scotch target (.tgt), lstopo XML, Slurm topology or host file; or `slurm` inside a job
    machine: PathBuf,
    #[command(flatten)]
    reading: MachineReading,
    /// What to write
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    format: Format,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let machine = self.reading.load(&self.machine)?;
        match self.format {
            Format::Table => self.output.write(report::machine(&machine))?,
            Format::Json => self.output.write(formats::machine::write_json(&machine)?)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
