//! Plans as people read them.

pub mod analysis;
mod comparison;
pub mod html;
mod machine;
mod scheduling;
mod study;
mod summary;
mod table;
pub mod text;
mod time;

pub use comparison::comparison;
pub use machine::machine;
pub use scheduling::{moves, replan_summary, selection_summary};
pub use study::{study_summary, study_table};
pub use summary::summary;
pub use table::table;
pub use time::duration;
