//! The `[[jobs]]` tables of a study.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use crate::formats::Source;
use crate::formats::keys::{Key, Quantity};
use crate::formats::tasks::{self, ReadOptions, TimingKeys};
use crate::formats::units::Dimension;
use crate::graph::{MAX_TASKS, Pattern};
use crate::objective::{Exchange, Protocol};
use crate::planning::study::{Scaling, StudyJob};
use crate::{Error, Job, Result};

/// The most sizes on one scaling curve.
const MAX_SIZES: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JobTable {
    name: Option<String>,
    /// Anything that `rhomap plan` reads, a job file included.
    #[serde(alias = "file")]
    traffic: Key<PathBuf>,
    pattern: Key<String>,
    loads: Option<PathBuf>,
    steps: Key<f64>,
    traffic_steps: Key<f64>,
    time_per_load: Key<Quantity>,
    protocol: Option<Protocol>,
    exchange: Option<Exchange>,
    runs: Option<NonZero<u32>>,
    deadline: Key<Quantity>,
    #[serde(default)]
    oversubscribe: bool,
    #[serde(default)]
    sizes: Vec<Spanned<Size>>,
    #[serde(default)]
    scaling: Scaling,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a size is a number of ranks, or the name of a trace or job file")]
enum Size {
    Ranks(usize),
    File(PathBuf),
}

impl JobTable {
    pub fn read(&self, source: &Source, folder: &Path) -> Result<StudyJob> {
        self.check_sizes()?;
        let pattern = source.field(&self.pattern, |text| text.parse::<Pattern>())?;
        let options =
            ReadOptions { loads: self.loads.as_ref().map(|path| folder.join(path)), ..ReadOptions::default() };
        let (name, mut job) = match (&self.traffic, &pattern) {
            (Some(path), None) => {
                let job = source.within(path, |path| tasks::read(&folder.join(path), &options))?;
                (path.get_ref().display().to_string(), job)
            }
            (None, Some(pattern)) => (pattern.to_string(), tasks::generate(pattern, &options)?),
            _ => return Err(Error::invalid("a job needs either `traffic` or `pattern`")),
        };
        let Self { steps, traffic_steps, time_per_load, protocol, exchange, .. } = self;
        let keys = TimingKeys { steps, traffic_steps, time_per_load, protocol: *protocol, exchange: *exchange };
        job.timing = keys.read(source, job.timing)?;
        job.timing.note_doubts(&job.graph);
        let mut entry = StudyJob::new(self.name.clone().unwrap_or(name), job);
        if time_per_load.is_none() && entry.job.timing.seconds_per_load == 0.0 {
            tracing::warn!("job {:?} has no time_per_load, so only its communication is timed", entry.name);
        }
        for size in &self.sizes {
            entry.sizes.push(source.within(size, |size| self.resized(&entry.job, pattern.as_ref(), size, folder))?);
        }
        entry.runs = self.runs.map_or(1, NonZero::get);
        entry.deadline = source.quantity("deadline", &self.deadline, Dimension::Time)?;
        (entry.oversubscribe, entry.scaling) = (self.oversubscribe, self.scaling);
        Ok(entry)
    }

    /// All sizes are held in memory at once.
    fn check_sizes(&self) -> Result<()> {
        let ranks = self.sizes.iter().map(|size| if let Size::Ranks(ranks) = size.get_ref() { *ranks } else { 0 });
        if self.sizes.len() > MAX_SIZES || ranks.fold(0, usize::saturating_add) > MAX_TASKS {
            return Err(Error::invalid(format!(
                "a curve is past the limit of {MAX_SIZES} sizes or {MAX_TASKS} ranks in all"
            )));
        }
        Ok(())
    }

    /// Unless it is a job file with timing of its own, it has the steps of `base`, and its work in all or for each rank.
    fn resized(&self, base: &Job, pattern: Option<&Pattern>, size: &Size, folder: &Path) -> Result<Job> {
        let options = ReadOptions::default();
        let mut job = match (size, pattern, self.scaling) {
            (Size::File(path), ..) => tasks::read(&folder.join(path), &options)?,
            (&Size::Ranks(ranks), Some(pattern), Scaling::Strong) => {
                tasks::generate(&pattern.divided_among(ranks)?, &options)?
            }
            (&Size::Ranks(ranks), Some(pattern), Scaling::Weak) => {
                tasks::generate(&pattern.rescaled(ranks)?, &options)?
            }
            _ => {
                return Err(Error::invalid("sizes in ranks need a `pattern`; for traces, list one file for each size"));
            }
        };
        if job.constraints.is_empty() {
            job.constraints.extend(base.constraints.iter().filter(|constraint| constraint.tasks.is_none()).cloned());
        }
        if job.timing.seconds_per_load == 0.0 {
            let load = |job: &Job| {
                let total: f64 = job.graph.loads().iter().sum();
                if self.scaling == Scaling::Weak { total / job.graph.task_count() as f64 } else { total }
            };
            job.timing = base.timing;
            job.timing.seconds_per_load *= if load(&job) > 0.0 { load(base) / load(&job) } else { 0.0 };
        }
        Ok(job)
    }
}
