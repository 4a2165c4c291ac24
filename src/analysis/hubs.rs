//! The ranks that stand out by their traffic or their number of partners, found in one pass.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Vertex;
use crate::TaskGraph;

const MOST_HUBS: usize = 5;
/// A hub has this many times the mean traffic,
const TRAFFIC: f64 = 1.25;
/// or this many times the mean number of partners.
const PARTNERS: f64 = 3.0;

/// A task that much of a job's traffic touches.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hub {
    /// Its rank or name.
    pub task: Vertex,
    /// What it sends and receives.
    pub traffic: f64,
    /// That, as a share of all traffic.
    pub share: f64,
    /// The tasks that it has traffic with.
    pub partners: usize,
}

/// Up to five hubs, those that stand out most first. A job whose tasks are all alike has none.
pub fn hubs(graph: &TaskGraph) -> Vec<Hub> {
    let n = graph.task_count();
    let traffic = (0..n).map(|task| graph.degree(task)).collect_vec();
    let total: f64 = traffic.iter().sum();
    let (per_traffic, per_partner) =
        (n as f64 / (TRAFFIC * total), n as f64 / (PARTNERS * 2.0 * graph.pair_count() as f64));
    let prominence = |task: usize| (traffic[task] * per_traffic).max(graph.row(task).0.len() as f64 * per_partner);
    let prominent = (0..n).map(|task| (prominence(task), task)).filter(|&(by, task)| by > 1.0 && traffic[task] > 0.0);
    let hub = |(_, task): (f64, usize)| Hub {
        task: Vertex::of(graph, task),
        traffic: traffic[task],
        share: 2.0 * traffic[task] / total,
        partners: graph.neighbours(task).filter(|edge| edge.1 > 0.0).count(),
    };
    prominent.k_smallest_by(MOST_HUBS, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))).map(hub).collect()
}
