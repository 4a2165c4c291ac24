//! `rhomap run`: starts a job as planned.

use std::ffi::OsString;
use std::process::ExitCode;

use rhomap::{Result, launch};

use super::args::LaunchArgs;
use super::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    launch: LaunchArgs,
    /// Print the command and keep its files, but start nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not check each rank as it starts; then the hosts need rhomap only if the launcher cannot bind
    #[arg(long)]
    unchecked: bool,
    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "PROGRAM")]
    application: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let (plan, mut options) = self.launch.load()?;
        options.unchecked = self.unchecked;
        if !self.dry_run {
            return launch::run(&plan, &options, &self.application).map(ExitCode::from);
        }
        terminal::print(launch::dry_run(&plan, &options, &self.application)? + "\n")?;
        Ok(ExitCode::SUCCESS)
    }
}
