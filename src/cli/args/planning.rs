//! What `plan`, `select` and `replan` share.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use rhomap::formats::units::Dimension;
use rhomap::report::Answer;
use rhomap::{Job, Machine, Options, Result};

use super::{JobArgs, MachineArgs, PlanOutput, SearchArgs};

#[derive(clap::Args)]
pub struct PlanningArgs {
    #[command(flatten)]
    pub machine: MachineArgs,
    #[command(flatten)]
    output: PlanOutput,
    #[command(flatten)]
    job: JobArgs,
    #[command(flatten)]
    search: SearchArgs,
    /// End the search this long after the command starts, with its best valid plan; seconds, or a time such as 50ms
    #[arg(long, value_name = "TIME", value_parser = from_now, help_heading = "Search")]
    deadline: Option<Instant>,
}

impl PlanningArgs {
    /// Reads the job, and writes what `solve` makes of it.
    pub fn answer(&self, machine: &Machine, solve: impl FnOnce(&Job, &Options) -> Result<Answer>) -> Result<ExitCode> {
        let (job, mut options) = (self.job.load(machine)?, self.search.options());
        if let Some(deadline) = self.deadline {
            options.stop = options.stop.with_deadline(deadline);
        }
        self.output.emit(&job, machine, &solve(&job, &options)?, &options)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn from_now(text: &str) -> Result<Instant, &'static str> {
    let seconds = text.parse().or_else(|_| Dimension::Time.parse("deadline", text)).ok();
    let wait = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    wait.and_then(|wait| Instant::now().checked_add(wait))
        .ok_or("expected seconds, such as 2.5, or a time such as 50ms")
}
