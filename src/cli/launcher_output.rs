//! A plan as a launcher's file, with the command that uses it.

use std::path::Path;

use rhomap::Result;
use rhomap::formats::launcher::{Launcher, Ranks};
use rhomap::formats::plan::StoredPlan;
use rhomap::launch;
use rhomap::report::text::printable;

#[derive(clap::Args)]
pub struct SharingArgs {
    /// Let a launcher start ranks that share a core
    #[arg(long)]
    pub oversubscribe: bool,
}

/// The file that all of `launchers` read. Their commands are appended to `commands`.
pub fn prepare(
    launchers: &[Launcher],
    plan: &StoredPlan,
    path: Option<&Path>,
    sharing: &SharingArgs,
    commands: &mut String,
) -> Result<Vec<u8>> {
    let name = path.filter(|path| path.is_file() || !path.exists()).map(Path::to_string_lossy);
    let name = name.filter(|name| launchers.iter().all(|launcher| launcher.takes_path(name)));
    let mut setup = launch::setup_here(name.as_deref().unwrap_or("FILE"))?;
    setup.oversubscribe = sharing.oversubscribe;
    let ranks = Ranks::new(plan, &setup)?;
    for launcher in launchers {
        let line = launcher.command(&ranks)?.shell_line(&["./app"]);
        *commands += &format!("\nLaunch with {}:\n  {}", launcher.title(), printable(&line));
    }
    if name.is_none() {
        *commands += "\nFILE is this output, saved under a path that is free of blanks and punctuation.";
    }
    Ok(launchers[0].file(&ranks)?.into_bytes())
}
