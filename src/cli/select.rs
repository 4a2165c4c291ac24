//! `rhomap select`: chooses the hosts to ask for.

use std::process::ExitCode;

use rhomap::Result;
use rhomap::planning::select;
use rhomap::report::Answer;

use super::{MachineArgs, PlanOutput, SolverArgs, TaskArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: TaskArgs,
    #[command(flatten)]
    output: PlanOutput,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let machine = self.machine.load_free()?;
        let (job, options) = (self.tasks.load(&machine)?, self.solver.options());
        let selection = select(&job, &machine, &options)?;
        self.output.emit(&job, &machine, &Answer::Selection(selection), &options)?;
        Ok(ExitCode::SUCCESS)
    }
}
