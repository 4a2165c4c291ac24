//! Plans in files: JSON and CSV, and the way back to a [`Placement`](crate::Placement).

mod json;
mod locate;
mod numbering;
mod stored;
mod table;

pub use json::{VERSION, read_report, write_json, write_json_with};
pub(crate) use locate::{HostFinder, same_host};
pub use locate::{is_stored_placement, read_placement, read_previous};
pub(crate) use numbering::Numberings;
pub use stored::{Seat, StoredHost, StoredPlan};
pub use table::write_csv;
