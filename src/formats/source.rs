//! The bytes of an input, and errors that point into it.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result, parallel};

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
        let mut bytes =
            if path == "-" { read_all(std::io::stdin(), Vec::new()) } else { read_file(path) }.map_err(fail)?;
        if bytes.starts_with(&[0x1f, 0x8b]) {
            bytes = unpack(&bytes).map_err(fail)?;
        }
        Ok(Self::new(name, bytes))
    }

    /// An input that is already in memory. Errors call it `name`.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let mut bytes = bytes.into();
        end_lines_with_line_feeds(&mut bytes);
        Self { name: name.into(), bytes }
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
        str::from_utf8(self.bytes())
            .map_err(|error| self.error_at(error.valid_up_to(), "this is not UTF-8 text; save the file as UTF-8"))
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

    /// Makes a complaint that names no file one about this input.
    pub(super) fn blame(&self, error: Error) -> Error {
        if let Error::Invalid(message) = error { self.error(message) } else { error }
    }
}

/// Spreadsheets on a Mac can still end lines with a carriage return alone.
fn end_lines_with_line_feeds(bytes: &mut [u8]) {
    let mut at = 0;
    while let Some(found) = memchr::memchr(b'\r', &bytes[at..]) {
        let start = at + found;
        at = start + bytes[start..].iter().take_while(|&&byte| byte == b'\r').count();
        if bytes.get(at) != Some(&b'\n') {
            bytes[start..at].fill(b'\n');
        }
    }
}

/// A large file is copied by all threads at once.
fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    const BLOCK_BYTES: usize = 1 << 21;
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    check_limit(size)?;
    if size <= BLOCK_BYTES as u64 {
        return read_all(file, Vec::with_capacity(size as usize + 1));
    }
    let mut bytes = vec![0; size as usize];
    let blocks = bytes.chunks_mut(BLOCK_BYTES).zip((0..).step_by(BLOCK_BYTES));
    let outcomes = parallel::map(blocks, |(block, offset)| file.read_exact_at(block, offset));
    outcomes.into_iter().collect::<std::io::Result<()>>().map(|()| bytes)
}

/// If its start shows that the whole may be past the limit, the rest is measured before it takes any memory.
fn unpack(packed: &[u8]) -> std::io::Result<Vec<u8>> {
    const START_BYTES: u64 = 32 << 20;
    let (mut decoder, mut bytes) = (MultiGzDecoder::new(packed), Vec::new());
    (&mut decoder).take(START_BYTES).read_to_end(&mut bytes)?;
    let used = packed.len() - decoder.get_ref().len();
    if bytes.len() as f64 / used as f64 * packed.len() as f64 > 0.9 * MAX_BYTES as f64 {
        let mut whole = std::io::BufReader::with_capacity(1 << 20, MultiGzDecoder::new(packed).take(MAX_BYTES + 1));
        check_limit(std::io::copy(&mut whole, &mut std::io::sink())?)?;
    }
    read_all(decoder, bytes)
}

/// Appends to `bytes`.
fn read_all(reader: impl Read, mut bytes: Vec<u8>) -> std::io::Result<Vec<u8>> {
    reader.take(MAX_BYTES + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
    check_limit(bytes.len() as u64).map(|()| bytes)
}

fn check_limit(size: u64) -> std::io::Result<()> {
    if size > MAX_BYTES {
        return Err(std::io::Error::other(format!("the content is past the limit of {} GiB", MAX_BYTES >> 30)));
    }
    Ok(())
}
