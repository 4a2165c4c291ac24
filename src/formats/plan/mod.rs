//! Plans in files: JSON, CSV and rankfiles, and the way back to a [`Placement`](crate::Placement).

mod hosts;
mod json;
mod locate;
mod numbering;
mod rankfile;
mod stored;
mod table;

pub(crate) use hosts::same_host;
pub(crate) use json::write_json_with;
pub use json::{read_report, write_json};
pub use locate::{read_placement, read_previous};
pub use stored::{Seat, StoredHost, StoredPlan};
pub use table::write_csv;
