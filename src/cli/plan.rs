//! `rhomap plan`: places a job on a machine.

use std::process::ExitCode;

use rhomap::Result;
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
        let machine = self.machine.load()?;
        let job = self.tasks.load(&machine)?;
        let options = self.solver.options();
        let plan = rhomap::plan(&job, &machine, &options)?;
        self.output.emit(&job, &machine, &Answer::Plan(plan), &options)?;
        Ok(ExitCode::SUCCESS)
    }
}
