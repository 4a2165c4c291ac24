//! Finding room for the tasks that are left over, by putting out others that then look for room in turn.
//!
//! A task grows dearer to put out each time that it finds no room, as in guided ejection search.

use itertools::Itertools;

use super::greedy::{beside_partner, best_on_host};
use super::witness::GRACE;
use crate::Stop;
use crate::limits::{Ledger, NOWHERE, total};
use crate::random::Random;

/// How many places a task without room compares.
const TRIALS: usize = 24;
/// How many random moves follow each ejection, so that spare room shifts about.
const SHAKES: usize = 8;

/// Places the `homeless` within `work` steps, if it can.
///
/// With `shake`, tasks that are not in the way move too, which solves tighter jobs.
pub(super) fn eject(ledger: &mut Ledger, mut homeless: Vec<u32>, work: usize, shake: bool, stop: &Stop) -> bool {
    if homeless.is_empty() {
        return true;
    }
    let mut search = Search::new(ledger);
    homeless.reverse();
    while let Some(task) = homeless.pop() {
        if search.take_free_place(task) {
            continue;
        }
        if search.work > work || (search.work > GRACE && stop.is_due()) {
            return false;
        }
        search.prices[task as usize] += search.bulks[task as usize];
        match search.cheapest_ejection(task) {
            Some((slot, victims)) => {
                victims.iter().for_each(|&victim| search.lift(victim));
                search.put(task, slot);
                homeless.extend(victims);
            }
            None => homeless.push(task),
        }
        (0..if shake { SHAKES } else { 0 }).for_each(|_| search.shake());
    }
    true
}

struct Search<'l, 's> {
    ledger: &'l mut Ledger<'s>,
    /// The placed tasks, by host.
    residents: Vec<Vec<u32>>,
    /// By task: its appetite against the average.
    bulks: Vec<f64>,
    /// By task: what putting it out costs.
    prices: Vec<f64>,
    random: Random,
    work: usize,
}

impl<'l, 's> Search<'l, 's> {
    fn new(ledger: &'l mut Ledger<'s>) -> Self {
        let site = ledger.site;
        let mut residents = vec![Vec::new(); site.machine.hosts().len()];
        for (task, &slot) in (0..).zip(&ledger.slots).filter(|&(_, &slot)| slot != NOWHERE) {
            residents[site.machine.host_of(slot)].push(task);
        }
        let totals = total(site.tasks().map(|task| site.appetite(task)));
        let bulk = |task: u32| {
            let shares = site.appetite(task).into_iter().zip(totals).filter(|&(_, total)| total > 0.0);
            shares.map(|(own, total)| own / total).sum::<f64>()
        };
        let bulks = site.tasks().map(bulk).collect_vec();
        Self { ledger, residents, prices: bulks.clone(), bulks, random: Random::new(0), work: 0 }
    }

    fn put(&mut self, task: u32, slot: u32) {
        self.ledger.put(task, slot);
        self.residents[self.ledger.site.machine.host_of(slot)].push(task);
    }

    fn lift(&mut self, task: u32) {
        let host = self.ledger.site.machine.host_of(self.ledger.lift(task));
        self.residents[host].retain(|&other| other != task);
    }

    fn pick(&mut self, among: &[u32]) -> u32 {
        among[self.random.below(among.len())]
    }

    fn take_free_place(&mut self, task: u32) -> bool {
        let partner = beside_partner(self.ledger, task);
        let hosts = partner.as_ref().map_or(self.ledger.site.hosts_for(task), |(hosts, _)| hosts);
        let (before, after) = hosts.split_at(self.random.below(hosts.len()));
        let free = after.iter().chain(before).find_map(|&host| best_on_host(self.ledger, task, host as usize, None));
        self.work += if free.is_some() { 1 } else { hosts.len() / 4 + 1 };
        free.map(|slot| self.put(task, slot)).is_some()
    }

    /// A slot that suits the task, often beside its partners.
    fn random_place(&mut self, task: u32) -> Option<u32> {
        let site = self.ledger.site;
        let partner = beside_partner(self.ledger, task).filter(|_| self.random.below(3) > 0);
        let host = self.pick(partner.as_ref().map_or(site.hosts_for(task), |(hosts, _)| hosts));
        let slots = site.slots_on(host as usize);
        let (before, after) = slots.split_at(self.random.below(slots.len()));
        after.iter().chain(before).copied().find(|&slot| {
            self.work += 1;
            self.ledger.suitable_run(task, slot).is_some()
        })
    }

    fn cheapest_ejection(&mut self, task: u32) -> Option<(u32, Vec<u32>)> {
        let trials = (0..TRIALS).filter_map(|_| {
            let slot = self.random_place(task)?;
            let mut lifted = Vec::new();
            let cleared = self.clear(task, slot, &mut lifted);
            lifted.iter().for_each(|&(victim, slot)| self.ledger.put(victim, slot));
            let price: f64 = lifted.iter().map(|&(victim, _)| self.prices[victim as usize]).sum();
            cleared.map(|()| (price, slot, lifted.into_iter().map(|(victim, _)| victim).collect()))
        });
        trials.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, slot, victims)| (slot, victims))
    }

    /// Lifts tasks from the ledger until `task` fits on `slot`, and notes where they were.
    fn clear(&mut self, task: u32, slot: u32, lifted: &mut Vec<(u32, u32)>) -> Option<()> {
        let site = self.ledger.site;
        let run = site.run(task, slot)?;
        for (index, bond) in site.demands.bonds.of(task) {
            if self.ledger.keeps(index, bond, run) {
                continue;
            }
            self.work += bond.tasks.len();
            for &other in &bond.tasks {
                let meets =
                    |theirs| site.domains(bond.scope, theirs).any(|at| site.domains(bond.scope, run).contains(&at));
                if self.ledger.run_of(other).is_some_and(|theirs| bond.together || meets(theirs)) {
                    lifted.push((other, self.ledger.lift(other)));
                }
            }
        }
        let residents = &self.residents[site.machine.host_of(slot)];
        for (account, amount) in site.draws(task, run) {
            while amount > self.ledger.balances[account] {
                let lacking = amount - self.ledger.balances[account];
                self.work += residents.len();
                let offers = residents.iter().filter_map(|&other| {
                    let theirs = self.ledger.run_of(other)?;
                    let (_, freed) =
                        site.draws(other, theirs).find(|&(drawn, freed)| drawn == account && freed > 0.0)?;
                    let price = self.prices[other as usize] * f64::from(5.0 + self.random.signed());
                    Some((price / freed.min(lacking), other))
                });
                let (_, victim) = offers.min_by(|a, b| a.0.total_cmp(&b.0))?;
                lifted.push((victim, self.ledger.lift(victim)));
            }
        }
        Some(())
    }

    /// Moves a random task, or swaps it with one in its way, if that fits.
    fn shake(&mut self) {
        let site = self.ledger.site;
        let task = self.random.below(site.tasks().len()) as u32;
        let from = self.ledger.slots[task as usize];
        let Some(to) = self.random_place(task).filter(|&to| from != NOWHERE && to != from) else { return };
        let there = &self.residents[site.machine.host_of(to)];
        self.work += 1 + there.len() / 8;
        let other = there.iter().copied().find(|&other| self.ledger.slots[other as usize] == to);
        let moves = std::iter::once((task, from, to)).chain(other.map(|other| (other, to, from)));
        if self.ledger.try_moves(moves.clone(), |_| true) {
            for (task, from, to) in moves {
                self.residents[site.machine.host_of(from)].retain(|&other| other != task);
                self.residents[site.machine.host_of(to)].push(task);
            }
        }
    }
}
