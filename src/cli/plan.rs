//! `rhomap plan`: places a job on a machine.

use std::process::ExitCode;

use rhomap::Result;
use rhomap::report::Answer;

use super::args::PlanningArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    planning: PlanningArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let machine = self.planning.machine.load()?;
        self.planning.answer(&machine, |job, options| rhomap::plan(job, &machine, options).map(Answer::Plan))
    }
}
