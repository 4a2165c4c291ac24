//! Minimising the predicted time: plans made under other costs and limits compete, and the best are annealed on time.

mod pressure;
mod search;
mod variants;

use tracing::info_span;

use super::setting::Setting;
use super::{Placement, Plan, evaluate, plan};
use crate::objective::Demand;
use crate::objective::routing::{Fabric, require_bandwidths};
use crate::objective::step::step_seconds;
use crate::random::Random;
use crate::{Job, Machine, Objective, Options, Preset, Result, parallel};
use search::Search;

/// A gain smaller than this share is not worth giving up the cheapest plan, whose order within hosts is better.
const LEAST_GAIN: f64 = 1e-3;

/// The options whose balance limit a plan has to keep. Without a time for loads, balance has nothing to be traded for.
fn loosened(job: &Job, options: &Options) -> Options {
    let is_traded = job.timing.seconds_per_load > 0.0;
    let imbalance = if is_traded { options.imbalance.max(options.max_imbalance) } else { options.imbalance };
    Options { imbalance, objective: Objective::Cost, ..options.clone() }
}

/// As [`evaluate`], with the balance limit raised as far as the placement needs and may.
pub(super) fn score(job: &Job, machine: &Machine, placement: Placement, options: &Options) -> Result<Plan> {
    require_bandwidths(machine, "the time objective")?;
    let loose = loosened(job, options);
    let mut plan = evaluate(job, machine, placement, &loose)?;
    let balance = &mut plan.report.balance;
    if loose.imbalance > options.imbalance {
        balance.limit = balance.limit.min(balance.finish.max((1.0 + options.imbalance) * balance.earliest_finish));
    }
    Ok(plan)
}

/// The quickest placement found. It is never predicted to be slower than the cheapest.
pub(super) fn place(job: &Job, machine: &Machine, options: &Options) -> Result<Placement> {
    require_bandwidths(machine, "the time objective")?;
    let cheapest = plan::place(job, machine, options)?;
    let _phase = info_span!("minimise time").entered();
    let (demand, fabric, loose) = (Demand::new(&job.graph, &job.timing), Fabric::new(machine), loosened(job, options));
    let setting = Setting::new(job, machine, &loose)?;
    let problem = setting.problem();
    let step = step_seconds(&demand, &fabric, &cheapest.slots);
    // The search has to start within the loose limit, which packing under constraints does not promise.
    if step == 0.0 || !setting.admits(&cheapest.slots) {
        return Ok(cheapest);
    }
    let time = |slots: Vec<u32>| setting.admits(&slots).then(|| (step_seconds(&demand, &fabric, &slots), slots));
    let starts = variants::starts(job, problem, options, (step, cheapest.slots.clone()), time);

    let (searches, effort) = effort(options.preset, job);
    let results = parallel::map(starts.iter().cycle().take(searches).enumerate(), |(run, (_, slots))| {
        let search = Search::new(problem, &demand, &fabric, slots.clone(), Random::new(options.seed).branch(run));
        search.run(effort, &mut *setting.rules(slots))
    });
    let best = results.into_iter().filter(|(_, slots)| setting.admits(slots)).min_by(|a, b| a.0.total_cmp(&b.0));
    Ok(best.filter(|best| best.0 < (1.0 - LEAST_GAIN) * step).map_or(cheapest, |(_, slots)| setting.placement(slots)))
}

/// How many starts are annealed, and the pairs and channels that each may visit.
fn effort(preset: Preset, job: &Job) -> (usize, u64) {
    let size = (job.graph.pair_count() + 4 * job.graph.task_count()).min(20_000) as u64;
    match preset {
        Preset::Fast => (1, 300 * size),
        Preset::Default => (2, 5_000 * size),
        Preset::Strong => (4, 50_000 * size),
    }
}
