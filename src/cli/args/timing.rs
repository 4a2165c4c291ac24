//! The arguments that turn a job's loads and traffic into seconds.

use rhomap::formats::units::Dimension;
use rhomap::objective::{Exchange, Protocol, Timing};

use super::choice;

#[derive(clap::Args)]
#[command(next_help_heading = "Predicted time")]
pub struct TimingArgs {
    /// What a unit of load takes in one step at speed 1, such as "2 ms" [default: no computing]
    #[arg(long, value_name = "TIME")]
    #[arg(value_parser = |text: &str| Dimension::Time.parse("time_per_load", text))]
    time_per_load: Option<f64>,
    /// The steps in one run [default: 1]
    #[arg(long, value_name = "N", value_parser = steps)]
    steps: Option<u64>,
    /// The number of steps that the traffic adds up, as in the trace of a whole run [default: 1]
    #[arg(long, value_name = "N", value_parser = steps)]
    traffic_steps: Option<u64>,
    /// Whether a message's size changes its bandwidth and latency [default: mpi]
    #[arg(long, value_parser = choice::<Protocol>())]
    protocol: Option<Protocol>,
    /// Whether a step's messages go together, or in rounds by recursive doubling [default: auto]
    #[arg(long, value_parser = choice::<Exchange>())]
    exchange: Option<Exchange>,
}

impl TimingArgs {
    /// What is given here goes before what the job file says.
    pub fn apply(&self, timing: &mut Timing) {
        timing.seconds_per_load = self.time_per_load.unwrap_or(timing.seconds_per_load);
        timing.steps = self.steps.unwrap_or(timing.steps);
        timing.traffic_steps = self.traffic_steps.unwrap_or(timing.traffic_steps);
        timing.protocol = self.protocol.unwrap_or(timing.protocol);
        timing.exchange = self.exchange.unwrap_or(timing.exchange);
    }
}

/// As in a job file, it may have an exponent.
fn steps(text: &str) -> Result<u64, &'static str> {
    let is_count = |number: &f64| (1.0..u64::MAX as f64).contains(number) && number.fract() == 0.0;
    text.parse().ok().filter(is_count).map(|count| count as u64).ok_or("expected a whole number above 0, such as 1e6")
}
