//! The standard streams: output takes the result, and error the summary, notes, progress and errors.

pub mod phases;
mod progress;

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{AtomicBool, Ordering};

use rhomap::text::printable;
use rhomap::{Error, Result};

static QUIET: AtomicBool = AtomicBool::new(false);

pub fn set_quiet(quiet: bool) {
    QUIET.store(quiet, Ordering::Relaxed);
}

/// Writes a result. A reader that has closed the pipe has what it wanted, so that is no error.
pub fn print(content: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout();
    match progress::aside(|| stdout.write_all(content.as_ref()).and_then(|()| stdout.flush())) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::io("standard output", error)),
        _ => Ok(()),
    }
}

/// Reports an error, even under `--quiet`.
pub fn complain(error: &Error) {
    say_always(&format!("error: {}", printable(&error.to_string())));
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
