//! Files: one module for each format.

mod cell;
mod choice;
mod directory;
pub mod hostlist;
mod keys;
pub mod launcher;
pub mod machine;
mod matrix;
mod numbers;
mod output;
mod pieces;
pub mod placement;
pub mod plan;
pub mod shares;
pub mod simgrid;
mod source;
pub mod study;
mod table;
mod task_table;
pub mod tasks;
pub mod units;
pub mod vertex_table;

pub use cell::text_cell;
pub use choice::choice;
pub use output::{write_folder, write_output};
pub use source::Source;
