//! The solver: recursive bisection of machine and tasks together, then refinement on the true cost.

mod anneal;
mod bands;
mod candidate;
pub(crate) mod constrained;
mod descent;
mod domain;
mod effort;
mod exchange;
mod exhaustive;
mod grid;
mod halving;
mod launcher_order;
mod min_cut;
mod mover;
mod multiway;
mod occupancy;
mod packing;
mod partition;
mod polish;
mod portion;
mod prices;
mod problem;
mod rebalance;
mod region;
mod relieve;
mod repair;
mod solve;
mod target;
mod tidy;

pub(crate) use descent::sketch;
pub(crate) use exchange::{Heat, Move, Rules, SlotLoads, exchange};
pub(crate) use launcher_order::{block_order, cyclic_order};
pub(crate) use packing::{Packing, Resource};
pub(crate) use problem::Problem;
pub(crate) use solve::solve;
