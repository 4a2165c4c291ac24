//! `rhomap capacity`: predicts time and price for many possible clusters.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;
use rhomap::formats::study;
use rhomap::{Preset, Result, planning, report};

use super::{BalanceArgs, OutputArgs, choice, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The jobs, node types and networks, in TOML
    #[arg(value_name = "STUDY")]
    study: PathBuf,
    /// What to write [default: by the extension of --output, or else table]
    #[arg(short, long, value_enum)]
    format: Option<Format>,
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// The candidates, losses and scaling curves, for people
    Table,
    /// One row for each candidate
    Csv,
    /// One row for each host or switch that might be lost
    LossesCsv,
    /// One row for each point of the scaling curves
    ScalingCsv,
    /// Everything
    Json,
    /// A page with the Pareto plot, the scaling curves and the tables
    Html,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let mut study = study::read(&self.study)?;
        study.skip &= !self.all;
        let mut options = self.balance.options();
        (options.preset, options.seed) = (self.preset, self.seed);
        let found = planning::capacity(&study, &options)?;

        let by_extension = || Format::from_str(self.output.path()?.extension()?.to_str()?, true).ok();
        let format = self.format.or_else(by_extension).unwrap_or(Format::Table);
        self.output.write(match format {
            Format::Table => report::study_table(&found).into_bytes(),
            Format::Csv => study::write_candidates_csv(&found)?,
            Format::LossesCsv => study::write_losses_csv(&found)?,
            Format::ScalingCsv => study::write_scaling_csv(&found)?,
            Format::Html => report::html::study_page(&found).into_bytes(),
            Format::Json => study::write_json(&found)?,
        })?;
        if format != Format::Table || self.output.path().is_some() || !terminal::streams_are_one() {
            terminal::say(&report::study_summary(&found));
        }
        Ok(ExitCode::SUCCESS)
    }
}
