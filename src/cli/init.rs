//! `rhomap init`: writes a commented job and machine to start from.

use std::path::PathBuf;
use std::process::ExitCode;

use rhomap::text::printable;
use rhomap::{Error, Result, formats};

use super::terminal;

const FILES: [(&str, &str); 2] =
    [("job.toml", include_str!("starter/job.toml")), ("machine.toml", include_str!("starter/machine.toml"))];

#[derive(clap::Args)]
pub struct Args {
    /// Where to write job.toml and machine.toml [default: the current folder]
    folder: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let folder = self.folder.unwrap_or_default();
        let [job, machine] = FILES.map(|(name, _)| folder.join(name));
        if let Some(existing) = [&job, &machine].into_iter().find(|path| path.symlink_metadata().is_ok()) {
            return Err(Error::invalid(format!("{} exists already, so nothing was written", existing.display())));
        }
        formats::write_folder(&folder, &FILES)?;

        let (job, machine) = (job.to_string_lossy(), machine.to_string_lossy());
        let command = shlex::try_join(["rhomap", "plan", &job, "--machine", &machine]).map_err(Error::invalid)?;
        terminal::say(&format!("Wrote a job and a machine. To place one on the other:\n\n    {}", printable(&command)));
        Ok(ExitCode::SUCCESS)
    }
}
