//! The only code that starts processes: describing hosts, capturing traffic, and running and verifying plans.

pub mod affinity;
mod allocation;
pub mod bind;
mod capture;
mod detect;
mod gather;
mod local_cores;
mod probe;
mod process;
mod query;
mod rank;
mod run;
mod setup;
mod speed;
mod verify;

pub use allocation::{allocation, slots_for_slurm_cpus};
pub use capture::{Capture, capture};
pub use probe::{probe, probe_step};
pub use rank::{Rank, Sighting};
pub use run::{LaunchOptions, dry_run, run};
pub use setup::setup_here;
pub use verify::{Verdict, verify};
