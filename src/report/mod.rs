//! Plans as people read them.

pub mod analysis;
mod answer;
mod comparison;
mod format;
pub mod html;
mod machine;
mod scheduling;
mod study;
mod summary;
mod table;
mod time;

pub use answer::Answer;
pub use comparison::comparison;
pub use format::{PlanFormat, StudyFormat, format_of};
pub use machine::machine;
pub use study::study_summary;
use study::study_table;
pub use summary::summary;
pub use table::table;
use time::duration;
