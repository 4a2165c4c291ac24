//! Capacity studies: which of many possible clusters runs some jobs how fast, at what price.

mod cluster;
mod floor;
mod losses;
mod report;
mod scaling;
mod spec;
mod sweep;
mod timer;

pub use report::{
    Candidate, JobTime, Loss, LossKind, NodeCount, Outcome, ScalingCurve, ScalingPoint, Status, StudyReport,
};
pub use spec::{MAX_CANDIDATES, NetworkOption, NodeType, Outlay, Scaling, Study, StudyJob};

use crate::{Options, Result, with_threads};
use timer::Timer;

/// Predicts the jobs' time on every candidate of a study, and examines the one to buy.
///
/// Jobs are placed with `options`, for which [`Preset::Fast`](crate::Preset::Fast) is the usual choice. A candidate that
/// cannot run them is a row with its reason. Once [`Options::stop`] is due, the rest are skipped.
///
/// # Errors
/// [`Error::Invalid`](crate::Error::Invalid) for a study that is empty or past the limits, or a bad option.
pub fn capacity(study: &Study, options: &Options) -> Result<StudyReport> {
    study.check()?;
    with_threads(options.threads, || {
        let mut timer = Timer::new(study, study.jobs.iter().map(|job| (job, &job.job)), options);
        let (clusters, mut candidates): (Vec<_>, Vec<_>) = sweep::run(study, &mut timer)?.into_iter().unzip();
        let pareto = sweep::pareto_front(&candidates);
        pareto.iter().for_each(|&index| candidates[index].pareto = true);
        let cheapest = candidates.iter().position(|candidate| candidate.outcome.meets_deadline);
        let examined = cheapest.or(pareto.last().copied());
        let losses = match examined.filter(|_| study.losses) {
            Some(index) => losses::of(study, &clusters[index].cluster(study), &candidates[index].outcome, &mut timer)?,
            None => Vec::new(),
        };
        let scaling = scaling::curves(study, examined.map_or(0, |index| clusters[index].network), options)?;
        Ok(StudyReport { deadline: study.deadline, candidates, pareto, cheapest, examined, losses, scaling })
    })
}
