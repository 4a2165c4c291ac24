//! The cells of a row as text and as numbers.

use std::borrow::Cow;

use super::Row;
use super::header::{TOTAL, is_among};
use super::notation::is_number;
use crate::Result;
use crate::formats::numbers::{self, quoted};
use crate::graph::check_amount;

impl<'a> Row<'a> {
    /// A cell without its quotes; empty past the row's end.
    #[inline]
    pub fn text(&self, column: usize) -> Cow<'a, str> {
        let cell = self.written(column);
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
        self.written(column).starts_with(['#', '%'])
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
        self.mark().number(&self.text(column))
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
}
