//! Asking another program for something, and taking its answer.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};

use super::{process, signals};
use crate::interrupt::Hold;
use crate::{Error, Result};

/// The command's standard output. If it fails, the error holds its first complaint.
pub(super) fn output(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = ask(command).map_err(|error| Error::io(&program, error))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    let complaint = said.lines().find(|line| !line.trim().is_empty()).map_or(output.status.to_string(), Into::into);
    Err(Error::invalid(format!("{program} failed: {complaint}")))
}

/// All that the command prints, and its status.
pub(super) fn ask(command: &mut Command) -> io::Result<Output> {
    // In a group of its own, a script can be ended with all that it has started. But the terminal no longer reaches it.
    if signals::are_caught() {
        command.process_group(0);
    }
    let hold = Hold::new()?;
    let child = process::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    signals::set_followers(child.id());
    drop(hold);
    let output = child.wait_with_output();
    signals::set_followers(0);
    output
}
