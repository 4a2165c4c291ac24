//! Splits rows into cells. Whole numbers are parsed in the same pass, which a general CSV reader cannot do.

use std::fmt::Display;
use std::ops::Range;

use super::notation::Mark;
use crate::formats::numbers::leading_digits;
use crate::formats::{Source, pieces};
use crate::{Error, Result};

/// Stands for any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';
/// The most cells in one row.
pub(super) const MAX_CELLS: usize = 1 << 18;
const NOT_WHOLE: u64 = u64::MAX;

/// A stretch of rows. Blank rows, and comments that start with `#` or `%`, are passed over.
#[derive(Clone)]
pub(crate) struct Rows<'a> {
    source: &'a Source,
    text: &'a str,
    pub(super) range: Range<usize>,
    pub(super) separator: u8,
    pub(super) mark: Mark,
}

/// The cells of one row, without empty ones at its end.
pub(crate) struct Row<'a> {
    rows: Rows<'a>,
    /// Where it lies in the source.
    pub(super) range: Range<usize>,
    cells: Vec<Cell>,
}

struct Cell {
    /// Without blanks around it, but with its quotes.
    range: Range<usize>,
    whole: u64,
}

impl<'a> Rows<'a> {
    /// All of `source`, as cells between blanks.
    pub fn between_blanks(source: &'a Source) -> Result<Self> {
        let text = source.text()?;
        Ok(Self { source, text, range: 0..text.len(), separator: BLANKS, mark: Mark::LikelyPoint })
    }

    /// The input that they lie in.
    pub fn source(&self) -> &'a Source {
        self.source
    }

    /// The input, up to the end of these rows.
    #[inline(always)]
    pub(super) fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[..self.range.end]
    }

    /// Pieces that threads can read at once. A quote may hold a line break, so cuts fall only outside quotes.
    pub fn pieces(&self) -> Vec<Self> {
        let ranges = pieces::of_lines(self.bytes(), self.range.clone());
        let is_open =
            |range: &Range<usize>| memchr::memchr_iter(b'"', &self.text.as_bytes()[range.clone()]).count() % 2 == 1;
        if crate::parallel::map(&ranges, is_open).contains(&true) {
            return vec![self.clone()];
        }
        ranges.into_iter().map(|range| Self { range, ..self.clone() }).collect()
    }

    /// At least the number of rows.
    pub fn most(&self) -> usize {
        let bytes = &self.text.as_bytes()[self.range.clone()];
        memchr::memchr_iter(b'\n', bytes).count() + usize::from(!bytes.ends_with(b"\n"))
    }

    /// Visits each row.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(&Row<'a>) -> Result<()>) -> Result<()> {
        let mut row = self.before_first();
        while row.advance()? {
            visit(&row)?;
        }
        Ok(())
    }

    /// A row to call [`Row::advance`] on.
    pub fn before_first(&self) -> Row<'a> {
        Row { rows: self.clone(), range: self.range.start..self.range.start, cells: Vec::new() }
    }
}

