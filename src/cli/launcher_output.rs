//! A plan as a launcher's file, with the command that uses it.

use std::path::Path;

use rhomap::Result;
use rhomap::formats::launcher::{Launcher, Ranks};
use rhomap::formats::plan::StoredPlan;
use rhomap::launch;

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
    let file = path.filter(|path| path.is_file() || !path.exists()).and_then(Path::to_str);
    let mut setup = launch::setup_here(file.unwrap_or_default())?;
    setup.oversubscribe = sharing.oversubscribe;
    let ranks = Ranks::new(plan, &setup)?;
    for launcher in launchers {
        *commands += &format!("\n{}", launcher.instructions(&ranks)?);
    }
    Ok(launchers[0].file(&ranks)?.into_bytes())
}
