//! Process placement for heterogeneous clusters.
//!
//! [`plan`] puts the tasks of a [`Job`] on the slots of a [`Machine`], so that traffic × distance is low and no slot is
//! overloaded. [`evaluate`] scores a placement from anywhere. [`formats`] reads and writes files.
//!
//! ```
//! use rhomap::machine::{Host, HostShape};
//! use rhomap::{Job, Machine, Options, TaskGraph};
//!
//! let ring = TaskGraph::from_pairs(4, [(0, 2, 5.0), (2, 1, 1.0), (1, 3, 5.0), (3, 0, 1.0)])?;
//! let hosts = ["a", "b"].map(|name| Host::new(name, HostShape::uniform(1, 2, 1.0)));
//! let plan = rhomap::plan(&Job::from(ring), &Machine::flat(hosts.into())?, &Options::default())?;
//! assert_eq!(plan.placement.slots.len(), 4);
//! # Ok::<(), rhomap::Error>(())
//! ```
//!
//! The library never prints or exits, and starts threads only when [`Options::threads`] or [`with_threads`] asks.

#![warn(missing_docs)]

pub mod analysis;
mod bisect;
mod error;
pub mod formats;
pub mod graph;
mod interrupt;
mod job;
pub mod launch;
pub mod limits;
pub mod machine;
mod notes;
pub mod objective;
mod options;
mod parallel;
mod place;
pub mod planning;
mod random;
pub mod report;
pub mod spectral;
pub mod text;

pub use error::{Error, Result};
pub use graph::TaskGraph;
pub use job::Job;
pub use machine::Machine;
pub use notes::with_notes;
pub use options::{Objective, Options, Preset, Start, Stop};
pub use parallel::with_threads;
pub use planning::{Placement, Plan, Report, evaluate, plan};
