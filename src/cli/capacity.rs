//! `rhomap capacity`: predicts time and price for many possible clusters.

use std::path::PathBuf;
use std::process::ExitCode;

use rhomap::formats::study;
use rhomap::report::{self, StudyFormat};
use rhomap::{Preset, Result, planning};

use super::{BalanceArgs, OutputArgs, choice, described_choice, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The jobs, node types and networks, in TOML
    #[arg(value_name = "STUDY")]
    study: PathBuf,
    /// What to write [default: by the extension of --output, or else table]
    #[arg(short, long, value_parser = described_choice::<StudyFormat>())]
    format: Option<StudyFormat>,
    #[command(flatten)]
    output: OutputArgs,
    /// Predict also the candidates that a bound rules out
    #[arg(long)]
    all: bool,
    /// How much effort to spend on each plan
    #[arg(long, value_parser = choice::<Preset>(), default_value = "fast", help_heading = "Search")]
    preset: Preset,
    /// The same input and seed give the same result
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Search")]
    seed: u64,
    #[command(flatten)]
    balance: BalanceArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let mut study = study::read(&self.study)?;
        study.skip &= !self.all;
        let mut options = self.balance.options();
        (options.preset, options.seed) = (self.preset, self.seed);
        let found = planning::capacity(&study, &options)?;

        let format = self.format.or(self.output.path().map(StudyFormat::of)).unwrap_or(StudyFormat::Table);
        self.output.write(format.write(&found)?)?;
        if format != StudyFormat::Table || self.output.path().is_some() || !terminal::streams_are_one() {
            terminal::say(&report::study_summary(&found));
        }
        Ok(ExitCode::SUCCESS)
    }
}
