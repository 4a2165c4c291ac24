//! The calls that users make, built on the solver.

mod plan;
mod quickest;
mod replan;
mod report;
mod select;
mod setting;
pub mod study;
mod time;

pub use plan::{Placement, Plan, evaluate, plan};
pub use replan::{Former, Migration, Move, Previous, Replan, Spot, replan};
pub(crate) use report::launcher_orders;
pub use report::{Baseline, Report};
pub use select::{Alternative, Selection, select};
pub use study::capacity;
