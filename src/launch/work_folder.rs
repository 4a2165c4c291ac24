//! The folder, seen by all hosts, that holds a launch's files while it lasts.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::interrupt::Hold;
use crate::{Error, Result};

/// Starts the name of every folder that a launch makes. Open MPI 5 takes no `-` in a path.
pub(super) const PREFIX: &str = ".rhomap_";

/// It is removed when it is dropped, and no signal ends the process before that.
#[derive(Debug)]
pub(super) struct WorkFolder {
    folder: TempDir,
    /// Its path by way of the given parent, which is free of any odd characters of the current folder's.
    pub as_given: PathBuf,
    _hold: Hold,
}

impl WorkFolder {
    pub fn new(work_dir: &Path) -> Result<Self> {
        let parent = if work_dir == "" { Path::new(".") } else { work_dir };
        let make = || Ok((Hold::new()?, tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?));
        let (_hold, folder) = make().map_err(|error: std::io::Error| {
            Error::invalid(format!(
                "cannot make a folder in {}: {}; name one that all hosts see with --work-dir",
                parent.display(),
                error.kind()
            ))
        })?;
        Ok(Self { as_given: work_dir.join(folder.path().file_name().unwrap_or_default()), folder, _hold })
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
