//! Slurm's `Key=value` records, as its configuration files and `scontrol show` write them.

use std::fmt::Display;

use crate::formats::Source;
use crate::formats::hostlist::Hostlist;
use crate::formats::numbers::quoted;
use crate::{Error, Result};

/// The keys that begin a record. `slurm.conf` has others, each on a line that begins at the margin.
const HEADS: [&str; 6] = ["NodeName", "SwitchName", "BlockName", "AggregatedBlock", "BlockSizes", "PartitionName"];
/// Text that an administrator wrote, which may look like more fields, up to the end of the line.
const FREE_TEXT: [&str; 3] = ["Reason", "Comment", "Extra"];

pub(crate) struct Record<'a> {
    source: &'a Source,
    line: usize,
    /// Never empty.
    fields: Vec<(&'a str, &'a str)>,
}

impl<'a> Record<'a> {
    /// A record goes on after a backslash, and on lines that do not begin with the key of another.
    pub fn all(source: &'a Source) -> Result<Vec<Self>> {
        let (text, mut records) = (source.text()?, Vec::<Self>::new());
        let mut is_continued = false;
        for (line, whole) in (1..).zip(text.lines()) {
            // `scontrol` writes no comments, but a kernel's version, in `OS=`, holds a `#`.
            let uncommented = whole.split_once('#').map(|parts| parts.0).filter(|before| !before.contains(" OS="));
            let (content, is_indented) = (uncommented.unwrap_or(whole).trim(), whole.starts_with([' ', '\t']));
            if content.is_empty() {
                continue;
            }
            let mut fields = fields(content.trim_end_matches('\\')).peekable();
            let first = fields.peek().map_or("", |&(key, word)| if key.is_empty() { word } else { key });
            let is_head = HEADS.iter().any(|head| head.eq_ignore_ascii_case(first));
            if content.get(..8).is_some_and(|word| word.eq_ignore_ascii_case("include ")) {
                return Err(source.error_on(line, "Include is not followed; use the output of `scontrol show` instead"));
            }
            match records.last_mut() {
                Some(record) if is_continued || (is_indented && !is_head) => record.fields.extend(fields),
                _ if content.contains('=') => records.push(Self { source, line, fields: fields.collect() }),
                // A title or a prompt can come before the first record.
                None if !is_head => {}
                _ => return Err(source.error_on(line, "this line has no Key=value")),
            }
            is_continued = content.ends_with('\\');
        }
        Ok(records)
    }

    /// A record for each line of `text`, which is that of `source`.
    pub fn of_each_line(source: &'a Source, text: &'a str) -> impl Iterator<Item = Self> {
        let records =
            (1..).zip(text.lines()).map(move |(line, text)| Self { source, line, fields: fields(text).collect() });
        records.filter(|record| !record.fields.is_empty())
    }

    /// Its first key.
    pub fn head(&self) -> &'a str {
        self.fields[0].0
    }

    pub fn is(&self, head: &str) -> bool {
        self.head().eq_ignore_ascii_case(head)
    }

    /// Its keys and values. A word without `=` has an empty key.
    pub fn fields(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.fields.iter().copied()
    }

    /// Refuses a second value for any of `keys`.
    pub fn check_once(&self, keys: &[&str]) -> Result<()> {
        let is_twice = |key: &&&str| self.fields().filter(|field| field.0.eq_ignore_ascii_case(key)).nth(1).is_some();
        keys.iter().find(is_twice).map_or(Ok(()), |key| Err(self.error(format!("{key} is given twice"))))
    }

    /// The first of its keys, and of its words without one, that is none of `known`.
    pub fn unknown_key(&self, known: &[&str]) -> Option<&'a str> {
        let unknown = self.fields.iter().find(|field| !known.iter().any(|known| known.eq_ignore_ascii_case(field.0)));
        unknown.map(|&(key, value)| if key.is_empty() { value } else { key })
    }

    /// The value of a key, unless it is empty or one of Slurm's words for nothing.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let field = self.fields.iter().find(|field| field.0.len() == key.len() && field.0.eq_ignore_ascii_case(key));
        field.map(|field| field.1).filter(|value| !["", "(null)", "N/A"].contains(value))
    }

    pub fn number<T: std::str::FromStr>(&self, key: &str) -> Result<Option<T>> {
        let fail = |value| self.error(format!("{key} is {value:?}, but must be a whole number"));
        self.get(key).map(|value| value.parse().map_err(|_| fail(value))).transpose()
    }

    /// A key's hostlist, which is empty if the key is missing.
    pub(super) fn hostlist(&self, key: &str) -> Result<Hostlist<'a>> {
        match self.get(key).unwrap_or_default() {
            list if list.contains('=') => {
                Err(self.error(format!("{key} is {}; put a blank before each key", quoted(list))))
            }
            list => Hostlist::parse(list).map_err(|error| self.error(error)),
        }
    }

    pub fn error(&self, message: impl Display) -> Error {
        self.source.error_on(self.line, message)
    }
}

/// A word without `=` is a value with no key: those of `OS=` and the like hold blanks.
fn fields(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        rest = Some(rest.trim_start()).filter(|rest| !rest.is_empty())?;
        let (key, after_key) = rest.split_at(rest.find([' ', '\t', '=']).unwrap_or(rest.len()));
        let Some(after) = after_key.trim_start().strip_prefix('=') else {
            rest = after_key;
            return Some(("", key));
        };
        // Blanks after `=` end an empty value, unless they stand before it too, or no key follows them.
        let next_word = after.split_ascii_whitespace().next().unwrap_or_default();
        let after = if after_key.starts_with('=') && next_word.contains('=') { after } else { after.trim_start() };
        let value;
        (value, rest) = match after.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None if FREE_TEXT.contains(&key) => (after, ""),
            None => after.split_once([' ', '\t']).unwrap_or((after, "")),
        };
        Some((key, value))
    })
}
