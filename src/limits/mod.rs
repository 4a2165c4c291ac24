//! What a placement must respect.

mod accounts;
mod balance;
mod bonds;
mod breaches;
mod constraint;
mod demands;
mod gpus;
mod ledger;
mod proofs;
mod site;
mod usable;
pub(crate) mod words;

pub(crate) use accounts::{Amounts, Stock, covers, total};
pub use balance::Balance;
pub(crate) use balance::{LoadLimit, latest_finish};
pub(crate) use bonds::Bond;
pub(crate) use breaches::breaches;
pub use constraint::{Constraint, Scope};
pub(crate) use demands::{Demands, Need};
pub(crate) use gpus::{assign_gpus, is_near};
pub(crate) use ledger::{FAR_GPU, Fit, Ledger};
pub(crate) use proofs::rule_out;
pub(crate) use site::{Domain, Likeness, NOWHERE, STRADDLING, Site, gpus_of};
pub(crate) use usable::{by_host, free_slots, granted, island_name, islands, shares, usable_slots};
