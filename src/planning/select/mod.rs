//! Choosing the hosts to ask a scheduler for, from the free part of a cluster.

mod locality;
mod offers;
mod proposals;
mod tree;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tracing::info_span;

use super::setting::require_cost_objective;
use super::{Placement, Plan, plan};
use crate::{Job, Machine, Options, Preset, Result, parallel, with_threads};
use locality::Locality;
use offers::Offers;
use tree::Tree;

/// The hosts to ask for, and the job's plan on them. The plan is not part of the serialised form.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Selection {
    /// The hosts' names, in the machine's order.
    #[serde(rename = "selected_hosts")]
    pub hosts: Vec<String>,
    /// The leaf switches or routers that they hang on.
    pub switches: usize,
    /// The first hosts with room, in the machine's order.
    pub first_fit: Alternative,
    /// The fewest leaf switches under the lowest switch with room, as Slurm's tree plugin chooses.
    pub best_fit: Alternative,
    /// Its slots are numbered as in the whole machine; its launcher orders are those on the chosen hosts.
    #[serde(skip)]
    pub plan: Plan,
}

/// What a scheduler would have chosen, with the job planned on it just as well.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Alternative {
    /// The hosts' names.
    pub hosts: Vec<String>,
    /// The leaf switches or routers that they hang on.
    pub switches: usize,
    /// The cost of the plan on them.
    pub cost: f64,
    /// The fraction of that cost which the selection saves; never negative.
    pub saving: f64,
}

/// Chooses hosts with a free slot for every task, never dearer than first-fit or fewest-switches best-fit.
///
/// Drained hosts, reserved cores and granted counts say what is not free.
///
/// ```
/// use rhomap::machine::{Host, HostShape};
/// use rhomap::{Job, Machine, Options, TaskGraph};
///
/// let ring = TaskGraph::from_pairs(4, [(0, 1, 1.0), (1, 2, 1.0), (2, 3, 1.0), (3, 0, 1.0)])?;
/// let hosts = [("a", 2), ("b", 2), ("c", 4)].map(|(name, cores)| Host::new(name, HostShape::uniform(1, cores, 1.0)));
/// let selection = rhomap::planning::select(&Job::from(ring), &Machine::flat(hosts.into())?, &Options::default())?;
/// assert_eq!(selection.hosts, ["c"]);
/// assert_eq!(selection.first_fit.hosts, ["a", "b"]);
/// # Ok::<(), rhomap::Error>(())
/// ```
///
/// # Errors
/// As for [`plan`]. Tasks never share a slot here, so too few free slots are an [`Error::Infeasible`](crate::Error).
pub fn select(job: &Job, machine: &Machine, options: &Options) -> Result<Selection> {
    require_cost_objective(job, options, "select")?;
    with_threads(options.threads, || {
        let (tasks, packed) = (job.graph.task_count() as u32, Options { spread: false, ..options.clone() });
        let phase = info_span!("choose hosts").entered();
        let offers = Offers::new(job, machine, &packed)?;
        let tree = Tree::new(&offers);
        let usual = [proposals::first_fit(&offers, tasks), proposals::best_fit(&tree, tasks)];
        let usual = usual.map(|proposal| offers.hosts_for(&proposal));
        drop(phase);

        let try_all = |choices: Vec<&Vec<usize>>| parallel::map(choices, |hosts| plan_on(job, &offers, hosts, options));
        let tried: Vec<Plan> = try_all(usual.iter().dedup().collect()).into_iter().try_collect()?;
        let locality = Locality::new(&job.graph, &tried[0].placement.slots);
        let (finalists, seeds) = match options.preset {
            Preset::Fast => (1, 8),
            Preset::Default => (3, 64),
            Preset::Strong => (5, 512),
        };
        let promising = info_span!("choose hosts").in_scope(|| proposals::promising(&tree, &locality, tasks, seeds));
        let proposed = promising.into_iter().take(finalists).chain(offers.around_scarce_hosts());
        let proposed = proposed.take_while(|_| !options.stop.is_due()).map(|proposal| offers.hosts_for(&proposal));
        let proposed = proposed.unique().filter(|hosts| !usual.contains(hosts)).collect_vec();
        let own: Vec<Plan> = try_all(proposed.iter().collect()).into_iter().try_collect()?;

        // Among equals, best-fit leaves the most room for later jobs.
        let (first_fit, best_fit) = (&tried[0], &tried[tried.len() - 1]);
        let rivals = own.iter().chain([first_fit]);
        let best = rivals.fold(best_fit, |best, plan| if plan.report.cost < best.report.cost { plan } else { best });
        let alternative = |plan: &Plan| {
            let ((hosts, switches), cost) = (footprint(machine, &plan.placement), plan.report.cost);
            Alternative { hosts, switches, cost, saving: if cost > 0.0 { 1.0 - best.report.cost / cost } else { 0.0 } }
        };
        let (hosts, switches) = footprint(machine, &best.placement);
        let mut plan = best.clone();
        plan.report.free_slots = offers.free_slots;
        Ok(Selection { hosts, switches, first_fit: alternative(first_fit), best_fit: alternative(best_fit), plan })
    })
}

/// The plan that the job would get on just these hosts, held to the whole machine's balance limit.
fn plan_on(job: &Job, offers: &Offers, hosts: &[usize], options: &Options) -> Result<Plan> {
    let (machine, limit) = (offers.machine, offers.latest_finish(hosts[0]));
    let part = machine.part(hosts.iter().copied())?;
    let planned = plan(job, &part, options).and_then(|first| match &first.report.balance {
        balance if balance.finish <= limit => Ok(first),
        balance => plan(
            job,
            &part,
            &Options { imbalance: (limit / balance.earliest_finish - 1.0).max(0.0), ..options.clone() },
        ),
    });
    // Constraints can make the hosts too tight for the search to pack again.
    let Some(mut plan) = planned.ok().filter(|plan| plan.report.balance.finish <= limit * (1.0 + 1e-9)) else {
        return offers.plan_on_island(job, hosts[0]);
    };
    let Placement { slots, more_slots, .. } = &mut plan.placement;
    for slot in slots.iter_mut().chain(more_slots.iter_mut().flatten()) {
        let host = part.host_of(*slot);
        *slot = machine.slots_of(hosts[host]).start + (*slot - part.slots_of(host).start);
    }
    plan.report.balance.slots_too_slow = offers.slots_too_slow;
    Ok(plan)
}

/// The names of the hosts in use, and the number of their switches.
fn footprint(machine: &Machine, placement: &Placement) -> (Vec<String>, usize) {
    let hosts = placement.hosts(machine).collect_vec();
    (hosts.iter().map(|host| host.name.clone()).collect(), hosts.iter().map(|host| host.attachment).unique().count())
}
