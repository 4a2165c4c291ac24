//! The TOML file of a capacity study, and its results as CSV and JSON.

mod counts;
mod hardware;
mod jobs;
mod results;

use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;
use tracing::info_span;

pub use results::{write_candidates_csv, write_json, write_losses_csv, write_scaling_csv};

use super::Source;
use super::keys::{Key, Quantity};
use super::units::Dimension;
use crate::Result;
use crate::planning::study::Study;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StudyFile {
    deadline: Key<Quantity>,
    budget: Key<f64>,
    max_power: Key<Quantity>,
    skip: Option<bool>,
    losses: Option<bool>,
    #[serde(default)]
    jobs: Vec<Spanned<jobs::JobTable>>,
    #[serde(default)]
    nodes: Vec<Spanned<hardware::NodeTable>>,
    #[serde(default)]
    networks: Vec<Spanned<hardware::NetworkTable>>,
}

/// Reads a study and the files that it names.
///
/// # Errors
/// [`Error::Io`] if it cannot be read, and [`Error::Parse`] with the file and line if its content is wrong.
pub fn read(path: &Path) -> Result<Study> {
    parse(&Source::read(path)?, path.parent().unwrap_or(path))
}

/// As [`read`], for content that is in memory. Paths are relative to `folder`.
pub fn parse(source: &Source, folder: &Path) -> Result<Study> {
    let _phase = info_span!("read study").entered();
    let file: StudyFile = source.toml()?;
    let nodes = file.nodes.iter().map(|table| source.within(table, |node| node.read(source, folder))).try_collect()?;
    let networks = file.networks.iter().map(|table| source.within(table, |network| network.read(source)));
    let networks = networks.flatten_ok().take(crate::planning::study::MAX_CANDIDATES + 1).try_collect()?;
    let jobs = file.jobs.iter().map(|table| source.within(table, |job| job.read(source, folder))).try_collect()?;
    let mut study = Study::new(jobs, nodes, networks);
    study.deadline = source.quantity("deadline", &file.deadline, Dimension::Time)?;
    study.budget = source.amount("budget", &file.budget)?;
    study.max_power = source.quantity("max_power", &file.max_power, Dimension::Power)?;
    study.skip = file.skip.unwrap_or(study.skip);
    study.losses = file.losses.unwrap_or(study.losses);
    study.check().map_err(|error| source.error(error))?;
    Ok(study)
}
