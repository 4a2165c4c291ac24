//! Where a command's result goes, and in which format.

use std::path::{Path, PathBuf};

use rhomap::{Result, formats, report};
use strum::EnumMessage;

use super::choice::{Named, described_choice};
use crate::cli::terminal;

#[derive(clap::Args)]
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

    pub fn write(&self, content: impl AsRef<[u8]>) -> Result<()> {
        match self.path() {
            Some(path) => formats::write_output(path, content.as_ref()),
            None => terminal::print(content),
        }
    }
}

// `F::default()` is the table for people.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct FormatArgs<F: Named + EnumMessage> {
    /// What to write [default: by the extension of --output, or else table]
    #[arg(short, long, value_parser = described_choice::<F>())]
    format: Option<F>,
    #[command(flatten)]
    pub to: OutputArgs,
}

impl<F: Named + EnumMessage + Default + PartialEq> FormatArgs<F> {
    pub fn format(&self) -> F {
        self.format.or_else(|| report::format_of(self.to.path()?)).unwrap_or_default()
    }

    /// The table ends with the summary, which nobody wants to see twice.
    pub fn summarise(&self, summary: impl FnOnce() -> String) {
        if self.format() != F::default() || self.to.path().is_some() || !terminal::streams_are_one() {
            terminal::say(&summary());
        }
    }
}
