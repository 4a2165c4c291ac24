//! Files: one module for each format.

mod cell;
mod choice;
pub mod hostlist;
pub mod launcher;
pub mod machine;
pub(crate) mod matrix;
mod numbers;
mod output;
pub mod placement;
pub mod plan;
pub mod shares;
pub mod simgrid;
mod source;
pub mod study;
pub(crate) mod table;
pub mod tasks;
pub mod units;
pub mod vertex_table;

pub use cell::text_cell;
pub use choice::choice;
pub use output::write_output;
pub use source::Source;
