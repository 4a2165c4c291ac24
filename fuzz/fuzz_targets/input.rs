//! One input, and the choices that go with it.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

use rhomap::formats::Source;

/// The scratch folder, into which `seed.py` puts the files that inputs may name.
pub fn folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/files"))
}

/// A file in it that no other process uses.
pub fn own_file() -> PathBuf {
    folder().join(format!("written-{}", std::process::id()))
}

fn source(bytes: Vec<u8>) -> Source {
    Source::new(folder().join("input").to_string_lossy(), bytes)
}

pub struct Input<'a> {
    pub bytes: &'a [u8],
    /// Choices come from a hash of the bytes, so that an input stays a plain file and still repeats its run.
    choices: RefCell<DefaultHasher>,
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut choices = DefaultHasher::new();
        choices.write(bytes);
        Self { bytes, choices: choices.into() }
    }

    pub fn below(&self, count: usize) -> usize {
        let mut choices = self.choices.borrow_mut();
        choices.write_u8(0);
        choices.finish() as usize % count
    }

    pub fn one_in(&self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T, const N: usize>(&self, choices: [T; N]) -> T {
        choices.into_iter().nth(self.below(N)).unwrap()
    }

    pub fn text(&self) -> &'a str {
        self.bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }

    pub fn source(&self) -> Source {
        source(self.bytes.into())
    }

    /// With so many blanks at the start of a line that readers cut the file after that line.
    pub fn in_two_pieces(&self) -> Source {
        let before = &self.bytes[..self.below(self.bytes.len() + 1)];
        let line = before.iter().rposition(|&byte| byte == b'\n').map_or(self.bytes.len(), |end| end + 1);
        source([&self.bytes[..line], &[b' '; 1 << 18], &self.bytes[line..]].concat())
    }

    pub fn saved(&self) -> PathBuf {
        // Overwriting would wait for the disk.
        let _ = std::fs::remove_file(own_file());
        std::fs::write(own_file(), self.bytes).unwrap();
        own_file()
    }

    /// Whether, read as TOML, it might name a file outside [`folder`].
    pub fn may_leave_folder(&self) -> bool {
        self.bytes.windows(2).any(|pair| matches!(pair, [b'"' | b'\'' | b'\n', b'/'] | b".." | [b'\\', _]))
    }

    /// Whether it has a number that, as a count, would be allowed but slow.
    pub fn may_be_large(&self) -> bool {
        let mut words = self.text().split(|letter| !matches!(letter, '0'..='9' | '.' | 'e' | 'E'));
        words.any(|word| word.parse().is_ok_and(|number: f64| (2e4..7e7).contains(&number)))
    }
}
