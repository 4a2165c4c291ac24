//! Asking another program for something, and taking its answer.

use std::process::Command;

use crate::{Error, Result};

/// The command's standard output. If it fails, the error holds its first complaint.
pub(super) fn output(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| Error::io(&program, error))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    let complaint = said.lines().find(|line| !line.trim().is_empty()).map_or(output.status.to_string(), Into::into);
    Err(Error::invalid(format!("{program} failed: {complaint}")))
}
