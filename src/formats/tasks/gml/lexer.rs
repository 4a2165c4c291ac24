//! The keys, values and lists of GML.

use std::fmt::Display;
use std::ops::Range;

use crate::formats::Source;
use crate::formats::numbers::quoted;
use crate::{Error, Result};

/// A key, its value without quotes, and where that starts.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub key: &'a str,
    pub value: &'a str,
    pub offset: usize,
}

pub(super) enum Item<'a> {
    Field(Field<'a>),
    /// The start of a list, by its key.
    List(&'a str),
    /// The end of a list.
    Close,
    /// The end of the text.
    End,
}

pub(super) struct Lexer<'a> {
    source: &'a Source,
    text: &'a str,
    /// An offset into the source.
    pub at: usize,
}

impl<'a> Lexer<'a> {
    /// For a range of `text`, which is all of `source`.
    pub fn new(source: &'a Source, text: &'a str, range: Range<usize>) -> Self {
        Self { source, text: &text[..range.end], at: range.start }
    }

    /// Reads to the end of the list just opened, and keeps its own fields. Lists within it are only counted, so that
    /// nesting has no limit.
    #[inline]
    pub fn fields(&mut self, fields: &mut Vec<Field<'a>>) -> Result<()> {
        fields.clear();
        let mut depth = 0usize;
        loop {
            match self.item()? {
                Item::Field(field) if depth == 0 => fields.push(field),
                Item::Field(_) => {}
                Item::List(_) => depth += 1,
                Item::Close if depth == 0 => return Ok(()),
                Item::Close => depth -= 1,
                Item::End => return Err(self.unclosed()),
            }
        }
    }

    #[inline(always)]
    pub fn item(&mut self) -> Result<Item<'a>> {
        let key = match self.token() {
            "" => return Ok(Item::End),
            "]" => return Ok(Item::Close),
            key if key.starts_with(|c: char| c.is_alphabetic() || c == '_') => key,
            other => return Err(self.error(format_args!("expected a key, but found {}", quoted(other)))),
        };
        match self.token() {
            "" | "]" => Err(self.error(format_args!("{} has no value", quoted(key)))),
            "[" => Ok(Item::List(key)),
            "\"" => Err(self.error("a quote is never closed")),
            value => Ok(Item::Field(Field { key, value: unquoted(value), offset: self.at - value.len() })),
        }
    }

    /// The value that comes next.
    #[inline]
    pub fn value(&mut self) -> &'a str {
        unquoted(self.token())
    }

    /// A bracket, a string with its quotes, a quote that is never closed, or a word; empty at the end.
    #[inline(always)]
    fn token(&mut self) -> &'a str {
        let (bytes, mut start) = (self.text.as_bytes(), self.at);
        let length = loop {
            match &bytes[start..] {
                [0..=b' ', ..] => start += 1,
                [b'#', rest @ ..] => start += 1 + memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'[' | b']', ..] => break 1,
                [b'"', inside @ ..] => break memchr::memchr(b'"', inside).map_or(1, |length| length + 2),
                word => break word.iter().take_while(|&&byte| IS_IN_WORD[usize::from(byte)]).count(),
            }
        };
        self.at = start + length;
        &self.text[start..self.at]
    }

    pub fn unclosed(&self) -> Error {
        self.error("the file ends before a `]`")
    }

    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        self.source.error_at(self.at, message)
    }
}

const IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = !matches!(byte as u8, 0..=b' ' | b'[' | b']' | b'"');
        byte += 1;
    }
    table
};

#[inline(always)]
fn unquoted(token: &str) -> &str {
    token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(token)
}
