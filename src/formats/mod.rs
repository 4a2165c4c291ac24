//! Files: one module for each format.

pub(crate) mod matrix;
mod numbers;
mod output;
pub mod placement;
mod source;
pub(crate) mod table;
pub mod tasks;

pub use output::write_output;
pub use source::Source;
