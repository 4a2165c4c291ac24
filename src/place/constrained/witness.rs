//! A valid placement that ignores traffic, and with it the balance limit that the constraints allow.

use std::collections::HashSet;

use itertools::Itertools;

use super::eject::eject;
use super::greedy::{Turn, fill, hardest_first, settle};
use super::outlook::Outlook;
use super::overflow::trade;
use crate::limits::words::tasks_named;
use crate::limits::{Fit, Ledger, Site, latest_finish};
use crate::place::exhaustive::backtrack;
use crate::place::{Problem, block_order, cyclic_order};
use crate::{Error, Result, Stop};

/// The steps of a search on which the answer hangs, beyond [`WORK_PER_TASK`].
const FULL_WORK: usize = 6_000_000;
/// The steps of a search for something that is only preferred, or that is tried many times.
pub(super) const BRIEF_WORK: usize = 200_000;
const WORK_PER_TASK: usize = 100;
/// A small job needs no more steps than this for each pair of its tasks.
const WORK_PER_PAIR: usize = 2000;
/// The steps that a search goes on for past a stop, since there is no valid plan to return yet.
pub(super) const GRACE: usize = 8_000;
/// A trade between bins takes about this many steps.
const WORK_PER_TRADE: usize = 4;
const MOST_SUSPECTS: usize = 4;
/// The earliest finish under constraints is sought to within this factor.
const PRECISION: f64 = 1.002;
const MOST_BISECTIONS: usize = 24;

/// The steps for a job of so many `tasks`, in a search that usually gets `work`.
pub(super) fn work_for(tasks: usize, work: usize) -> usize {
    work.min(WORK_PER_PAIR * tasks.pow(2)) + WORK_PER_TASK * tasks
}

/// Proof that a job can be placed.
pub(crate) struct Witness {
    pub slots: Vec<u32>,
    /// The strictest that it keeps.
    pub fit: Fit,
}

/// Finds a witness, and delays the problem's balance limit if the constraints leave none within it.
pub(super) fn find(problem: &mut Problem, site: &Site) -> Result<Witness> {
    let (loads, machine, imbalance) = (problem.graph.loads(), problem.machine, problem.options.imbalance);
    allow_for_confinement(problem, site);
    let mut missed = problem.limit.room(1.0);
    let heaviest = loads.iter().copied().fold(0.0, f64::max);
    let can_bind = !site.exclusive || site.line.iter().any(|&slot| missed * machine.slot(slot).speed < heaviest);
    let search = Search { problem, site, order: hardest_first(site), outlook: can_bind.then(|| Outlook::new(site)) };
    match search.pack_tidily(missed).map_or_else(|| search.pack_as(Fit::Dense, missed, FULL_WORK), Ok) {
        // What is impossible within this limit may not be within a later one.
        Err(error) if can_bind && (matches!(error, Error::Infeasible(_)) || !problem.options.stop.is_due()) => {}
        outcome => return outcome,
    }
    let mut witness = search.pack_as(Fit::Dense, f64::MAX.sqrt(), FULL_WORK)?;
    let mut finish = latest_finish(loads, machine, &witness.slots);
    for step in 0..MOST_BISECTIONS {
        if finish <= missed * PRECISION {
            break;
        }
        // There are often few possible finishes, so that one failure just below the best ends the search.
        let aim = if step % 2 == 0 { (missed * finish).sqrt() } else { finish / PRECISION };
        match search.pack_as(Fit::Dense, aim, BRIEF_WORK) {
            Ok(sooner) => (finish, witness) = (latest_finish(loads, machine, &sooner.slots), sooner),
            Err(_) => missed = aim * (1.0 + 1e-12),
        }
    }
    let mut limit = problem.limit.clone();
    if finish > limit.room(1.0) {
        limit.delay(finish, imbalance);
    }
    let witness = search.pack_tidily(limit.room(1.0)).unwrap_or(witness);
    problem.limit = limit;
    Ok(witness)
}

/// Tasks that need several slots, or may use only some, finish no sooner than those slots allow.
fn allow_for_confinement(problem: &mut Problem, site: &Site) {
    let (machine, imbalance) = (site.machine, problem.options.imbalance);
    let loads_of = |tasks: &[u32]| {
        let each =
            |&task: &u32| std::iter::repeat_n(site.graph.loads()[task as usize], site.demands.need(task).cpus as usize);
        tasks.iter().flat_map(each).collect_vec()
    };
    if site.demands.widest > 1 {
        problem.limit.confine(&loads_of(&site.tasks().collect_vec()), machine, &site.line, imbalance);
    }
    let confinement = |task: &u32| (site.demands.need(*task).reach, site.demands.need(*task).core);
    let confined = site.tasks().filter(|task| confinement(task) != (0, None)).into_group_map_by(confinement);
    for ((_, core), tasks) in confined {
        let slots = site.hosts_for(tasks[0]).iter().flat_map(|&host| site.slots_on(host as usize)).copied();
        let slots = slots.filter(|&slot| core.is_none_or(|core| core == machine.slot(slot).core)).collect_vec();
        // A pin confines only a task's first slot.
        let first_loads = || tasks.iter().map(|&task| site.graph.loads()[task as usize]).collect();
        let loads = if core.is_some() { first_loads() } else { loads_of(&tasks) };
        problem.limit.confine(&loads, machine, &slots, imbalance);
    }
}

