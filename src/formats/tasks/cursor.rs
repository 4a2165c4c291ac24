//! Reads the numbers between blanks that METIS and Scotch files are made of.

use crate::Result;
use crate::formats::Source;
use crate::formats::numbers::{self, leading_digits, quoted};
use crate::graph::check_amount;

/// A place in a source. Every byte up to the space counts as a blank.
pub(super) struct Cursor<'a> {
    source: &'a Source,
    bytes: &'a [u8],
    /// An offset into the source.
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a Source, at: usize) -> Self {
        Self { source, bytes: source.bytes(), at }
    }

    /// The byte here; past the end, a line break.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(b'\n')
    }

    /// Moves past blanks, and tells whether the line has more.
    #[inline(always)]
    pub fn line_goes_on(&mut self) -> bool {
        loop {
            match self.peek() {
                b'!'.. => return true,
                b'\n' => return false,
                _ => self.at += 1,
            }
        }
    }

    /// Moves past blanks and line breaks, and tells whether the file has more.
    #[inline(always)]
    pub fn file_goes_on(&mut self) -> bool {
        while self.at < self.bytes.len() && self.peek() <= b' ' {
            self.at += 1;
        }
        self.at < self.bytes.len()
    }

    /// Moves to the start of the next line.
    pub fn skip_line(&mut self) {
        let rest = self.bytes.get(self.at..).unwrap_or_default();
        self.at += memchr::memchr(b'\n', rest).unwrap_or(rest.len()) + 1;
    }

    /// The line's next word; empty at its end.
    pub fn word(&mut self) -> &'a [u8] {
        self.line_goes_on();
        let rest = self.bytes.get(self.at..).unwrap_or_default();
        let word = &rest[..rest.iter().take_while(|&&byte| byte > b' ').count()];
        self.at += word.len();
        word
    }

    /// Takes the digits that come next, if they are a whole word, and one space after them.
    #[inline(always)]
    fn digits(&mut self) -> Option<u64> {
        let rest = self.bytes.get(self.at..)?;
        let (number, length) = leading_digits(rest);
        let next = rest.get(length).copied().unwrap_or(b'\n');
        if length == 0 || next > b' ' {
            return None;
        }
        self.at += length;
        if next == b' ' {
            self.at += 1;
        }
        Some(number)
    }

    /// The line's next number, as a count or an index.
    #[inline(always)]
    pub fn whole(&mut self, what: &'static str) -> Result<usize> {
        if let Some(number) = self.digits() {
            return Ok(number as usize);
        }
        let (whole, end) = any_whole(self.source, self.at, what)?;
        self.at = end;
        Ok(whole)
    }

    /// The line's next number, as traffic or a load.
    #[inline(always)]
    pub fn amount(&mut self, what: &'static str) -> Result<f64> {
        // Weights often have one digit. The processor guesses this branch, and need not wait to find the next word.
        if let Some(&[digit @ b'0'..=b'9', next @ (b' ' | b'\n')]) = self.bytes.get(self.at..self.at + 2) {
            self.at += 1;
            if next == b' ' {
                self.at += 1;
            }
            return Ok(f64::from(digit - b'0'));
        }
        if let Some(number) = self.digits() {
            return Ok(number as i64 as f64);
        }
        let (amount, end) = any_amount(self.source, self.at, what)?;
        self.at = end;
        Ok(amount)
    }
}

/// The number at `at` in any notation, and where it ends. Kept apart, so that a cursor can stay in registers.
#[cold]
fn any_amount(source: &Source, at: usize, what: &str) -> Result<(f64, usize)> {
    let mut cursor = Cursor::new(source, at);
    let word = cursor.word();
    if word.is_empty() {
        return Err(source.error_at(at, format!("{what} is missing")));
    }
    let Some(number) = numbers::parse(word) else {
        source.text()?;
        return Err(source.error_at(at, format!("{what} is {}, which is not a number", quoted(word))));
    };
    check_amount(number, || what.into()).map_err(|error| source.error_at(at, error))?;
    Ok((number, cursor.at))
}

#[cold]
fn any_whole(source: &Source, at: usize, what: &str) -> Result<(usize, usize)> {
    let (number, end) = any_amount(source, at, what)?;
    let fault = || source.error_at(at, format!("{what} is {number:?}, but must be a whole number below 2^63"));
    Ok((numbers::whole(number).ok_or_else(fault)?, end))
}
