//! Self-contained pages for a plan, a comparison and a capacity study: inline SVG and CSS, and no scripts.
//!
//! Every drawing is bounded, by merging or sampling, so that a page stays small at any size of job.

mod bars;
mod chart;
mod layout;
mod machine;
mod matrix;
mod page;
mod placements;
mod study;

pub use layout::layout_svg;
pub use placements::{MAX_COMPARED, comparison_page, plan_page};
pub use study::study_page;
