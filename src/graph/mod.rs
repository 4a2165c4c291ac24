//! Tasks, their loads and their traffic.

mod task_graph;
mod traffic;

pub use task_graph::{MAX_PAIRS, MAX_TASKS, TaskGraph};
pub use traffic::{Flow, Measure};
