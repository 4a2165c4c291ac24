//! Files: one module for each format.

mod output;
mod source;

pub use output::write_output;
pub use source::Source;
