//! The calls that users make, built on the solver.

mod plan;
mod quickest;
mod report;
pub mod study;
mod time;

pub use plan::{Placement, Plan, evaluate, plan};
pub(crate) use report::launcher_orders;
pub use report::{Baseline, Report};
pub use study::capacity;
