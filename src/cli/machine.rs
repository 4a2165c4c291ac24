//! `rhomap machine`: shows a machine as it was read.

use std::path::PathBuf;
use std::process::ExitCode;

use rhomap::{Result, formats, report};
use strum::{EnumMessage, EnumString, VariantNames};

use super::args::{FormatArgs, MACHINE_HELP, MachineReading};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = MACHINE_HELP)]
    machine: PathBuf,
    #[command(flatten)]
    reading: MachineReading,
    #[command(flatten)]
    output: FormatArgs<Format>,
}

#[derive(Clone, Copy, Default, PartialEq, EnumString, EnumMessage, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Format {
    /// A drawing, for people
    #[default]
    Table,
    /// Everything
    Json,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let machine = self.reading.load(&self.machine)?;
        match self.output.format() {
            Format::Table => self.output.to.write(report::machine(&machine))?,
            Format::Json => self.output.to.write(formats::machine::write_json(&machine)?)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
