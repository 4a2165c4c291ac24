//! Plans as people read them.

mod summary;
mod table;
pub mod text;

pub use summary::summary;
pub use table::table;
