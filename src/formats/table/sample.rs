//! The first rows of a table, and the separator that splits them best.

use std::ops::Range;

use itertools::Itertools;

use super::Rows;
use super::notation::is_number;
use super::rows::{BLANKS, MAX_CELLS};
use crate::Result;

/// Among equally good ones, the first is taken: decimal commas lie between semicolons, and blanks inside names.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', BLANKS];
const MOST_ROWS: usize = 32;
/// Wide tables are sampled up to this many bytes, but always for a few rows.
const MOST_BYTES: usize = 1 << 14;
const FEW_ROWS: usize = 8;

/// The first rows, split at one separator.
pub(super) struct Sample {
    pub separator: u8,
    /// Where each row lies, and its cells.
    pub rows: Vec<(Range<usize>, Vec<String>)>,
    /// The commonest number of cells.
    pub width: usize,
}

impl Sample {
    /// `None` if there are no rows.
    pub fn best(all: &Rows, is_header: impl Fn(&[String]) -> bool) -> Result<Option<Self>> {
        let rank = |sample: &Self| {
            let is_wide = |cells: &[String]| cells.len() == sample.width && sample.width > 1;
            let has_header = sample.rows.iter().any(|(_, cells)| is_wide(cells) && is_header(cells));
            match sample.score(all.bytes(), has_header) {
                // A single column is split by nothing.
                0 => (0, sample.separator == b'\t'),
                score => (score, has_header),
            }
        };
        // Of equals, `max_by_key` keeps the last.
        let samples = SEPARATORS.into_iter().rev().map(|separator| Self::new(all, separator));
        samples.process_results(|samples| samples.max_by_key(rank).filter(|sample| !sample.rows.is_empty()))
    }

    fn new(all: &Rows, separator: u8) -> Result<Self> {
        let mut rows = all.clone();
        rows.separator = separator;
        let (mut row, mut rows) = (rows.before_first(), Vec::new());
        while rows.len() < if row.offset() < MOST_BYTES { MOST_ROWS } else { FEW_ROWS } {
            match row.advance() {
                Ok(true) => rows.push((row.range.clone(), row.texts())),
                Err(too_long) if row.len() == MAX_CELLS => return Err(too_long),
                // Another fault may be this separator's alone. If not, it is reported when the rows are read.
                Ok(false) | Err(_) => break,
            }
        }
        let widths = || rows.iter().map(|(_, cells)| cells.len());
        let width = widths().max_by_key(|&width| widths().filter(|&other| other == width).count()).unwrap_or(0);
        Ok(Self { separator, rows, width })
    }

    /// How many rows of the lower half, where no title is, the separator splits.
    ///
    /// Blanks also lie inside names, so they count only where the rows agree.
    fn score(&self, bytes: &[u8], has_header: bool) -> usize {
        // As in `0 1 2,5`, whose comma is a decimal one.
        let holds_numbers = |cell: &str| {
            let mut parts = cell.split_ascii_whitespace();
            parts.clone().nth(1).is_some() && parts.all(is_number) && !is_number(cell)
        };
        let splits = |cells: &[String]| match self.separator {
            BLANKS => cells.len() == self.width && self.width > 1,
            _ => cells.len() > 1 && self.width > 1 && (has_header || !holds_numbers(&cells[0])),
        };
        let ends_row = |range: &Range<usize>| bytes[range.clone()].trim_ascii_end().ends_with(&[self.separator]);
        self.rows[self.rows.len() / 2..].iter().filter(|(range, cells)| splits(cells) || ends_row(range)).count()
    }

    /// The columns in which most rows of the lower half hold a number.
    pub fn number_columns(&self) -> Vec<usize> {
        let full = self.rows.iter().map(|(_, cells)| cells).filter(|cells| cells.len() == self.width).collect_vec();
        let lower = &full[full.len() / 2..];
        let is_numeric =
            |&column: &usize| 2 * lower.iter().filter(|cells| is_number(&cells[column])).count() >= lower.len();
        (0..self.width).filter(is_numeric).collect()
    }

    /// Whether a row has a numbered name, such as `node1`, of a kind that another row has in the same column.
    pub fn is_named_like_others(&self, cells: &[String]) -> bool {
        fn stem(cell: &str) -> Option<&str> {
            Some(cell.trim_end_matches(|c: char| c.is_ascii_digit())).filter(|it| (1..cell.len()).contains(&it.len()))
        }
        let others = self.rows.iter().map(|(_, other)| other).filter(|other| *other != cells);
        others.flat_map(|other| cells.iter().zip(other)).any(|(a, b)| stem(a).is_some() && stem(a) == stem(b))
    }
}
