//! Works out a table's separator, title and header from its first rows.

use std::ops::Range;

use itertools::Itertools;

use super::notation::{Mark, is_number};
use super::rows::BLANKS;
use super::{Rows, Table};
use crate::Result;
use crate::formats::Source;
use crate::formats::numbers::quoted;

/// Among equally good ones, the first is taken: decimal commas lie between semicolons, and blanks inside names.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', BLANKS];
const SAMPLE_ROWS: usize = 32;
/// Wide tables are sampled up to this many cells, but always for a few rows.
const SAMPLE_CELLS: usize = 4096;
const FEW_ROWS: usize = 8;

/// The first rows, split at one separator.
struct Sample {
    separator: u8,
    rows: Vec<(Range<usize>, Vec<String>)>,
    /// The commonest number of cells.
    width: usize,
}

impl Sample {
    fn new(all: &Rows, separator: u8) -> Self {
        let mut rows = all.clone();
        rows.separator = separator;
        let (mut row, mut rows, mut cells) = (rows.before_first(), Vec::new(), 0);
        // A fault is reported when the rows are read.
        while rows.len() < if cells < SAMPLE_CELLS { SAMPLE_ROWS } else { FEW_ROWS } && row.advance().unwrap_or(false) {
            cells += row.len();
            rows.push((row.range.clone(), row.texts()));
        }
        let widths = || rows.iter().map(|(_, cells)| cells.len());
        let width = widths().max_by_key(|&width| widths().filter(|&other| other == width).count()).unwrap_or(0);
        Self { separator, rows, width }
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().flat_map(|(_, cells)| cells).map(String::as_str)
    }

    /// How many rows the separator splits. Blanks also lie inside names, so they count only where the rows agree.
    fn score(&self, source: &Source) -> usize {
        let holds_numbers = |cell: &str| {
            let mut parts = cell.split_ascii_whitespace();
            parts.clone().count() > 1 && parts.all(is_number) && !is_number(cell)
        };
        let splits = |cells: &[String]| match self.separator {
            BLANKS => cells.len() == self.width && self.width > 1,
            _ => cells.len() > 1 && self.width > 1 && !holds_numbers(&cells[0]),
        };
        let ends_row =
            |range: &Range<usize>| source.bytes()[range.clone()].trim_ascii_end().ends_with(&[self.separator]);
        self.rows.iter().filter(|(range, cells)| splits(cells) || ends_row(range)).count()
    }

    /// The columns in which most rows hold a number, the first row aside.
    fn number_columns(&self) -> Vec<usize> {
        let full = self.rows.iter().map(|(_, cells)| cells).filter(|cells| cells.len() == self.width).collect_vec();
        let lower = &full[full.len() / 2..];
        let is_numeric =
            |&column: &usize| 2 * lower.iter().filter(|cells| is_number(&cells[column])).count() >= lower.len();
        (0..self.width).filter(is_numeric).collect()
    }
}

pub(super) fn detect<'a>(source: &'a Source, is_header: impl Fn(&[String]) -> bool) -> Result<Table<'a>> {
    let mut rows = Rows::between_blanks(source, 0)?;
    let samples = SEPARATORS.into_iter().rev().map(|separator| Sample::new(&rows, separator));
    // Of equals, `max_by_key` keeps the last. A single column is split by nothing.
    let sample = samples.max_by_key(|sample| match sample.score(source) {
        0 => (0, sample.separator == b'\t'),
        score => (score, false),
    });
    let Some(sample) = sample.filter(|sample| !sample.rows.is_empty()) else {
        rows.for_each(|_| Ok(()))?;
        return Err(source.error("there are no rows"));
    };
    rows.separator = sample.separator;

    let number_columns = sample.number_columns();
    let is_data = |cells: &[String]| {
        let holds_number = |&column: &usize| cells.get(column).is_some_and(|cell| is_number(cell));
        is_number(&cells[0])
            || cells.len() >= sample.width && (number_columns.is_empty() || number_columns.iter().any(holds_number))
    };
    let first_data = sample.rows.iter().position(|(_, cells)| is_data(cells)).unwrap_or(sample.rows.len());
    // Split at blanks, a title such as "Traffic from A to B" would pass for a header.
    let is_known = |cells: &[String]| (sample.separator != BLANKS || cells.len() == sample.width) && is_header(cells);
    let known = sample.rows.iter().take(first_data + 1).position(|(_, cells)| is_known(cells));
    let above_data = first_data.checked_sub(1).filter(|&row| sample.rows[row].1.len() >= sample.width);
    let header_row = known.or(above_data);
    let body = header_row.map_or(first_data, |row| row + 1);

    if header_row.is_none() {
        for (_, cells) in &sample.rows[..body] {
            tracing::warn!("{}: {} is taken for a title", source.name(), quoted(cells.join(" ")));
        }
    }
    let mut header = header_row.map(|row| sample.rows[row].1.clone());
    if header.is_none() {
        header = commented_header(source, &rows, sample.rows[0].0.start)
            .filter(|cells| cells.len() == sample.width && is_header(cells));
    }
    rows.range.start = body.checked_sub(1).map_or(0, |row| sample.rows[row].0.end);
    rows.mark =
        Mark::of(sample.cells().skip(sample.rows[..body].iter().map(|(_, cells)| cells.len()).sum()), sample.separator);
    Ok(Table { width: header.as_ref().map_or(sample.width, Vec::len), header, rows })
}

/// The cells of the comment just above `end`, where NumPy and SNAP put the header.
fn commented_header(source: &Source, rows: &Rows, end: usize) -> Option<Vec<String>> {
    let above = source.bytes()[..end].trim_ascii_end();
    let line = memchr::memrchr(b'\n', above).map_or(0, |found| found + 1);
    let mut comment = rows.clone();
    comment.range = line + above[line..].iter().position(|byte| !b"#% ".contains(byte))?..above.len();
    let mut row = comment.before_first();
    row.advance().ok()?.then(|| row.texts())
}
