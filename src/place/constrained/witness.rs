//! A valid placement that ignores traffic, and with it the balance limit that the constraints allow.

use itertools::Itertools;

use super::backtrack::backtrack;
use super::eject::eject;
use super::greedy::{Turn, fill, hardest_first, settle};
use crate::limits::words::tasks_named;
use crate::limits::{Fit, Ledger, Site, latest_finish};
use crate::place::{Problem, block_order, cyclic_order};
use crate::{Error, Result};

/// The steps of a search on which the answer hangs, beyond [`WORK_PER_TASK`].
const FULL_WORK: usize = 8_000_000;
/// The steps of a search for something that is only preferred, or that is tried many times.
pub(super) const BRIEF_WORK: usize = 200_000;
pub(super) const WORK_PER_TASK: usize = 100;
/// The earliest finish under constraints is sought to within this factor.
const PRECISION: f64 = 1.002;
const MOST_BISECTIONS: usize = 16;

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
    let search = Search { problem, site, order: hardest_first(site) };
    let mut missed = problem.limit.room(1.0);
    let heaviest = loads.iter().copied().fold(0.0, f64::max);
    let can_bind = !site.exclusive || site.line.iter().any(|&slot| missed * machine.slot(slot).speed < heaviest);
    match search.pack(missed, FULL_WORK) {
        Err(_) if can_bind && !problem.options.stop.is_due() => {}
        outcome => return outcome,
    }
    let mut witness = search.pack(f64::MAX.sqrt(), FULL_WORK)?;
    let mut finish = latest_finish(loads, machine, &witness.slots);
    for _ in 0..MOST_BISECTIONS {
        if finish <= missed * PRECISION {
            break;
        }
        let middle = (missed * finish).sqrt();
        match search.pack(middle, BRIEF_WORK) {
            Ok(sooner) => (finish, witness) = (latest_finish(loads, machine, &sooner.slots), sooner),
            Err(_) => missed = middle,
        }
    }
    if finish > problem.limit.room(1.0) {
        problem.limit.delay(finish, imbalance);
    }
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
        problem.limit.confine(&loads_of(&tasks), machine, &slots, imbalance);
    }
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    site: &'a Site<'a>,
    order: Vec<u32>,
}

impl Search<'_> {
    fn pack(&self, pace: f64, work: usize) -> Result<Witness> {
        let preferred = if self.site.demands.widest > 1 { &[Fit::Snug, Fit::Loose][..] } else { &[] };
        let found = preferred.iter().find_map(|&fit| self.pack_as(fit, pace, BRIEF_WORK).ok());
        found.map_or_else(|| self.pack_as(Fit::Dense, pace, work), Ok)
    }

    fn pack_as(&self, fit: Fit, pace: f64, work: usize) -> Result<Witness> {
        let Self { problem, site, order } = self;
        let (empty, ranks) = (Ledger::new(site, pace, fit), site.tasks().collect_vec());
        let starts: [&dyn Fn(&mut Ledger) -> Vec<u32>; 4] = if site.exclusive {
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
        let exhaust = |work: usize| {
            let mut ledger = empty.clone();
            backtrack(&mut ledger, order, work).map(|found| found.then_some(Witness { slots: ledger.slots, fit }))
        };
        let (mut stuck, stop) = (homeless[0], &problem.options.stop);
        let verdict = exhaust(work / 16).or_else(|| {
            match eject(&mut closest, homeless, work + WORK_PER_TASK * order.len(), true, stop) {
                Ok(()) => return Some(Some(Witness { slots: closest.slots, fit })),
                Err(left) => stuck = left[0],
            }
            if stop.is_due() { None } else { exhaust(2 * work) }
        });
        let trouble = || {
            format!(
                "{} is left without a place, and needs {}",
                tasks_named(site.graph, [stuck]),
                site.needs_in_words(stuck)
            )
        };
        match verdict {
            Some(Some(witness)) => Ok(witness),
            Some(None) => Err(Error::Infeasible(format!("every packing was tried; {}", trouble()))),
            None if stop.is_due() => Err(Error::NoneFound(format!("it was stopped early; {}", trouble()))),
            None => Err(Error::NoneFound(trouble())),
        }
    }
}
