//! Splits rows into cells. Whole numbers are parsed in the same pass, which a general CSV reader cannot do.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use super::header::is_among;
use super::notation::{Mark, is_number};
use crate::formats::numbers::{self, leading_digits, quoted};
use crate::formats::{Source, pieces};
use crate::graph::check_amount;
use crate::{Error, Result};

/// Stands for any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';
/// What a row or column that sums up the others is called.
pub(crate) const TOTAL: &[&str] = &["total", "totals", "grandtotal", "subtotal", "sum", "all", "mean", "average"];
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
    /// All of `source` from `start` on, as cells between blanks.
    pub fn between_blanks(source: &'a Source, start: usize) -> Result<Self> {
        let text = source.text()?;
        Ok(Self { source, text, range: start..text.len(), separator: BLANKS, mark: Mark::LikelyPoint })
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

    /// A cell without its quotes; empty past the row's end.
    #[inline]
    pub fn text(&self, column: usize) -> Cow<'a, str> {
        let cell = self.cells.get(column).map_or("", |cell| &self.rows.text[cell.range.clone()]);
        if let [b'0'..=b'z', .., b'0'..=b'z'] = cell.as_bytes() {
            return cell.into();
        }
        match cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')) {
            Some(inside) if inside.contains('"') => inside.trim().replace("\"\"", "\"").into(),
            Some(inside) => inside.trim().into(),
            // Joining files leaves their byte-order marks behind.
            None => cell.trim_start_matches('\u{feff}').trim().into(),
        }
    }

    /// Whether a cell starts with the mark of a comment, with no quotes to protect it.
    pub fn is_like_comment(&self, column: usize) -> bool {
        self.cells.get(column).is_some_and(|cell| self.rows.text[cell.range.clone()].starts_with(['#', '%']))
    }

    /// Whether this is a word such as `Total`, and then only numbers.
    pub fn is_total(&self) -> bool {
        let mut cells = (0..self.len()).map(|column| self.text(column)).filter(|cell| !cell.is_empty()).peekable();
        cells.next().is_some_and(|label| is_among(&label, TOTAL))
            && cells.peek().is_some()
            && cells.all(|cell| is_number(&cell))
    }

    /// Every cell, as [`Self::text`] gives it.
    pub fn texts(&self) -> Vec<String> {
        (0..self.len()).map(|column| self.text(column).into_owned()).collect()
    }

    /// A cell's value, which may be negative, infinite or NaN.
    #[inline]
    pub fn number(&self, column: usize) -> Result<f64> {
        if let Some(whole) = self.digits(column) {
            return Ok(whole as i64 as f64);
        }
        self.any_number(column).map_err(|problem| self.error(format!("column {}: {problem}", column + 1)))
    }

    /// A cell's value, if it is a number.
    pub fn as_number(&self, column: usize) -> Option<f64> {
        self.any_number(column).ok()
    }

    /// A cell's value, if it is a count or an index.
    pub fn as_whole(&self, column: usize) -> Option<usize> {
        self.digits(column).map(|whole| whole as usize).or_else(|| numbers::whole(self.as_number(column)?))
    }

    fn any_number(&self, column: usize) -> Result<f64, String> {
        self.rows.mark.number(&self.text(column))
    }

    /// A cell as traffic, a load or a distance: finite and not negative.
    #[inline(always)]
    pub fn amount(&self, column: usize) -> Result<f64> {
        self.digits(column).map_or_else(|| self.any_amount(column), |whole| Ok(whole as i64 as f64))
    }

    fn any_amount(&self, column: usize) -> Result<f64> {
        let amount = self.number(column)?;
        check_amount(amount, || format!("column {}", column + 1)).map_err(|error| self.error(error))?;
        Ok(amount)
    }

    /// A cell as a count or an index.
    #[inline(always)]
    pub fn whole(&self, column: usize) -> Result<usize> {
        self.digits(column).map_or_else(|| self.any_whole(column), |whole| Ok(whole as usize))
    }

    fn any_whole(&self, column: usize) -> Result<usize> {
        numbers::whole(self.number(column)?).ok_or_else(|| {
            let cell = quoted(&*self.text(column));
            self.error(format!("column {}: {cell} is not a whole number from 0 up", column + 1))
        })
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
