//! Square tables of amounts, bare or with labels.

use itertools::Itertools;

use super::numbers::{self, quoted};
use super::table::header::{TOTAL, counts_from, is_among};
use super::table::{Row, Table};
use super::{Source, pieces};
use crate::Result;
use crate::graph::check_amount;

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
        let (width, header) = (table.width(), table.header());
        if width > MAX_WIDTH {
            return Err(source.error(format!("{width} columns are past the limit of {MAX_WIDTH} for a dense matrix")));
        }
        let mut top = table.rows().before_first();
        let has_size_line = top.advance()? && top.len() == 1 && width > 1 && top.as_whole(0) == Some(width);
        let body = if has_size_line { top.following() } else { table.rows().clone() };
        let pieces = pieces::parse(body.pieces(), |rows| {
            let mut piece = Piece::default();
            rows.for_each(|row| piece.push(row, width)).map(|()| piece)
        })?;
        let labels = pieces.iter().flat_map(|piece| &piece.labels).collect_vec();
        let rows = pieces.iter().flat_map(|piece| piece.values.chunks(width)).collect_vec();
        let has_corner = header.is_some_and(|header| rows.len() + 1 == width || header[0].is_empty());
        if has_corner || rows.iter().all(|row| row[0].is_nan()) || ends_in_totals(&labels, &rows) {
            return Self::labelled(source, header, &labels, &rows);
        }

        let is_numbering = |first| !has_size_line && counts_from(first, &top.texts());
        let numbering_rows = usize::from(rows.len() == width + 1 && (is_numbering(0) || is_numbering(1)));
        if rows.iter().any(|row| check_amount(row[0], String::new).is_err()) {
            body.for_each(|row| row.amount(0).map(drop))?;
        }
        check_square(source, rows.len() - numbering_rows, width)?;
        Ok(Self { size: width, values: rows[numbering_rows..].concat(), names: header.and_then(|it| names(it.into())) })
    }

    /// From rows that start with their labels. A spreadsheet's totals, in a last row or column, are left out.
    fn labelled(source: &Source, header: Option<&[String]>, labels: &[&Label], rows: &[&[f64]]) -> Result<Self> {
        let width = rows.first().map_or(1, |row| row.len());
        let size = rows.len() - usize::from(ends_in_totals(labels, rows));
        let ends_in_total = header.and_then(<[_]>::last).is_some_and(|last| is_among(last, TOTAL));
        check_square(source, size, width - 1 - usize::from(ends_in_total && width == size + 2))?;
        let labels = &labels[..size];
        if let Some((label, offset)) = labels.iter().duplicates_by(|(label, _)| label).next() {
            return Err(source.error_at(*offset, format!("an earlier row is named {} too", quoted(label))));
        }
        let columns = header.map_or(Ok((1..=size).collect()), |header| columns_of(source, labels, header))?;
        let mut values = Vec::with_capacity(size * size);
        rows[..size].iter().for_each(|row| values.extend(columns.iter().map(|&column| row[column])));
        Ok(Self { size, values, names: names(labels.iter().map(|(label, _)| label.clone()).collect()) })
    }
}

/// A row's first cell, and where the row starts.
type Label = (String, usize);

/// Rows whose first cells may turn out to be labels or values.
#[derive(Default)]
struct Piece {
    labels: Vec<Label>,
    /// NaN stands for a first cell that is no number.
    values: Vec<f64>,
}

impl Piece {
    fn push(&mut self, row: &Row, width: usize) -> Result<()> {
        row.check_width(width)?;
        self.labels.push((row.text(0).into_owned(), row.offset()));
        self.values.push(row.as_number(0).unwrap_or(f64::NAN));
        (1..width).try_for_each(|column| row.amount(column).map(|amount| self.values.push(amount)))
    }
}

/// The column of each row, in any order and letter case.
fn columns_of(source: &Source, labels: &[&Label], header: &[String]) -> Result<Vec<usize>> {
    let mut unused = (1..=labels.len()).rev().into_group_map_by(|&column| header[column].to_lowercase());
    let column = |(label, offset): &&Label| {
        let like = unused.entry(label.to_lowercase()).or_default();
        let place = like.iter().rposition(|&column| header[column] == *label).or(like.len().checked_sub(1));
        let missing = || source.error_at(*offset, format!("this row is {}, but no column is", quoted(label)));
        place.map(|place| like.remove(place)).ok_or_else(missing)
    };
    labels.iter().map(column).collect()
}

/// Whether the last row is called a total, and adds up the others. A task may be called `sum` too.
fn ends_in_totals(labels: &[&Label], rows: &[&[f64]]) -> bool {
    let Some(((last, above), (label, _))) = rows.split_last().zip(labels.last()) else { return false };
    let adds_up = |column: usize| numbers::is_close(above.iter().map(|row| row[column]).sum(), last[column]);
    is_among(label, TOTAL) && (1..last.len()).all(adds_up)
}

fn check_square(source: &Source, rows: usize, columns: usize) -> Result<()> {
    if rows == columns && rows > 0 {
        return Ok(());
    }
    Err(source.error(format!("a matrix must be square, but this has {rows} rows of {columns} columns")))
}

fn names(labels: Vec<String>) -> Option<Vec<String>> {
    (!counts_from(0, &labels)).then_some(labels)
}
