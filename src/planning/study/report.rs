//! What a capacity study finds.

use serde::{Deserialize, Serialize};

use crate::objective::Bottleneck;

/// The result of [`capacity`](super::capacity). Times are in seconds and power is in watts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StudyReport {
    /// The time allowed for all jobs, one after another.
    pub deadline: Option<f64>,
    /// Every candidate, cheapest first.
    pub candidates: Vec<Candidate>,
    /// The indices of the candidates that no other beats in both price and time, cheapest first.
    pub pareto: Vec<usize>,
    /// The index of the cheapest candidate that meets every deadline, if any does.
    pub cheapest: Option<usize>,
    /// The index of the candidate that `losses` and `scaling` are about: `cheapest`, or else the fastest.
    pub examined: Option<usize>,
    /// The effect of losing each one of its hosts and switches.
    pub losses: Vec<Loss>,
    /// Each job at its other sizes, on each type of node.
    pub scaling: Vec<ScalingCurve>,
}

/// One cluster that could be bought.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// Such as `8 fat + 4 thin, ib100`.
    pub name: String,
    /// The count of each type of node, in the study's order.
    pub nodes: Vec<NodeCount>,
    /// The network option.
    pub network: String,
    /// Its cores.
    pub cores: usize,
    /// Its switches or routers.
    pub switches: usize,
    /// Of its nodes and network.
    pub price: f64,
    /// Of its nodes and network.
    pub power: f64,
    /// No placement runs the jobs in less time than this.
    pub floor_seconds: Option<f64>,
    /// Whether it is on the Pareto front.
    pub pareto: bool,
    /// How the jobs run on it.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// The nodes of one type in a [`Candidate`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NodeCount {
    /// The type.
    pub name: String,
    /// How many.
    pub count: u32,
}

/// How all jobs run on a cluster, one after another. The figures are there if `status` is [`Status::Predicted`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether there is a prediction.
    pub status: Status,
    /// Why there is none.
    pub reason: Option<String>,
    /// For all jobs.
    pub seconds: Option<f64>,
    /// The share of all cores' time that is spent computing.
    pub utilisation: Option<f64>,
    /// Of the jobs' bottlenecks, the one that takes the most time.
    pub bottleneck: Option<Bottleneck>,
    /// Whether the jobs run, and meet the deadlines that there are.
    pub meets_deadline: bool,
    /// Each job.
    pub jobs: Vec<JobTime>,
}

/// Whether an [`Outcome`] has a prediction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Every job was placed and timed.
    Predicted,
    /// A job does not fit, or the cluster is past the study's limits.
    Infeasible,
    /// A bound shows that another candidate is as cheap and as fast, or the sweep was stopped.
    Skipped,
}

/// One job on one cluster.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JobTime {
    /// The job.
    pub name: String,
    /// For all of its runs.
    pub seconds: f64,
    /// For one step.
    pub step_seconds: f64,
    /// The part of a step until the last core has computed.
    pub compute_seconds: f64,
    /// The share of all cores' time that is spent computing.
    pub utilisation: f64,
    /// The share of a step in which the busiest wire is busy.
    pub link_utilisation: f64,
    /// The hosts that it runs on.
    pub hosts: usize,
    /// What holds it back.
    pub bottleneck: Bottleneck,
}

/// The examined candidate without one of its parts, with the jobs placed anew.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Loss {
    /// What kind of part is lost.
    pub kind: LossKind,
    /// Its name.
    pub name: String,
    /// The time without it over the time with it.
    pub slowdown: Option<f64>,
    /// How the jobs run without it.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// What a [`Loss`] loses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum LossKind {
    /// A host.
    Host,
    /// A switch or router, with the hosts that hang on it.
    Switch,
}

/// One job at several sizes, on one type of node.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScalingCurve {
    /// The job.
    pub job: String,
    /// The type of node.
    pub node: String,
    /// The network option.
    pub network: String,
    /// Fewest ranks first.
    pub points: Vec<ScalingPoint>,
}

/// A job at one size, on just enough nodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScalingPoint {
    /// Its tasks.
    pub ranks: usize,
    /// The nodes that they need.
    pub hosts: u32,
    /// Of those nodes and their network.
    pub price: f64,
    /// Work done in a second, over that of the first size that runs.
    pub speedup: Option<f64>,
    /// The speedup over the growth in ranks.
    pub efficiency: Option<f64>,
    /// How it runs.
    #[serde(flatten)]
    pub outcome: Outcome,
}
