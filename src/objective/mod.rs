//! What a placement is judged by.

mod cost;

pub use cost::{LevelCost, cost, levels};