/// Fills a ledger, and returns the tasks that are left over.
type Greedy<'a> = &'a dyn Fn(&mut Ledger) -> Vec<u32>;

struct Search<'a> {
    problem: &'a Problem<'a>,
    site: &'a Site<'a>,
    order: Vec<u32>,
    /// `None` if the balance limit is no obstacle.
    outlook: Option<Outlook<'a>>,
}

impl Search<'_> {
    /// With regard to NUMA nodes, if any task has several slots.
    fn pack_tidily(&self, pace: f64) -> Option<Witness> {
        let fits = [Fit::Snug, Fit::Loose].into_iter().filter(|_| self.site.demands.widest > 1);
        fits.map(|fit| self.pack_as(fit, pace, BRIEF_WORK)).find_map(Result::ok)
    }

    fn pack_as(&self, fit: Fit, pace: f64, work: usize) -> Result<Witness> {
        let Self { problem, site, order, outlook } = self;
        if outlook.as_ref().is_some_and(|outlook| outlook.is_too_soon(pace)) {
            return Err(Error::Infeasible("the tasks cannot finish so soon".into()));
        }
        let (empty, ranks) = (Ledger::new(site, pace, fit), site.tasks().collect_vec());
        let starts: [Greedy; 4] = if site.exclusive {
            [
                &|ledger| fill(ledger, order, |host| host, Turn::First),
                &|ledger| fill(ledger, order, |host| host, Turn::Next),
                &|ledger| fill(ledger, &ranks, |host| host, Turn::First),
                &|ledger| fill(ledger, &ranks, |host| host, Turn::Next),
            ]
        } else {
            [
                &|ledger| settle(ledger, order, &block_order(problem)),
                &|ledger| settle(ledger, order, &problem.limit.pack(site.graph.loads(), site.machine)),
                &|ledger| settle(ledger, order, &cyclic_order(problem)),
                &|ledger| fill(ledger, order, |host| host, Turn::Next),
            ]
        };
        let (mut closest, mut homeless) = (empty.clone(), order.clone());
        for start in starts {
            let mut ledger = empty.clone();
            let left = start(&mut ledger);
            if left.is_empty() {
                return Ok(Witness { slots: ledger.slots, fit });
            } else if left.len() < homeless.len() {
                (closest, homeless) = (ledger, left);
            }
        }
        let (stop, work) = (&problem.options.stop, work_for(order.len(), work));
        // Tasks that found no place are the likeliest to be impossible, so they and their groups are tried first.
        let suspects = homeless.iter().take(MOST_SUSPECTS).flat_map(|&task| {
            site.demands.bonds.of(task).flat_map(|(_, bond)| bond.tasks.iter().copied()).chain([task])
        });
        let suspects: HashSet<u32> = suspects.collect();
        let suspects_first = order.iter().copied().sorted_by_key(|task| !suspects.contains(task)).collect_vec();
        let exhaust = |order: &[u32], work: usize| {
            let mut ledger = empty.clone();
            backtrack(&mut ledger, order, work).map(|found| found.then_some(ledger.slots))
        };
        let stuck = homeless[0];
        let verdict = (exhaust(&suspects_first, work / 32).or_else(|| exhaust(order, work / 32)))
            .or_else(|| finish_packing(&empty, closest, homeless, order, work, stop).map(Some))
            .or_else(|| exhaust(order, if stop.is_due() { 0 } else { work }));
        let trouble = || {
            format!(
                "{} is left without a place, and needs {}",
                tasks_named(site.graph, [stuck]),
                site.needs_in_words(stuck)
            )
        };
        match verdict {
            Some(Some(slots)) => Ok(Witness { slots, fit }),
            Some(None) => Err(Error::Infeasible(format!("every packing was tried; {}", trouble()))),
            None if stop.is_due() => Err(Error::NoneFound(format!("it was stopped early; {}", trouble()))),
            None => Err(Error::NoneFound(trouble())),
        }
    }
}

/// Places the `homeless` beside the tasks in `ledger`, by ever more drastic means. `order` has all tasks, hardest first.
pub(super) fn finish_packing(
    empty: &Ledger,
    mut ledger: Ledger,
    homeless: Vec<u32>,
    order: &[u32],
    work: usize,
    stop: &Stop,
) -> Option<Vec<u32>> {
    let before = ledger.slots.clone();
    if eject(&mut ledger, homeless, work / 16, false, stop) {
        return Some(ledger.slots);
    }
    let mut ledger = empty.clone();
    let homeless = settle(&mut ledger, order, &trade(empty, &before, work / WORK_PER_TRADE, stop));
    eject(&mut ledger, homeless, work, true, stop).then_some(ledger.slots)
}
