//! `rhomap bind`: the step between a launcher and the program, on each rank.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use rhomap::Result;
use rhomap::launch::Rank;

use super::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A launcher's file that ends with a comment for each rank
    file: PathBuf,
    /// The environment variable that holds the rank
    #[arg(long, value_name = "VARIABLE")]
    rank_from: String,
    /// The launcher has bound the rank: fail unless it is as planned
    #[arg(long)]
    check: bool,
    /// Print where the rank is, in place of starting a program
    #[arg(long, conflicts_with = "application")]
    report: bool,
    /// The program and its arguments
    #[arg(last = true, required_unless_present = "report", value_name = "PROGRAM")]
    application: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let rank = Rank::find(&self.rank_from, &self.file, self.check)?;
        if let Some((program, arguments)) = self.application.split_first() {
            return Err(rank.exec(program, arguments));
        }
        terminal::print(rank.report()?)?;
        Ok(ExitCode::SUCCESS)
    }
}
