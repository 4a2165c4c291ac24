//! Trying every placement of a small job, which either finds one or proves that none exists.

use itertools::Itertools;

use crate::limits::{Ledger, Stock, covers, total};

/// Bounds the depth of the search.
const MOST_TASKS: usize = 96;

/// Places `tasks` on an empty ledger: `Some(false)` if that is impossible, and `None` if `work` steps do not tell.
pub(super) fn backtrack(ledger: &mut Ledger, tasks: &[u32], work: usize) -> Option<bool> {
    // Too many tasks can still be shown impossible by some of them.
    let (tasks, is_whole) = (&tasks[..tasks.len().min(MOST_TASKS)], tasks.len() <= MOST_TASKS);
    let site = ledger.site;
    let mut twins = vec![None; site.machine.hosts().len()];
    for (&earlier, &host) in site.hosts().iter().tuple_windows() {
        let (earlier, host) = (earlier as usize, host as usize);
        let can_trade = site.are_twins(earlier, host)
            && site.machine.hosts()[earlier].attachment == site.machine.hosts()[host].attachment
            && tasks
                .iter()
                .all(|&task| site.demands.reaches_host(task, earlier) == site.demands.reaches_host(task, host));
        twins[host] = can_trade.then_some(earlier);
    }
    Search { residents: vec![0; twins.len()], ledger, twins, work }.place(tasks, 0).filter(|&found| is_whole || !found)
}

/// Of placements that mirror each other, only the first in the order of the search is visited.
struct Search<'l, 's> {
    ledger: &'l mut Ledger<'s>,
    /// By host, the one before it if they are twins.
    twins: Vec<Option<usize>>,
    residents: Vec<u32>,
    work: usize,
}

impl Search<'_, '_> {
    /// The first task takes a slot on `first_host` or later.
    fn place(&mut self, tasks: &[u32], first_host: u32) -> Option<bool> {
        let Some((&task, rest)) = tasks.split_first() else { return Some(true) };
        let (site, demands) = (self.ledger.site, &self.ledger.site.demands);
        self.work = self.work.checked_sub(site.hosts().len() + tasks.len())?;
        if !self.has_stocks_for(tasks) {
            return Some(false);
        }
        let likeness = |task: u32| (demands.need(task), site.graph.loads()[task as usize], demands.bonds.indices(task));
        let next_is_alike = rest.first().is_some_and(|&next| likeness(next) == likeness(task));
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
                let core = site.machine.slot(slot);
                let state = Some((core.speed, core.numa, core.socket, self.ledger.balances[slot as usize]));
                if (slots_are_alike && state == tried) || !self.ledger.try_put(task, slot) {
                    continue;
                }
                tried = state;
                self.residents[index] += 1;
                if self.place(rest, if next_is_alike { host } else { 0 })? {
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
        let appetites = tasks.iter().map(|&task| site.appetite(task));
        let least =
            Stock::ALL.map(|stock| appetites.clone().fold(f64::INFINITY, |least, own| least.min(own[stock as usize])));
        let stocks = site.hosts().iter().map(|&host| site.host_stocks(&self.ledger.balances, host as usize));
        covers(&total(stocks.filter(|stocks| covers(stocks, &least))), &total(appetites))
    }
}
