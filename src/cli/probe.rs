//! `rhomap probe`: describes this host, or all hosts of a launch, as a machine file.

use std::path::Path;
use std::process::ExitCode;

use rhomap::{Result, launch};

use super::args::OutputArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Measure each core's speed; speeds within 10% of each other become one class
    #[arg(long)]
    speed: bool,
    /// Describe only what this step of a Slurm job holds on this host, for `--machine slurm`
    #[arg(long, hide = true, conflicts_with = "speed")]
    step: bool,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let folder = self.output.path().and_then(Path::parent).unwrap_or(Path::new(""));
        let file = if self.step { Some(launch::probe_step()?) } else { launch::probe(self.speed, folder)? };
        file.map(|file| self.output.write(file)).transpose()?;
        Ok(ExitCode::SUCCESS)
    }
}
