//! The arguments that name a job to place: its traffic, constraints and timing.

use rhomap::{Job, Machine, Result};

use super::constraints::ConstraintArgs;
use super::timing::TimingArgs;
use super::traffic::TrafficArgs;

#[derive(clap::Args)]
pub struct JobArgs {
    #[command(flatten)]
    traffic: TrafficArgs,
    #[command(flatten)]
    constraints: ConstraintArgs,
    #[command(flatten)]
    timing: TimingArgs,
}

impl JobArgs {
    pub fn load(&self, machine: &Machine) -> Result<Job> {
        let mut job = self.traffic.load()?;
        self.timing.apply(&mut job.timing);
        self.constraints.apply(&mut job, machine)?;
        Ok(job)
    }
}
