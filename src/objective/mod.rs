//! What a placement is judged by.

mod cost;
mod demand;
mod floor;
mod prediction;
pub(crate) mod routing;
pub(crate) mod step;
mod timing;

pub use cost::{LevelCost, cost, levels};
pub(crate) use demand::Demand;
pub(crate) use floor::floor;
pub use prediction::{Bottleneck, BottleneckKind, LinkLoad, Prediction, SlotTime};
pub use routing::LinkKind;
pub use timing::{Exchange, Protocol, Timing};
