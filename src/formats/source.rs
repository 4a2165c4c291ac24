//! The bytes of an input, and errors that point into it.

use std::fmt::Display;
use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::{Error, Result};

/// The most bytes in one input, after decompression.
const MAX_BYTES: u64 = 4 << 30;

/// An input, read whole.
#[derive(Debug, Clone)]
pub struct Source {
    name: String,
    bytes: Vec<u8>,
}

impl Source {
    /// Reads a file, or standard input for `-`, and unpacks it if it is gzipped.
    pub fn read(path: &Path) -> Result<Self> {
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        let fail = |error| Error::io(&name, error);
        let mut bytes = if path == "-" { read_all(std::io::stdin()) } else { std::fs::read(path) }.map_err(fail)?;
        if bytes.starts_with(&[0x1f, 0x8b]) {
            bytes = read_all(MultiGzDecoder::new(&bytes[..])).map_err(fail)?;
        }
        Ok(Self::new(name, bytes))
    }

    /// An input that is already in memory. Errors call it `name`.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content, without a byte-order mark.
    pub fn bytes(&self) -> &[u8] {
        self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes)
    }

    /// The content as UTF-8 text.
    pub fn text(&self) -> Result<&str> {
        str::from_utf8(self.bytes()).map_err(|error| self.error_at(error.valid_up_to(), "this is not UTF-8 text"))
    }

    /// An error about the whole input.
    pub fn error(&self, message: impl Display) -> Error {
        Error::Parse { file: self.name.clone(), line: None, message: message.to_string() }
    }

    /// An error on a line, counted from 1.
    pub fn error_on(&self, line: usize, message: impl Display) -> Error {
        Error::Parse { file: self.name.clone(), line: Some(line), message: message.to_string() }
    }

    /// An error on the line that holds this offset into [`Self::bytes`].
    pub fn error_at(&self, offset: usize, message: impl Display) -> Error {
        let before = &self.bytes()[..offset.min(self.bytes().len())];
        self.error_on(memchr::memchr_iter(b'\n', before).count() + 1, message)
    }

    /// The content as TOML.
    pub(crate) fn toml<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text()?).map_err(|error| match error.span() {
            Some(span) => self.error_at(span.start, error.message()),
            None => self.error(error.message()),
        })
    }
}

fn read_all(reader: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(std::io::Error::other(format!("the content is past the limit of {} GiB", MAX_BYTES >> 30)));
    }
    Ok(bytes)
}
