//! What is to be placed.

use crate::TaskGraph;
use crate::limits::Constraint;
use crate::objective::Timing;

/// Tasks, their traffic, and what they ask of a machine.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Job {
    /// The tasks, their loads and their traffic.
    pub graph: TaskGraph,
    /// What its tasks need, and where they may go.
    pub constraints: Vec<Constraint>,
    /// What turns its loads and traffic into seconds.
    pub timing: Timing,
}

impl From<TaskGraph> for Job {
    fn from(graph: TaskGraph) -> Self {
        Self { graph, constraints: Vec::new(), timing: Timing::default() }
    }
}
