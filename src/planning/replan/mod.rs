//! Mending a running plan after the machine or the traffic has changed, with few moves.

mod mend;
mod previous;
mod search;

use std::cmp::Reverse;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::setting::{furnished, require_cost_objective};
use super::{Plan, Report};
use crate::graph::check_amount;
use crate::limits::{self, NOWHERE, Site};
use crate::place::constrained::Constrained;
use crate::{Error, Job, Machine, Options, Result, with_threads};
use mend::Shedder;
pub use previous::{Former, Previous};
use search::Search;

/// Without a stated price or limit, a move must save this much of the average task's cost.
const USUAL_PRICE: f64 = 0.4;

/// What moving tasks may cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Migration {
    /// The most tasks that may move, those that must included.
    pub max_moves: Option<usize>,
    /// The cost of moving one task, in the units of the plan's cost. With neither, it is 0.4 of the cost per task.
    pub cost: Option<f64>,
}

/// A mended plan and the way to it. The plan is not part of the serialised form.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Replan {
    /// The tasks that change their slot, in task order. New tasks are not among them.
    pub moves: Vec<Move>,
    /// No valid plan has fewer moves.
    pub forced_moves: usize,
    /// What each move had to save.
    pub migration_cost: f64,
    /// The cost of the previous placement now, unless a task is new or its slot has gone.
    pub previous_cost: Option<f64>,
    /// The new plan.
    #[serde(skip)]
    pub plan: Plan,
}

/// One task changing its slot.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Move {
    /// The task's number.
    pub task: u32,
    /// The task's name, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Where it was.
    pub from: Spot,
    /// Where it goes.
    pub to: Spot,
    /// Whether its old place has gone or no longer suits it, whatever other tasks do.
    pub forced: bool,
}

/// One end of a [`Move`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spot {
    /// The host.
    pub host: String,
    /// The task's first logical core.
    pub core: u32,
    /// Its number on the present machine, unless it has gone.
    pub slot: Option<u32>,
}

/// Places a job again, at the lowest cost plus cost of moves that is found. With nothing changed, nothing moves.
///
/// ```
/// use rhomap::machine::{Host, HostShape};
/// use rhomap::planning::{Migration, Previous, replan};
/// use rhomap::{Job, Machine, Options, TaskGraph};
///
/// let job = Job::from(TaskGraph::from_pairs(4, [(0, 1, 9.0), (1, 2, 1.0), (2, 3, 9.0)])?);
/// let before = Machine::flat(["a", "b", "c"].map(|name| Host::new(name, HostShape::uniform(1, 2, 1.0))).into())?;
/// let running = rhomap::plan(&job, &before, &Options::default())?;
/// let after = before.part([1, 2])?;
/// let previous = Previous::new(&running, &before, &after);
/// let mended = replan(&job, &after, &previous, &Migration::default(), &Options::default())?;
/// assert_eq!(mended.moves.len(), 2);
/// # Ok::<(), rhomap::Error>(())
/// ```
///
/// # Errors
/// As for [`plan`](crate::plan), also if more than [`Migration::max_moves`] tasks have to move.
pub fn replan(
    job: &Job,
    machine: &Machine,
    previous: &Previous,
    migration: &Migration,
    options: &Options,
) -> Result<Replan> {
    require_cost_objective(job, options, "replan")?;
    migration.cost.map_or(Ok(()), |cost| check_amount(cost, || "the migration cost".into()))?;
    let formers = (0..job.graph.task_count()).map(|task| previous.tasks.get(task)?.as_ref()).collect_vec();
    if formers.iter().flatten().flat_map(|former| &former.slots).any(|&slot| slot as usize >= machine.slot_count()) {
        return Err(Error::invalid("the previous plan was matched with another machine"));
    }
    let old_slots = formers.iter().map(|former| former.and_then(|former| former.slots.first().copied())).collect_vec();
    with_threads(options.threads, || {
        let mut islands = limits::islands(machine)?;
        islands.sort_by_cached_key(|free| {
            Reverse(old_slots.iter().flatten().filter(|slot| free.binary_search(slot).is_ok()).count())
        });
        let constrained = Constrained::on_first(job, machine, options, &islands)?;
        let (problem, site) = (&constrained.problem, &constrained.site);
        let empty = constrained.ledger_as(limits::Fit::Loose);
        let home = |(task, former): (u32, &Option<&Former>)| {
            former.and_then(|former| home(site, task, former)).filter(|&slot| empty.fits(task, slot)).unwrap_or(NOWHERE)
        };
        let homes = (0..).zip(&formers).map(home).collect_vec();
        let gone = homes.iter().zip(&formers).filter(|(home, former)| **home == NOWHERE && former.is_some()).count();
        let forced_moves = gone + mend::crowded_out(&empty, &homes);
        let most = migration.max_moves.unwrap_or(usize::MAX);
        if let Some(short @ 1..) = forced_moves.checked_sub(most) {
            return Err(Error::Infeasible(format!(
                "{forced_moves} tasks must move, but --max-moves is {most}: {short} short"
            )));
        }

        let previous_cost = old_slots.iter().copied().collect::<Option<Vec<u32>>>().map(|slots| problem.cost(&slots));
        let mended = mend::mend(&constrained, &homes, &[Shedder::Slot]);
        let is_unchanged = previous.report.as_ref().zip(previous_cost).is_some_and(|(report, cost)| {
            (report.cost - cost).abs() <= 1e-12 * cost
                && islands.iter().map(Vec::len).sum::<usize>() <= report.free_slots
        });
        let usual_price = || USUAL_PRICE * problem.cost(&mended) / homes.len() as f64;
        let price = migration.cost.unwrap_or_else(|| if migration.max_moves.is_some() { 0.0 } else { usual_price() });
        let search = Search { constrained: &constrained, homes: &homes, price, most_moves: most - gone };
        let slots = if is_unchanged && mended == homes { Ok(mended) } else { search.improve(mended) };
        let slots = slots.map_err(|moves| {
            Error::NoneFound(format!("the fewest moves found are {}, but --max-moves is {most}", gone + moves))
        })?;

        let stays = |task: usize| slots[task] == homes[task];
        let moved =
            formers.iter().enumerate().filter_map(|(task, former)| Some((task, former.filter(|_| !stays(task))?)));
        let moves = moved.map(|(task, former)| Move {
            task: task as u32,
            name: job.graph.names().map(|names| names[task].clone()),
            from: Spot { host: former.host.clone(), core: former.core, slot: old_slots[task] },
            to: Spot {
                host: machine.hosts()[machine.host_of(slots[task])].name.clone(),
                core: machine.slot(slots[task]).core,
                slot: Some(slots[task]),
            },
            forced: homes[task] == NOWHERE,
        });
        let held = |(task, former): (usize, &Option<&Former>)| {
            former.filter(|_| stays(task)).map_or(Vec::new(), |former| former.gpus.clone())
        };
        let (moves, held) = (moves.collect(), formers.iter().enumerate().map(held).collect());
        let placement = furnished(site, slots, held);
        let plan = Plan { report: Report::new(job, constrained.with_launcher_orders(), &placement), placement };
        Ok(Replan { moves, forced_moves, migration_cost: price, previous_cost, plan })
    })
}

/// The slot on which a task would keep the cores that it had, as far as it still needs them.
fn home(site: &Site, task: u32, former: &Former) -> Option<u32> {
    let first = *former.slots.first()?;
    let run = site.run(task, first)?;
    (run.len() != former.slots.len() || run.iter().all(|slot| former.slots.contains(slot))).then_some(first)
}
