//! The figures of a placement.

use serde::{Deserialize, Serialize};
use tracing::info_span;

use super::Placement;
use crate::limits::Balance;
use crate::objective::{self, LevelCost, Prediction};
use crate::place::Problem;
use crate::{Job, Machine, Options, Result};

/// What a placement costs, and how it compares.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The sum over pairs of traffic × distance.
    pub cost: f64,
    /// The cut and cost at each level, closest first.
    pub levels: Vec<LevelCost>,
    /// How evenly the slots are loaded.
    pub balance: Balance,
    /// The launcher's block order.
    pub block: Baseline,
    /// The launcher's cyclic order.
    pub cyclic: Baseline,
    /// The rules that the placement breaks. A plan of ours breaks none.
    pub breaches: Vec<String>,
    /// The predicted time, if the machine has bandwidths.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Prediction>,
}

/// A placement to compare with.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// Its cost.
    pub cost: f64,
    /// Whether it keeps the rules.
    pub valid: bool,
}

impl Report {
    pub(crate) fn new(job: &Job, problem: &Problem, placement: &Placement) -> Self {
        let _phase = info_span!("report").entered();
        let Problem { graph, machine, limit, .. } = problem;
        let [block, cyclic] =
            problem.launcher_orders().each_ref().map(|order| Baseline { cost: order.cost, valid: order.valid });
        let levels = objective::levels(graph, machine, &placement.slots);
        let balance = limit.measure(graph.loads(), machine, &placement.slots);
        Self {
            cost: levels.iter().fold(0.0, |sum, level| sum + level.cost),
            levels,
            breaches: limit.breach(&balance).into_iter().collect(),
            balance,
            block,
            cyclic,
            time: super::time::predict(job, problem, placement),
        }
    }
}

/// The placements behind [`Report::block`] and [`Report::cyclic`].
pub(crate) fn launcher_orders(job: &Job, machine: &Machine, options: &Options) -> Result<[Placement; 2]> {
    let problem = Problem::new(&job.graph, machine, options)?;
    Ok(problem.launcher_orders().each_ref().map(|order| order.slots.clone().into()))
}
