//! `rhomap capture`: records who sends how much to whom.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use rhomap::text::{amount, counted};
use rhomap::{Error, Result, formats, launch};

use super::args::WorkArgs;
use super::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Write the edge list to this file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    work: WorkArgs,
    /// The command that starts the job, such as: mpirun -np 64 ./app
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        self.check_output()?;
        let capture = launch::capture(&self.command[0], &self.command[1..], &self.work.folder())?;
        let traffic = match capture.traffic {
            Ok(traffic) => traffic,
            Err(error) if capture.status == 0 => return Err(error),
            Err(error) => {
                terminal::complain(&error);
                return Ok(capture.status.into());
            }
        };
        formats::write_output(&self.output, &formats::tasks::write_edge_list(&traffic))?;
        let bytes = traffic.pairs().fold(0.0, |sum, (_, _, bytes)| sum + bytes);
        let (ranks, pairs) = (counted(traffic.task_count(), "rank"), counted(traffic.pair_count(), "pair"));
        terminal::say(&format!("recorded {ranks}: {} bytes between {pairs}", amount(bytes)));
        Ok(capture.status.into())
    }

    /// A mistyped path must show before the job, not hours later.
    fn check_output(&self) -> Result<()> {
        let check = || match self.output.metadata() {
            Ok(existing) if existing.is_dir() => Err(std::io::ErrorKind::IsADirectory.into()),
            Ok(existing) if !existing.is_file() => Ok(()),
            _ => tempfile::tempfile_in(std::path::absolute(&self.output)?.parent().unwrap_or(&self.output)).map(drop),
        };
        if self.output == *"-" {
            return Err(Error::invalid("standard output belongs to the program; give --output a file"));
        }
        check().map_err(|error| Error::io(self.output.display(), error))
    }
}
