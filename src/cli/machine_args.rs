//! The arguments that name a machine.

use std::path::PathBuf;

use rhomap::{Error, Machine, Result};

#[derive(clap::Args)]
pub struct MachineArgs {
    /// The machine file
    #[arg(short, long, value_name = "MACHINE")]
    machine: PathBuf,
}

impl MachineArgs {
    pub fn load(&self) -> Result<Machine> {
        Err(Error::invalid(format!("{}: this build has no machine reader", self.machine.display())))
    }
}
