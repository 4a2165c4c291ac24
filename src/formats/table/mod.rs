//! Delimited tables as people save them: any common separator, a title, a header, quotes, comments and blank rows.

mod cells;
pub(crate) mod header;
mod layout;
mod notation;
mod rows;
mod sample;

pub(crate) use rows::{Row, Rows};

use super::Source;
use super::numbers::quoted;
use crate::{Error, Result};

/// A table whose layout has been worked out from its first rows.
pub(crate) struct Table<'a> {
    header: Option<Vec<String>>,
    /// Where the header starts, or else the first row.
    top: usize,
    width: usize,
    rows: Rows<'a>,
}

impl<'a> Table<'a> {
    /// A leading row that `is_header` knows is the header, even over text or in a comment. Failing that, a row of text
    /// above columns of numbers is.
    pub fn expecting(source: &'a Source, is_header: impl Fn(&[String]) -> bool) -> Result<Self> {
        layout::detect(source, is_header)
    }

    /// The names of the columns.
    pub fn header(&self) -> Option<&[String]> {
        self.header.as_deref()
    }

    /// The column that [matches](header::matches) `names` best, apart from those `taken`. A tie is refused.
    pub fn column(&self, names: &[&str], taken: &[usize]) -> Result<Option<usize>> {
        let header = self.header().unwrap_or_default();
        match header::matches(header, names, taken).next().unwrap_or_default()[..] {
            [first, second, ..] => {
                let [first, second] = [first, second].map(|column| quoted(&header[column]));
                let message = format!("both {first} and {second} could be the {}; name only one of them so", names[0]);
                Err(self.header_error(message))
            }
            ref found => Ok(found.first().copied()),
        }
    }

    /// An error on the header's line, or where it is missing.
    pub fn header_error(&self, message: impl std::fmt::Display) -> Error {
        self.rows.source().error_at(self.top, message)
    }

    /// The number of cells in the header, or else in most rows.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The title and header.
    pub fn rows_above(&self) -> Rows<'a> {
        let mut above = self.rows.clone();
        above.range = 0..self.rows.range.start;
        above
    }

    /// The rows below the header.
    pub fn rows(&self) -> &Rows<'a> {
        &self.rows
    }

    /// Visits the rows below the header, and refuses one with more cells than the table is wide.
    pub fn for_each_row(&self, mut visit: impl FnMut(&Row<'a>) -> Result<()>) -> Result<()> {
        self.rows.for_each(|row| row.check_width(self.width).and_then(|()| visit(row)))
    }
}
