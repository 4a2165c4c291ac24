//! What is to be placed.

use crate::TaskGraph;
use crate::objective::Timing;

/// Tasks, their traffic, and what they ask of a machine.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Job {
    /// The tasks, their loads and their traffic.
    pub graph: TaskGraph,
    /// What turns its loads and traffic into seconds.
    pub timing: Timing,
}

impl From<TaskGraph> for Job {
    fn from(graph: TaskGraph) -> Self {
        Self { graph, timing: Timing::default() }
    }
}
