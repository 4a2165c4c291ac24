//! Delimited tables as people save them: any common separator, a title, a header, quotes, comments and blank rows.

mod layout;
mod notation;
mod rows;

pub(crate) use rows::{Row, Rows};

use super::Source;
use crate::Result;

/// A table whose layout has been worked out from its first rows.
pub(crate) struct Table<'a> {
    header: Option<Vec<String>>,
    width: usize,
    rows: Rows<'a>,
}

impl<'a> Table<'a> {
    /// A row of text above columns of numbers is the header.
    pub fn new(source: &'a Source) -> Result<Self> {
        Self::expecting(source, |_| false)
    }

    /// As [`Self::new`], and a leading row that `is_header` knows is the header, even over text or in a comment.
    pub fn expecting(source: &'a Source, is_header: impl Fn(&[String]) -> bool) -> Result<Self> {
        layout::detect(source, is_header)
    }

    /// The names of the columns.
    pub fn header(&self) -> Option<&[String]> {
        self.header.as_deref()
    }

    /// The column with the first of `names` that the header has. Names are given as [`plain_name`] makes them.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        let header = self.header()?;
        names.iter().find_map(|&name| header.iter().position(|cell| plain_name(cell) == name))
    }

    /// The number of cells in the header, or else in most rows.
    pub fn width(&self) -> usize {
        self.width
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

/// A column's name in lower case, with only its letters and digits.
pub(crate) fn plain_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
