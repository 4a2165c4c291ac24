//! `rhomap capacity`: predicts time and price for many possible clusters.

use std::path::PathBuf;
use std::process::ExitCode;

use rhomap::formats::study;
use rhomap::report::{self, StudyFormat};
use rhomap::{Result, planning};

use super::args::{FormatArgs, SearchArgs};

#[derive(clap::Args)]
#[command(mut_arg("preset", |preset| preset.default_value("fast")))]
pub struct Args {
    /// The jobs, node types and networks, in TOML
    study: PathBuf,
    /// Predict also the candidates that a bound rules out
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: FormatArgs<StudyFormat>,
    #[command(flatten)]
    search: SearchArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let mut study = study::read(&self.study)?;
        study.skip &= !self.all;
        let found = planning::capacity(&study, &self.search.options())?;
        self.output.to.write(self.output.format().write(&found)?)?;
        self.output.summarise(|| report::study_summary(&found));
        Ok(ExitCode::SUCCESS)
    }
}
