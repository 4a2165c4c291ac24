//! `rhomap select`: chooses the hosts to ask for.

use std::process::ExitCode;

use rhomap::report::Answer;
use rhomap::{Result, planning};

use super::args::PlanningArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    planning: PlanningArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let machine = self.planning.machine.load_free()?;
        self.planning.answer(&machine, |job, options| planning::select(job, &machine, options).map(Answer::Selection))
    }
}
