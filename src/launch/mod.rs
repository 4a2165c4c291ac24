//! The only code that starts processes: describing hosts, capturing traffic, and running and verifying plans.

mod affinity;
mod allocation;
mod bind;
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
mod signals;
mod speed;
mod verify;
mod work_folder;

pub use allocation::{allocation, allocation_from, slots_for_slurm_cpus};
pub use bind::{Binder, settle};
pub use capture::{Capture, capture};
pub use probe::{probe, probe_step};
pub use rank::{Rank, Sighting};
pub use run::{LaunchOptions, dry_run, run};
pub use setup::setup_here;
pub use signals::catch_interrupts;
pub use verify::{Verdict, verify};
