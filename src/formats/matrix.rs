//! Square tables of amounts, bare or with labels.

use itertools::Itertools;

use super::Source;
use super::numbers::{self, quoted};
use super::table::{Row, Table};
use crate::{Error, Result, parallel};

/// The most columns of a dense matrix.
const MAX_WIDTH: usize = 1 << 15;

/// A square matrix of finite numbers that are not negative.
pub(crate) struct Matrix {
    pub size: usize,
    /// Row by row.
    pub values: Vec<f64>,
    /// The labels of its rows, unless they are missing or count from 0.
    pub names: Option<Vec<String>>,
}

impl Matrix {
    /// Reads rows of numbers. A line with the size may come first; rows, columns or both may have labels.
    pub fn read(source: &Source) -> Result<Self> {
        Self::from_table(source, &Table::expecting(source, Self::is_header)?)
    }

    /// Whether a row is a corner and then labels, even though these are numbers.
    pub fn is_header(cells: &[String]) -> bool {
        let numbered = cells.len() > 2 && (counts_from(0, &cells[1..]) || counts_from(1, &cells[1..]));
        cells[0].is_empty() || numbered && numbers::parse(cells[0].as_bytes()).is_none()
    }

    pub fn from_table(source: &Source, table: &Table) -> Result<Self> {
        let width = table.width();
        if width > MAX_WIDTH {
            return Err(source.error(format!("{width} columns are past the limit of {MAX_WIDTH} for a dense matrix")));
        }
        let mut top = table.rows().before_first();
        let is_size = top.advance()? && top.len() == 1 && width > 1 && top.whole(0).is_ok_and(|size| size == width);
        let pieces = parallel::map(table.rows().pieces(), |rows| {
            let mut piece = Piece::default();
            rows.for_each(|row| if is_size && row.offset() == top.offset() { Ok(()) } else { piece.push(row, width) })?;
            Ok(piece)
        });
        let pieces: Vec<Piece> = pieces.into_iter().try_collect::<_, _, Error>()?;
        let (labels, offsets): (Vec<_>, Vec<_>) = pieces.iter().flat_map(|piece| piece.labels.iter().cloned()).unzip();
        let rows = pieces.iter().flat_map(|piece| piece.values.chunks(width));
        let (size, header) = (labels.len(), table.header());
        let names = |labels: Vec<String>| (!counts_from(0, &labels)).then_some(labels);

        if size + 1 == width && (header.is_some() || top.as_number(0).is_none()) {
            let columns = header.map_or(&labels[..], |header| &header[1..]);
            if let Some(row) = (0..size).find(|&row| columns[row].to_lowercase() != labels[row].to_lowercase()) {
                let (label, column) = (quoted(&labels[row]), quoted(&columns[row]));
                return Err(source.error_at(offsets[row], format!("this row is {label}, but its column is {column}")));
            }
            if let Some(twice) = labels.iter().duplicates().next() {
                return Err(source.error(format!("two rows are named {}", quoted(twice))));
            }
            return Ok(Self { size, values: rows.map(|row| &row[1..]).collect_vec().concat(), names: names(labels) });
        }

        let numbering_rows = usize::from(size == width + 1 && counts_from(0, &top.texts()) && !is_size);
        if size != width + numbering_rows {
            return Err(source.error(format!("a matrix must be square, but this has {size} rows of {width} columns")));
        }
        let values = rows.skip(numbering_rows).collect_vec().concat();
        match pieces.into_iter().find_map(|piece| piece.label_fault) {
            Some(fault) => Err(fault),
            None => Ok(Self { size: width, values, names: header.and_then(|header| names(header.to_vec())) }),
        }
    }
}

/// Rows whose first cells may turn out to be labels or values.
#[derive(Default)]
struct Piece {
    /// Each row's first cell, and where the row starts.
    labels: Vec<(String, usize)>,
    values: Vec<f64>,
    /// Why the first cells cannot be values.
    label_fault: Option<Error>,
}

impl Piece {
    fn push(&mut self, row: &Row, width: usize) -> Result<()> {
        row.check_width(width)?;
        self.labels.push((row.text(0).into_owned(), row.offset()));
        let first = if self.label_fault.is_some() { Ok(0.0) } else { row.amount(0) };
        self.values.push(first.map_err(|fault| self.label_fault = Some(fault)).unwrap_or(0.0));
        (1..width).try_for_each(|column| row.amount(column).map(|amount| self.values.push(amount)))
    }
}

fn counts_from(first: usize, labels: &[String]) -> bool {
    labels.iter().zip(first..).all(|(label, number)| label.parse() == Ok(number))
}
