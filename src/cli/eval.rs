//! `rhomap eval`: scores a placement from anywhere.

use std::path::PathBuf;
use std::process::ExitCode;

use rhomap::report::Answer;
use rhomap::{Result, formats};

use super::args::{GoalArgs, JobArgs, MachineArgs, PlanOutput};

#[derive(clap::Args)]
pub struct Args {
    /// A map, a METIS partition, a Scotch mapping, a JSON or CSV plan, or an Open MPI rankfile; repeat it to compare
    #[arg(long, value_name = "FILE", required = true)]
    placement: Vec<PathBuf>,
    #[command(flatten)]
    machine: MachineArgs,
    #[command(flatten)]
    output: PlanOutput,
    #[command(flatten)]
    job: JobArgs,
    #[command(flatten)]
    goal: GoalArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let machine = self.machine.load()?;
        let job = self.job.load(&machine)?;
        let options = self.goal.options();
        let score = |path: &PathBuf| {
            rhomap::evaluate(&job, &machine, formats::placement::read(path, &job.graph, &machine)?, &options)
        };
        let plans: Vec<_> = self.placement.iter().map(score).collect::<Result<_>>()?;
        let names: Vec<_> = self.placement.iter().map(|path| path.to_string_lossy()).collect();
        let named: Vec<_> = names.iter().map(AsRef::as_ref).zip(&plans).collect();
        match &plans[..] {
            [plan] => self.output.emit(&job, &machine, &Answer::Plan(plan.clone()), &options)?,
            _ => self.output.compare(&job, &machine, &named, &options)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