impl<'a> Row<'a> {
    /// Becomes the next row, if there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        let (bytes, separator) = (self.rows.bytes(), self.rows.separator);
        let mut at = self.range.end;
        self.cells.clear();
        while self.cells.is_empty() && at < bytes.len() {
            self.range.start = at;
            loop {
                if self.cells.len() == MAX_CELLS {
                    return Err(self.error(format_args!("this row is past the limit of {MAX_CELLS} cells")));
                }
                let (whole, length) = leading_digits(&bytes[at..]);
                let next = bytes.get(at + length).copied().unwrap_or(0);
                let (whole, length, next) = match next == separator || next == b'\n' {
                    true => (whole, length, next),
                    false => plain_cell(&bytes[at..], separator, whole, length),
                };
                if length > 0 && (next == separator || next == b'\n') {
                    self.cells.push(Cell { range: at..at + length, whole });
                    at += length + 1;
                    if next == b'\n' {
                        break;
                    }
                } else if self.take_any_cell(&mut at)? {
                    while self.cells.pop_if(|cell| matches!(&bytes[cell.range.clone()], b"" | b"\"\"")).is_some() {}
                    break;
                }
            }
        }
        self.range.end = at;
        Ok(!self.cells.is_empty())
    }

    /// Takes the cell or comment at `at`, and tells whether the row ends there.
    fn take_any_cell(&mut self, at: &mut usize) -> Result<bool> {
        let (bytes, separator) = (self.rows.bytes(), self.rows.separator);
        let find = |from: usize, is_wanted: &dyn Fn(u8) -> bool| {
            bytes[from..].iter().position(|&byte| is_wanted(byte)).map_or(bytes.len(), |found| from + found)
        };
        let is_blank = |byte: u8| matches!(byte, b' ' | b'\r') || byte == b'\t' && separator != b'\t';
        let start = find(*at, &|byte| !is_blank(byte));
        let end = match bytes.get(start) {
            Some(b'#' | b'%') if self.cells.is_empty() && !is_spreadsheet_error(&bytes[start..]) => {
                *at = bytes.len().min(find(start, &|byte| byte == b'\n') + 1);
                return Ok(true);
            }
            Some(b'"') => closing_quote(bytes, start).ok_or_else(|| self.error("a quote is never closed"))?,
            _ => start,
        };
        let end = find(end, &|byte| byte == separator || byte == b'\n' || separator == BLANKS && is_blank(byte));
        let cell = bytes[start..end].trim_ascii_end();
        let (whole, length) = leading_digits(cell);
        let whole = if length > 0 && length == cell.len() { whole } else { NOT_WHOLE };
        self.cells.push(Cell { range: start..start + cell.len(), whole });
        *at = bytes.len().min(end + 1);
        Ok(bytes.get(end).is_none_or(|&byte| byte == b'\n'))
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Where the row starts in the source.
    pub fn offset(&self) -> usize {
        self.range.start
    }

    /// The rows after this one.
    pub fn following(&self) -> Rows<'a> {
        Rows { range: self.range.end..self.rows.range.end, ..self.rows.clone() }
    }

    /// A cell's value if it is just digits, which is the quickest thing to ask of it.
    #[inline(always)]
    pub fn digits(&self, column: usize) -> Option<u64> {
        self.cells.get(column).map(|cell| cell.whole).filter(|&whole| whole != NOT_WHOLE)
    }

    /// Refuses more than `width` cells.
    #[inline]
    pub fn check_width(&self, width: usize) -> Result<()> {
        if self.len() <= width {
            return Ok(());
        }
        Err(self.error(format!("this row has {} cells, but the table has {width} columns", self.len())))
    }

    /// A cell as it is written; empty past the row's end.
    #[inline(always)]
    pub(super) fn written(&self, column: usize) -> &'a str {
        self.cells.get(column).map_or("", |cell| &self.rows.text[cell.range.clone()])
    }

    /// The table's decimal mark.
    pub(super) fn mark(&self) -> Mark {
        self.rows.mark
    }

    /// An error on this row's line.
    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        self.rows.source.error_at(self.range.start, message)
    }
}

/// The value, length and next byte of a cell that has no blanks, quotes or comment marks, and starts with `digits`
/// digits of the value `whole`. Any other cell ends early, at a byte that is no separator.
#[inline(always)]
fn plain_cell(rest: &[u8], separator: u8, whole: u64, digits: usize) -> (u64, usize, u8) {
    let more = rest[digits..].iter().take_while(|&&byte| byte > b'%' && byte != separator).count();
    let next = rest.get(digits + more).copied().unwrap_or(0);
    (if more == 0 { whole } else { NOT_WHOLE }, digits + more, next)
}

/// Just past the quote that closes the one at `start`. Two quotes in a row stand for one.
fn closing_quote(bytes: &[u8], start: usize) -> Option<usize> {
    let mut end = start;
    while bytes.get(end) == Some(&b'"') {
        end += memchr::memchr(b'"', &bytes[end + 1..])? + 2;
    }
    Some(end)
}

/// Taken for a comment, such a cell would hide its whole row.
fn is_spreadsheet_error(rest: &[u8]) -> bool {
    ["#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"]
        .iter()
        .any(|name| rest.starts_with(name.as_bytes()))
}
