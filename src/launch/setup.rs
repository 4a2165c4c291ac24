//! What a launch takes from the process that asks for it.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::formats::hostlist;
use crate::formats::launcher::Setup;
use crate::{Error, Result};

/// The setup of a launch from here: in this Slurm job, if there is one, and with this program as `rhomap`.
pub fn setup_here(file: &str) -> Result<Setup> {
    let mut setup = Setup::new(file);
    let program = std::env::current_exe().map_err(|error| Error::io("the path of rhomap", error))?;
    setup.helper = program.to_string_lossy().into();
    setup.allocation = hostlist::expand(&std::env::var("SLURM_JOB_NODELIST").unwrap_or_default())?;
    setup.variables = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
    Ok(setup)
}

/// Starts the name of every folder that a launch makes. Open MPI 5 takes no `-` in a path.
pub(super) const FOLDER_PREFIX: &str = ".rhomap_";

/// A new folder in `work_dir`, and its path from there, which is free of any odd characters of the current folder's.
pub(super) fn shared_folder(work_dir: &Path) -> Result<(TempDir, PathBuf)> {
    let parent = if work_dir == "" { Path::new(".") } else { work_dir };
    let folder = tempfile::Builder::new().prefix(FOLDER_PREFIX).tempdir_in(parent).map_err(|error| {
        Error::invalid(format!(
            "cannot make a folder in {}: {}; name one that all hosts see with --work-dir",
            parent.display(),
            error.kind()
        ))
    })?;
    let path = work_dir.join(folder.path().file_name().unwrap_or_default());
    Ok((folder, path))
}
