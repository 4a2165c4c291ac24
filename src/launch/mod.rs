//! The only code that starts processes: describing hosts, capturing traffic, and running and verifying plans.

pub mod affinity;
mod setup;

pub use setup::setup_here;
