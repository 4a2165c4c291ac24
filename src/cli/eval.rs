//! `rhomap eval`: scores a placement from anywhere.

use std::path::PathBuf;
use std::process::ExitCode;

use rhomap::{Result, formats};

use super::{BalanceArgs, MachineArgs, PlanOutput, TaskArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: TaskArgs,
    /// A map, a METIS partition, a Scotch mapping, a JSON or CSV plan, or an Open MPI rankfile
    #[arg(long, value_name = "FILE")]
    placement: PathBuf,
    #[command(flatten)]
    output: PlanOutput,
    #[command(flatten)]
    balance: BalanceArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let machine = self.machine.load()?;
        let job = self.tasks.load()?;
        let placement = formats::placement::read(&self.placement, &job.graph, &machine)?;
        let plan = rhomap::evaluate(&job, &machine, placement, &self.balance.options())?;
        self.output.emit(&job, &machine, &plan)?;
        Ok(ExitCode::SUCCESS)
    }
}
