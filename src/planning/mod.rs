//! The calls that users make, built on the solver.

mod plan;
mod report;

pub use plan::{Placement, Plan, evaluate, plan};
pub use report::{Baseline, Report};
