//! Trying every placement of a small job: for any that is valid, or for the cheapest.

use itertools::Itertools;

use super::Problem;
use super::candidate::Candidate;
use crate::limits::{Demands, Fit, Ledger, Need, Site, covers, total};

/// Bounds the depth of the search.
const MOST_TASKS: usize = 96;
/// A placement must be cheaper by more than the rounding in its cost.
const CLEARLY_LESS: f64 = 1.0 - 1e-12;

/// Places `tasks` on an empty ledger: `Some(false)` if that is impossible, and `None` if `work` steps do not tell.
pub(super) fn backtrack(ledger: &mut Ledger, tasks: &[u32], work: usize) -> Option<bool> {
    // Too many tasks can still be shown impossible by some of them.
    let (tasks, is_whole) = (&tasks[..tasks.len().min(MOST_TASKS)], tasks.len() <= MOST_TASKS);
    Search::new(ledger, tasks, work, None).place(tasks, 0, 0.0).filter(|&found| is_whole || !found)
}

/// The cheapest placement that `work` steps find on an `empty` ledger, among those no more awkward than `best`.
pub(super) fn cheapest(mut empty: Ledger, tasks: &[u32], work: usize, best: Candidate, awkwardness: u64) -> Vec<u32> {
    let mut search = Search::new(&mut empty, tasks, work, Some((best, awkwardness)));
    search.place(tasks, 0, 0.0);
    search.best.map(|(best, _)| best.slots).unwrap_or_default()
}

/// As [`cheapest`], under the balance rule alone: tight loads can leave no chain of swaps to the optimum.
pub(super) fn cheapest_balanced(problem: &Problem, work: usize, best: Candidate) -> Vec<u32> {
    let Problem { graph, machine, usable, limit, .. } = problem;
    let site = Site::new(graph, machine, Demands::alike(graph, machine, Need::LEAST).into(), usable, limit.exclusive);
    cheapest(Ledger::new(&site, limit.room(1.0), Fit::Dense), &site.tasks().collect_vec(), work, best, 0)
}

/// Of placements that mirror each other, only the first in the order of the search is visited.
struct Search<'l, 's> {
    ledger: &'l mut Ledger<'s>,
    /// By host, the one before it if they can trade their tasks.
    twins: Vec<Option<usize>>,
    residents: Vec<u32>,
    work: usize,
    /// The placement to beat, and the most awkwardness; `None` if any valid placement will do.
    best: Option<(Candidate, u64)>,
}

impl<'l, 's> Search<'l, 's> {
    fn new(ledger: &'l mut Ledger<'s>, tasks: &[u32], work: usize, best: Option<(Candidate, u64)>) -> Self {
        let (site, hosts) = (ledger.site, ledger.site.machine.hosts());
        let mut twins = vec![None; hosts.len()];
        for (earlier, host) in site.hosts().iter().map(|&host| host as usize).tuple_windows() {
            let reaches_both =
                |&task: &u32| site.demands.reaches_host(task, earlier) == site.demands.reaches_host(task, host);
            let can_trade = hosts[earlier].attachment == hosts[host].attachment
                && site.are_twins(earlier, host)
                && tasks.iter().all(reaches_both);
            twins[host] = can_trade.then_some(earlier);
        }
        Self { residents: vec![0; hosts.len()], ledger, twins, work, best }
    }

    /// The first task takes a slot on `first_host` or later. `cost` is that among the placed tasks.
    fn place(&mut self, tasks: &[u32], first_host: u32, cost: f64) -> Option<bool> {
        if let Some((best, awkwardness)) = &self.best
            && (cost >= best.cost * CLEARLY_LESS || self.ledger.total_awkwardness > *awkwardness)
        {
            return Some(false);
        }
        let Some((&task, rest)) = tasks.split_first() else {
            self.best.iter_mut().for_each(|(best, _)| *best = Candidate { slots: self.ledger.slots.clone(), cost });
            return Some(self.best.is_none());
        };
        let (site, demands, weighs_traffic) = (self.ledger.site, &self.ledger.site.demands, self.best.is_some());
        self.work = self.work.checked_sub(site.hosts().len() + tasks.len())?;
        if !self.has_stocks_for(tasks) {
            return Some(false);
        }
        let next_is_alike =
            !weighs_traffic && rest.first().is_some_and(|&next| site.likeness(next) == site.likeness(task));
        let slots_are_alike =
            tasks.iter().all(|&task| demands.need(task).cpus == 1 && demands.need(task).core.is_none());
        for &host in site.hosts_for(task).iter().filter(|&&host| host >= first_host) {
            let index = host as usize;
            let is_mirror = self.twins[index].is_some_and(|twin| self.residents[twin] + self.residents[index] == 0);
            if is_mirror || !self.ledger.may_fit_on(task, index) {
                continue;
            }
            let mut tried = None;
            for &slot in site.slots_on(index) {
                self.work = self.work.checked_sub(1)?;
                let (core, leaf) = (site.machine.slot(slot), site.machine.hierarchy().leaf_of_slot[slot as usize]);
                let company = weighs_traffic.then(|| (leaf, self.ledger.slots.iter().position(|&other| other == slot)));
                let state = Some((core.speed, core.numa, core.socket, self.ledger.balances[slot as usize], company));
                if (slots_are_alike && state == tried) || !self.ledger.try_put(task, slot) {
                    continue;
                }
                tried = state;
                self.residents[index] += 1;
                let cost = if weighs_traffic { cost + self.ledger.cost_at(task, slot) } else { 0.0 };
                if self.place(rest, if next_is_alike { host } else { 0 }, cost)? {
                    return Some(true);
                }
                self.residents[index] -= 1;
                self.ledger.lift(task);
            }
        }
        Some(false)
    }

    /// Leaves out the hosts that are too full for any of the tasks.
    fn has_stocks_for(&self, tasks: &[u32]) -> bool {
        let site = self.ledger.site;
        let (least, appetite) = (site.least_appetite(tasks), total(tasks.iter().map(|&task| site.appetite(task))));
        let stocks = site.hosts().iter().map(|&host| site.host_stocks(&self.ledger.balances, host as usize));
        covers(&total(stocks.filter(|stocks| covers(stocks, &least))), &appetite)
    }
}
