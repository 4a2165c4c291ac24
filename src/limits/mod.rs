//! What a placement must respect.

mod balance;
mod usable;

pub use balance::Balance;
pub(crate) use balance::LoadLimit;
pub(crate) use usable::usable_slots;
