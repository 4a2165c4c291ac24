//! Standard error, which takes the summary, notes and errors.

use std::fs::File;
use std::io::Write;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{AtomicBool, Ordering};

use super::progress;

static QUIET: AtomicBool = AtomicBool::new(false);

pub fn set_quiet(quiet: bool) {
    QUIET.store(quiet, Ordering::Relaxed);
}

/// Writes whole lines, unless `--quiet` was given.
pub fn say(text: &str) {
    if !QUIET.load(Ordering::Relaxed) {
        say_always(text);
    }
}

/// Writes whole lines. A failure is dropped, since there is nowhere left to report it.
pub fn say_always(text: &str) {
    let lines = format!("{}\n", text.trim_end_matches('\n'));
    progress::aside(|| drop(std::io::stderr().write_all(lines.as_bytes())));
}

/// Whether standard output and standard error go to one place, such as a terminal.
pub fn streams_are_one() -> bool {
    let identity = |stream: BorrowedFd| {
        let metadata = File::from(stream.try_clone_to_owned().ok()?).metadata().ok()?;
        Some((metadata.dev(), metadata.ino()))
    };
    identity(std::io::stdout().as_fd()) == identity(std::io::stderr().as_fd())
}
