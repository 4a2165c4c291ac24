//! What is to be placed.

use crate::TaskGraph;

/// Tasks, their traffic, and what they ask of a machine.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Job {
    /// The tasks, their loads and their traffic.
    pub graph: TaskGraph,
}

impl From<TaskGraph> for Job {
    fn from(graph: TaskGraph) -> Self {
        Self { graph }
    }
}
