//! What a launch takes from the process that asks for it.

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
