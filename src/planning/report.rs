//! The figures of a placement.

use serde::{Deserialize, Serialize};
use tracing::info_span;

use super::Placement;
use super::setting::Setting;
use crate::analysis::{Hub, hubs};
use crate::limits::{self, Balance};
use crate::objective::{self, LevelCost, Prediction};
use crate::place::Problem;
use crate::{Job, Machine, Options, Result, parallel};

/// What a placement costs, and how it compares.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The sum over pairs of traffic × distance.
    pub cost: f64,
    /// A floor: no valid placement costs less. The best one may cost several times as much.
    #[serde(default)]
    pub lower_bound: f64,
    /// Whether the placement is valid and its cost meets the floor.
    #[serde(default)]
    pub optimal: bool,
    /// The cut and cost at each level, closest first.
    pub levels: Vec<LevelCost>,
    /// How evenly the slots are loaded.
    pub balance: Balance,
    /// The launcher's block order.
    pub block: Baseline,
    /// The launcher's cyclic order.
    pub cyclic: Baseline,
    /// The tasks that stand out by their traffic.
    #[serde(default)]
    pub hubs: Vec<Hub>,
    /// The rules that the placement breaks. A plan of ours breaks none.
    pub breaches: Vec<String>,
    /// The machine's slots that are neither reserved nor on a host that is drained or granted nothing.
    #[serde(default)]
    pub free_slots: usize,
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
        let ((levels, hubs), (balance, lower_bound)) = parallel::join(
            || (objective::levels(graph, machine, &placement.slots), hubs(graph)),
            || {
                (
                    limit.measure(graph.loads(), machine, &placement.slots),
                    objective::floor(graph, machine, limit, problem.options),
                )
            },
        );
        let mut report = Self {
            cost: levels.iter().fold(0.0, |sum, level| sum + level.cost),
            lower_bound,
            optimal: false,
            hubs,
            levels,
            breaches: limit.breach(&balance).into_iter().collect(),
            balance,
            block,
            cyclic,
            free_slots: limits::free_slots(machine).len(),
            time: super::time::predict(job, problem, placement),
        };
        // The two are summed in different orders, so they can meet only to within rounding.
        if report.breaches.is_empty() && (report.cost - report.lower_bound).abs() <= 1e-9 * report.lower_bound {
            (report.lower_bound, report.optimal) = (report.cost, true);
        }
        report
    }
}

/// The placements behind [`Report::block`] and [`Report::cyclic`].
pub(crate) fn launcher_orders(job: &Job, machine: &Machine, options: &Options) -> Result<[Placement; 2]> {
    let setting = Setting::for_scoring(job, machine, options)?;
    Ok(setting.problem().launcher_orders().each_ref().map(|order| setting.placement(order.slots.clone())))
}
