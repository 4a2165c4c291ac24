//! Files: one module for each format.

pub mod hostlist;
pub mod machine;
pub(crate) mod matrix;
mod numbers;
mod output;
pub mod placement;
mod source;
pub(crate) mod table;
pub mod tasks;
pub mod units;

pub use output::write_output;
pub use source::Source;
