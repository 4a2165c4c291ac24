//! Writing a file whole or not at all.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::{Error, Result};

/// Replaces the file at `path` in one step, so that a failure leaves the old one whole.
///
/// Links are followed and permissions kept. A device or pipe is written to directly.
pub fn write_output(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return std::fs::write(path, content);
        }
        let target = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        let mut file = tempfile::Builder::new()
            .permissions(PermissionsExt::from_mode(0o666))
            .tempfile_in(target.parent().unwrap_or(&target))?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(content)?;
        file.persist(target)?;
        Ok(())
    };
    write().map_err(|error| Error::io(path.display(), error))
}
