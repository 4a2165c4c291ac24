//! Constraints, node selection and replanning, against an independent judge and brute force.

mod cases;
mod commands;
mod constraints;
mod crowding;
mod judge;
mod random_jobs;
mod replan;
mod select;
#[path = "../tasks/support.rs"]
#[allow(dead_code, reason = "only its scratch folder is used here")]
mod support;
mod tight_jobs;
