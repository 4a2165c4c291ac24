//! `rhomap completions`: a shell's completion script.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;
use rhomap::Result;

use super::Cli;
use super::args::OutputArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read it
    shell: Shell,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "rhomap", &mut script);
        self.output.write(script)?;
        Ok(ExitCode::SUCCESS)
    }
}
