//! Writing files whole or not at all.

use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use io_close::Close;
use itertools::Itertools;
use tempfile::TempPath;

use crate::interrupt::{self, Hold};
use crate::{Error, Result};

/// Replaces the file at `path` in one step, so that a failure leaves the old one whole.
///
/// Links are followed and permissions kept. A device or pipe is written to directly.
pub fn write_output(path: &Path, content: &[u8]) -> Result<()> {
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return std::fs::write(path, content).map_err(about(path));
    }
    let _hold = Hold::new().map_err(about(path))?;
    Draft::new(path, content)?.publish()
}

/// Writes files into a folder, which is made if need be. None appears unless all could be written.
pub fn write_folder(folder: &Path, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<()> {
    let _hold = Hold::new().map_err(about(folder))?;
    let new_folders = folder.ancestors().take_while(|folder| folder.symlink_metadata().is_err()).collect_vec();
    let write = || {
        std::fs::create_dir_all(folder).map_err(about(folder))?;
        let drafts = files.iter().map(|(name, content)| Draft::new(&folder.join(name), content.as_ref()));
        drafts.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(Draft::publish)
    };
    write().inspect_err(|_| new_folders.iter().for_each(|folder| drop(std::fs::remove_dir(folder))))
}

fn about(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::io(path.display(), error)
}

/// A file's content under a temporary name beside it, which is removed unless it is published.
struct Draft {
    temporary: TempPath,
    target: PathBuf,
}

impl Draft {
    fn new(path: &Path, content: &[u8]) -> Result<Self> {
        let write = || {
            let existing = path.metadata().ok();
            let target = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
            let (mut file, temporary) = tempfile::Builder::new()
                .permissions(PermissionsExt::from_mode(0o666))
                .tempfile_in(target.parent().unwrap_or(&target))?
                .into_parts();
            if let Some(existing) = existing {
                file.set_permissions(existing.permissions())?;
            }
            file.write_all(content)?;
            // A network file system may not report a full disk or quota before this.
            file.close()?;
            interrupt::check().map(|()| Self { temporary, target })
        };
        write().map_err(about(path))
    }

    fn publish(self) -> Result<()> {
        self.temporary.persist(&self.target).map_err(|failure| about(&self.target)(failure.error))
    }
}
