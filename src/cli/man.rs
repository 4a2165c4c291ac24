//! `rhomap man`: manual pages, made from the same text as `--help`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;
use clap_mangen::Man;
use rhomap::{Error, Result, formats};

use super::{Cli, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Write a page for each command into this folder [default: the main page, to standard output]
    folder: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let mut main = Cli::command().disable_help_subcommand(true);
        main.build();
        let Some(folder) = self.folder else {
            terminal::print(page(&main)?.1)?;
            return Ok(ExitCode::SUCCESS);
        };
        let commands = main.get_subcommands().filter(|command| !command.is_hide_set()).chain([&main]);
        formats::write_folder(&folder, &commands.map(page).collect::<Result<Vec<_>>>()?)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// A page's file name and text.
fn page(command: &clap::Command) -> Result<(String, Vec<u8>)> {
    let (page, mut text) =
        (Man::new(command.clone()).source(concat!("rhomap ", env!("CARGO_PKG_VERSION"))), Vec::new());
    page.render(&mut text).map_err(|error| Error::io(page.get_filename(), error))?;
    Ok((page.get_filename(), text))
}
