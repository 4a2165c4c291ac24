//! Users' text in a CSV cell.

use std::borrow::Cow;

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn text_cell(text: &str) -> Cow<'_, str> {
    if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) {
        return format!("'{text}").into();
    }
    text.into()
}
