//! How to plan.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::{Error, Result};

/// The settings of one planning call.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// How much effort to spend.
    pub preset: Preset,
    /// How far past the earliest possible finish a slot may run, as a fraction.
    pub imbalance: f64,
    /// What to minimise.
    pub objective: Objective,
    /// How far [`Objective::Time`] may raise `imbalance`, where that shortens the step.
    pub max_imbalance: f64,
    /// The same seed gives the same plan.
    pub seed: u64,
    /// Threads to use; 0 means one per core. The plan does not depend on it.
    pub threads: usize,
    /// Where bisections start from.
    pub start: Start,
    /// Holds each host and NUMA node to its share of the tasks, where they would otherwise pack.
    pub spread: bool,
    /// The work to spend on [`Report::lower_bound`](crate::Report::lower_bound), in tenths of the search's.
    pub floor_effort: f64,
    /// Ends the search early.
    pub stop: Stop,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            preset: Preset::Default,
            imbalance: 0.03,
            objective: Objective::Cost,
            max_imbalance: 1e6,
            seed: 0,
            threads: 1,
            start: Start::Compensated,
            spread: false,
            floor_effort: 1.0,
            stop: Stop::default(),
        }
    }
}

/// What a plan minimises.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    /// Traffic × distance.
    Cost,
    /// The predicted time of a step, on a machine with bandwidths.
    Time,
}

/// How much effort to spend.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// For a scheduler's inner loop.
    Fast,
    /// For a job about to start.
    Default,
    /// For a plan that is kept and reused.
    Strong,
}

/// The operator whose eigenvectors start each bisection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    /// L_p on √ρ and rescaled edges, which is the generalized eigenproblem Lx = μ diag(ρ) x.
    Compensated,
    /// L_p as published.
    Literal,
    /// The Laplacian with no potential.
    Plain,
    /// No eigenvectors: regions grown from random vertices, for comparison.
    None,
}

/// Ends a search early, which then returns its best valid plan. Clones share one cancellation.
#[derive(Debug, Clone, Default)]
pub struct Stop {
    cancelled: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Stop {
    /// Stops at `deadline` too.
    pub fn with_deadline(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// Stops `seconds` from now too. An infinite wait is no deadline.
    pub fn after(self, seconds: f64) -> Result<Self> {
        if seconds.is_nan() || seconds < 0.0 {
            return Err(Error::invalid(format!("the deadline is {seconds}, but must be 0 seconds or more")));
        }
        let deadline = Duration::try_from_secs_f64(seconds).ok().and_then(|wait| Instant::now().checked_add(wait));
        Ok(Self { deadline, ..self })
    }

    /// Stops now. Any thread may call it.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether the search should end.
    pub fn is_due(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
