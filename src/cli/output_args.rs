//! Where a command's result goes.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use rhomap::{Error, Result, formats};

use super::progress;

#[derive(clap::Args, Default)]
pub struct OutputArgs {
    /// Write to this file, whole or not at all [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputArgs {
    /// The file, unless the result goes to standard output.
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    /// Writes the result. A reader that has closed the pipe has what it wanted, so that is no error.
    pub fn write(&self, content: impl AsRef<[u8]>) -> Result<()> {
        if let Some(path) = self.path() {
            return formats::write_output(path, content.as_ref());
        }
        let mut stdout = std::io::stdout();
        match progress::aside(|| stdout.write_all(content.as_ref()).and_then(|()| stdout.flush())) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::io("standard output", error)),
            _ => Ok(()),
        }
    }
}
