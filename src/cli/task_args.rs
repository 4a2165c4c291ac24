//! The arguments that name a job to place: its traffic, constraints and timing.

use rhomap::{Job, Machine, Result};

use super::TrafficArgs;
use super::constraint_args::ConstraintArgs;
use super::timing_args::TimingArgs;

#[derive(clap::Args)]
pub struct TaskArgs {
    #[command(flatten)]
    traffic: TrafficArgs,
    #[command(flatten)]
    constraints: ConstraintArgs,
    #[command(flatten)]
    timing: TimingArgs,
}

impl TaskArgs {
    pub fn load(&self, machine: &Machine) -> Result<Job> {
        let mut job = self.traffic.load()?;
        self.timing.apply(&mut job.timing);
        self.constraints.apply(&mut job, machine)?;
        Ok(job)
    }
}
