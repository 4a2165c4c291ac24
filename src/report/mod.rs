//! Plans as people read them.

mod machine;
mod study;
mod summary;
mod table;
pub mod text;
mod time;

pub use machine::machine;
pub use study::{study_summary, study_table};
pub use summary::summary;
pub use table::table;
pub use time::duration;
