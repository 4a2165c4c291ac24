//! Tasks, their loads and their traffic.

mod assemble;
pub(crate) mod locality;
mod pattern;
pub(crate) mod tally;
mod task_graph;
mod traffic;
pub(crate) mod work;

pub use pattern::Pattern;
pub use task_graph::{MAX_PAIRS, MAX_TASKS, TaskGraph};
pub(crate) use task_graph::{are_whole, check_amount, check_size};
pub use traffic::{Flow, Measure};
