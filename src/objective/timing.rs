//! How a job spends its time: its steps, the cost of its loads, and how its messages behave.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
use tracing::warn;

use crate::graph::Flow;
use crate::{Error, Result, TaskGraph};

const MAX_STEPS: f64 = 1e15;
const MAX_SECONDS: f64 = 1e15;
/// Few codes send so many messages between one pair in one step.
const SUSPICIOUS_MESSAGES: f64 = 100.0;

/// What turns loads and traffic into seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// Steps in one run. In each, every task computes its load and then exchanges its traffic.
    pub steps: u64,
    /// The number of steps that the graph's traffic adds up, as in the trace of a whole run.
    pub traffic_steps: u64,
    /// Seconds that a unit of load takes in one step at speed 1. At 0, only communication is predicted.
    pub seconds_per_load: f64,
    /// What the MPI library makes of a wire.
    pub protocol: Protocol,
    /// The order of a step's messages.
    pub exchange: Exchange,
}

impl Default for Timing {
    fn default() -> Self {
        Self { steps: 1, traffic_steps: 1, seconds_per_load: 0.0, protocol: Protocol::Mpi, exchange: Exchange::Auto }
    }
}

impl Timing {
    /// Refuses figures that no job has.
    pub(crate) fn check(&self) -> Result<()> {
        Self::step_count("steps", self.steps as f64)?;
        Self::step_count("traffic_steps", self.traffic_steps as f64)?;
        if !(0.0..=MAX_SECONDS).contains(&self.seconds_per_load) {
            return Err(Error::invalid(format!("time_per_load must be from 0 to {MAX_SECONDS:e} s")));
        }
        Ok(())
    }

    /// Notes traffic that looks like a whole run's, but would be repeated in every step.
    pub(crate) fn note_doubts(&self, graph: &TaskGraph) {
        let is_many = |flow: &Flow| flow.messages >= SUSPICIOUS_MESSAGES;
        if self.steps > 1 && self.traffic_steps == 1 && graph.flows().is_some_and(|flows| flows.iter().any(is_many)) {
            warn!(
                "all of the traffic is sent in each of the {} steps; if it is a whole run's, set traffic_steps",
                self.steps
            );
        }
    }

    /// A number of steps, which may be written as `1e6`. Errors name `key`.
    pub(crate) fn step_count(key: &str, count: f64) -> Result<u64> {
        if count.fract() != 0.0 || !(1.0..=MAX_STEPS).contains(&count) {
            return Err(Error::invalid(format!(
                "{key} is {count}, but must be a whole number from 1 to {MAX_STEPS:e}"
            )));
        }
        Ok(count as u64)
    }
}

/// The order of a step's messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Exchange {
    /// `Doubling` for a butterfly of 16 ranks or more, and otherwise `Together`.
    Auto,
    /// All pairs at once, as in a halo exchange or a transpose.
    Together,
    /// In rounds, one for each bit of the rank, as in an all-reduce by recursive doubling.
    Doubling,
}

/// What the MPI library makes of a wire.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Bandwidth and latency depend on the size of a message, and acknowledgements load the way back.
    Mpi,
    /// Every message gets the wire's own bandwidth and latency.
    Ideal,
}

/// `(largest message size below the range, share of the bandwidth, multiple of the latency)`: the calibration that
/// SimGrid's SMPI publishes as its defaults. Small messages are sent eagerly, and large ones after a handshake.
const MESSAGE_RANGES: [(f64, f64, f64); 9] = [
    (65472.0, 0.940694, 11.6436),
    (15424.0, 0.697866, 3.48845),
    (9376.0, 0.58729, 2.59299),
    (5776.0, 1.08739, 2.18796),
    (3484.0, 0.77493, 1.88101),
    (1426.0, 0.608902, 1.61075),
    (732.0, 0.341987, 1.9503),
    (257.0, 0.338112, 1.95341),
    (0.0, 0.812084, 2.01467),
];

impl Protocol {
    /// The share of the bandwidth that a message of `size` bytes gets, and how many latencies it waits.
    pub(super) fn factors(self, size: f64) -> (f64, f64) {
        if self == Self::Ideal {
            return (1.0, 1.0);
        }
        let [larger @ .., smallest] = &MESSAGE_RANGES;
        let &(_, bandwidth, latency) = larger.iter().find(|range| size > range.0).unwrap_or(smallest);
        (bandwidth, latency)
    }

    /// The load on the way back, as a share of the load on the way there.
    pub(super) fn acknowledgements(self) -> f64 {
        if self == Self::Ideal { 0.0 } else { 0.05 }
    }
}
