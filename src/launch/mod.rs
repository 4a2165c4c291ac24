//! The only code that starts processes: describing hosts, capturing traffic, and running and verifying plans.

pub mod affinity;
mod allocation;
mod gather;
mod probe;
mod query;
mod setup;
mod speed;

pub use allocation::allocation;
pub use probe::{probe, probe_step};
pub use setup::setup_here;
