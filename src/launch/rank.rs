//! `rhomap bind`, the process that a launcher starts for each rank, and which becomes the user's program.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::affinity;
use super::bind::{self, Binder};
use crate::formats::launcher::Binding;
use crate::{Error, Result};

/// Finds a [`Sighting`] among whatever else a launcher prints.
pub(super) const SIGHTING_MARK: &str = "rhomap-rank ";

/// This process, as a rank of a launch.
#[derive(Debug, Clone)]
pub struct Rank {
    number: usize,
    binding: Binding,
    binder: Binder<'static>,
}

/// Where a rank found itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sighting {
    /// The rank.
    pub rank: usize,
    /// Its host's own name.
    pub host: String,
    /// Its affinity, in OS numbers.
    pub cpus: Vec<u32>,
    /// How that differs from the plan, if it does.
    pub difference: Option<String>,
}

impl Rank {
    /// Takes the rank from an environment variable, and its binding from `notes`.
    pub fn find(rank_variable: &str, notes: &Path, launcher_binds: bool) -> Result<Self> {
        let number = env::var(rank_variable).ok().and_then(|text| text.parse().ok()).ok_or_else(|| {
            Error::invalid(format!(
                "{rank_variable} holds no rank, so the expected launcher did not start this process"
            ))
        })?;
        let binder = if launcher_binds { Binder::Launcher } else { Binder::Rank };
        Ok(Self { number, binding: Binding::find(notes, number)?, binder })
    }

    fn settle(&self) -> Result<Vec<(&'static str, String)>> {
        bind::settle(&self.binding, self.binder, |name| env::var(name).ok())
    }

    /// Replaces this process with `program`, placed as planned. Returns only if that fails.
    pub fn exec(&self, program: &OsString, arguments: &[OsString]) -> Error {
        match self.settle() {
            Ok(variables) => Error::io(program.display(), Command::new(program).args(arguments).envs(variables).exec()),
            Err(error) => Error::invalid(format!("rank {} {error}", self.number)),
        }
    }

    /// Does all that [`Self::exec`] does before the program starts, and returns the line that `verify` reads.
    pub fn report(&self) -> Result<String> {
        let difference = self.settle().err().map(|error| error.to_string());
        let sighting = Sighting { rank: self.number, host: bind::host_name(), cpus: affinity::get()?, difference };
        Ok(format!("{SIGHTING_MARK}{}\n", serde_json::to_string(&sighting).expect("it holds only numbers and text")))
    }
}
