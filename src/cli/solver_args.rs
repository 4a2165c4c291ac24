//! The arguments that steer the search.

use std::time::{Duration, Instant};

use rhomap::{Options, Preset, Start};

use super::{BalanceArgs, choice};

#[derive(clap::Args)]
pub struct SolverArgs {
    /// How much effort to spend
    #[arg(long, value_parser = choice::<Preset>(), default_value = "default", help_heading = "Search")]
    preset: Preset,
    /// The same input and seed give the same plan
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Search")]
    seed: u64,
    /// The operator whose eigenvectors start each bisection
    #[arg(long, value_parser = choice::<Start>(), default_value = "compensated", help_heading = "Search")]
    laplacian: Start,
    /// End the search this long after the command starts, with its best valid plan
    #[arg(long, value_name = "SECONDS", value_parser = from_now, help_heading = "Search")]
    deadline: Option<Instant>,
    #[command(flatten)]
    pub balance: BalanceArgs,
}

impl SolverArgs {
    pub fn options(&self) -> Options {
        let mut options = self.balance.options();
        options.preset = self.preset;
        options.seed = self.seed;
        options.start = self.laplacian;
        if let Some(deadline) = self.deadline {
            options.stop = options.stop.with_deadline(deadline);
        }
        options
    }
}

fn from_now(seconds: &str) -> Result<Instant, &'static str> {
    let wait = seconds.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    wait.and_then(|wait| Instant::now().checked_add(wait)).ok_or("expected seconds, such as 2.5")
}
