//! The command line: one file for each subcommand.

use std::process::ExitCode;

use clap::Parser;

/// Plans where the processes of a parallel job run on a heterogeneous cluster.
#[derive(Parser)]
#[command(name = "rhomap", version)]
struct Cli {}

pub fn main() -> ExitCode {
    Cli::parse();
    ExitCode::SUCCESS
}
