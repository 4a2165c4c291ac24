//! Tight packing: every task is given a bin at once, and bins trade tasks until none overflows.
//!
//! A bin is the slots of one kind in one NUMA node, and tasks that must share a host move as one item. Which slots a
//! task takes is not looked at, so the result is a set of hints.

use std::collections::HashMap;

use itertools::Itertools;

use super::witness::GRACE;
use crate::Stop;
use crate::limits::{Amounts, Domain, Fit, Ledger, NOWHERE, Scope, Site, Stock, total};
use crate::random::Random;

/// Less overflow than this, in average items, is rounding.
const NEGLIGIBLE: f64 = 1e-12;
/// How many of a bin's items are looked at again when it changes.
const SUSPECTS_PER_BIN: usize = 16;

/// A slot for each task, in a bin with room for it; the nearest to that within `work` trades. It starts from `hints`.
pub(super) fn trade(empty: &Ledger, hints: &[u32], work: usize, stop: &Stop) -> Vec<u32> {
    let mut packed = Bins::new(empty, hints);
    let (mut patience, mut waited) = (200 + 4 * packed.items.len(), 0);
    for step in 0..work {
        if packed.is_settled() || step % 4096 == 4095 && step > GRACE && stop.is_due() {
            break;
        }
        // Trades that change nothing pass overflow on; once those lead nowhere, a bad one starts anew.
        waited += 1;
        match packed.try_trade(waited > patience / 8, waited > patience) {
            Some(rise) if rise > NEGLIGIBLE => (patience, waited) = (patience + patience / 64, 0),
            Some(rise) if rise < -NEGLIGIBLE => waited = 0,
            _ => {}
        }
    }
    let mut slots = vec![0; hints.len()];
    for item in &packed.items {
        let is_at_hint = item.bin == packed.bin_of(hints[item.tasks[0] as usize]);
        for &task in &item.tasks {
            let is_kept = is_at_hint && packed.bin_of(hints[task as usize]) == item.bin;
            slots[task as usize] = if is_kept { hints[task as usize] } else { packed.bins[item.bin].slot };
        }
    }
    slots
}

struct Bin {
    /// Its first.
    slot: u32,
    items: Vec<usize>,
}

struct Item {
    tasks: Vec<u32>,
    appetite: Amounts,
    /// The slots and memory that it takes of its bin, if it cannot reach into others of the host.
    local: [f64; 2],
    /// Its bonds that keep apart.
    rivalries: Vec<u32>,
    bin: usize,
}

struct Bins<'a> {
    empty: &'a Ledger<'a>,
    site: &'a Site<'a>,
    bins: Vec<Bin>,
    bins_of_host: Vec<std::ops::Range<usize>>,
    items: Vec<Item>,
    /// The ledger's accounts, and then each bin's slots.
    balances: Vec<f64>,
    claims: HashMap<(u32, Domain), u32>,
    /// One over the average item's appetite.
    weights: Amounts,
    /// Items that may have a part in some overflow.
    suspects: Vec<usize>,
    is_suspect: Vec<bool>,
    random: Random,
}

impl<'a> Bins<'a> {
    fn new(empty: &'a Ledger<'a>, hints: &[u32]) -> Self {
        let site = empty.site;
        let (mut bins, mut bins_of_host, mut balances) = (Vec::new(), Vec::new(), empty.balances.clone());
        let mut roomiest = 0f64;
        for host in 0..site.machine.hosts().len() {
            let first = bins.len();
            for slots in site.split(site.slots_on(host), |slot| (slot.speed, slot.numa)) {
                bins.push(Bin { slot: slots[0], items: Vec::new() });
                balances.push(slots.iter().map(|&slot| empty.balances[slot as usize]).sum());
                roomiest = roomiest.max(slots.len() as f64);
            }
            bins_of_host.push(first..bins.len());
        }
        let items = items(site, if empty.fit == Fit::Snug { roomiest } else { 1.0 });
        let weights = total(items.iter().map(|item| item.appetite))
            .map(|sum| if sum > 0.0 { items.len() as f64 / sum } else { 0.0 });
        let (claims, is_suspect, random) = (HashMap::new(), vec![false; items.len()], Random::new(0));
        let mut packed = Self {
            empty,
            site,
            bins,
            bins_of_host,
            items,
            balances,
            claims,
            weights,
            suspects: Vec::new(),
            is_suspect,
            random,
        };
        for item in 0..packed.items.len() {
            let hinted =
                Some(packed.bin_of(hints[packed.items[item].tasks[0] as usize])).filter(|&bin| packed.suits(item, bin));
            let bin = hinted.or_else(|| (0..1000).find_map(|_| packed.random_bin(item))).unwrap_or(0);
            packed.book(item, bin, 1);
            packed.seat(item, bin);
        }
        packed
    }

    /// Past the last bin for a slot in none.
    fn bin_of(&self, slot: u32) -> usize {
        let kind = |slot: u32| (self.site.machine.slot(slot).speed, self.site.machine.slot(slot).numa);
        let bins = Some(slot)
            .filter(|&slot| slot != NOWHERE)
            .map(|slot| self.bins_of_host[self.site.machine.host_of(slot)].clone());
        bins.and_then(|mut bins| bins.find(|&bin| kind(self.bins[bin].slot) == kind(slot))).unwrap_or(self.bins.len())
    }

    fn suits(&self, item: usize, bin: usize) -> bool {
        self.bins
            .get(bin)
            .is_some_and(|bin| self.items[item].tasks.iter().all(|&task| self.empty.may_use(task, bin.slot)))
    }

    fn random_bin(&mut self, item: usize) -> Option<usize> {
        let hosts =
            self.items[item].tasks.iter().map(|&task| self.site.hosts_for(task)).min_by_key(|hosts| hosts.len())?;
        let bins = &self.bins_of_host[hosts[self.random.below(hosts.len())] as usize];
        Some(bins.start + self.random.below(bins.len())).filter(|&bin| self.suits(item, bin))
    }

    /// As (account, amount, weight).
    fn draws(&self, item: usize, bin: usize) -> [(usize, f64, f64); 6] {
        let (site, slot, Item { appetite, local, .. }) = (self.site, self.bins[bin].slot, &self.items[item]);
        let [size, memory, gpus, tasks] = Stock::ALL.map(|stock| {
            (
                site.host_account(site.machine.host_of(slot), stock),
                appetite[stock as usize],
                self.weights[stock as usize],
            )
        });
        let of_bin = (self.empty.balances.len() + bin, local[0], size.2);
        [size, memory, gpus, tasks, of_bin, (site.numa_memory_account(site.numa_of(slot)), local[1], memory.2)]
    }

    fn claim(&self, bond: u32, bin: usize) -> (u32, Domain) {
        (bond, self.site.domain(self.site.demands.bonds.all[bond as usize].scope, self.bins[bin].slot))
    }

    /// Adds an item to a bin's accounts, or takes it off them, and returns the rise in overflow.
    fn book(&mut self, item: usize, bin: usize, times: i32) -> f64 {
        let mut rise = 0.0;
        for (account, amount, weight) in self.draws(item, bin) {
            let before = self.balances[account];
            self.balances[account] -= f64::from(times) * amount;
            rise += weight * (before.min(0.0) - self.balances[account].min(0.0));
        }
        for index in 0..self.items[item].rivalries.len() {
            let count = self.claims.entry(self.claim(self.items[item].rivalries[index], bin)).or_default();
            let before = std::mem::replace(count, count.wrapping_add_signed(times));
            rise += f64::from((*count).max(1)) - f64::from(before.max(1));
        }
        rise
    }

    fn seat(&mut self, item: usize, bin: usize) {
        let left = std::mem::replace(&mut self.items[item].bin, bin);
        if let Some(Bin { items, .. }) = self.bins.get_mut(left) {
            items.retain(|&other| other != item);
        }
        self.bins[bin].items.push(item);
        for bin in [left, bin].into_iter().filter_map(|bin| self.bins.get(bin)) {
            for &other in bin.items.iter().rev().take(SUSPECTS_PER_BIN) {
                if !std::mem::replace(&mut self.is_suspect[other], true) {
                    self.suspects.push(other);
                }
            }
        }
    }

    fn is_settled(&mut self) -> bool {
        if self.crowded_item().is_none() {
            self.suspects.extend(0..self.items.len());
            self.is_suspect.fill(true);
        }
        self.crowded_item().is_none()
    }

    /// A random item with a part in some overflow.
    fn crowded_item(&mut self) -> Option<usize> {
        while !self.suspects.is_empty() {
            let index = self.random.below(self.suspects.len());
            let (item, bin) = (self.suspects[index], self.items[self.suspects[index]].bin);
            if self
                .draws(item, bin)
                .iter()
                .any(|&(account, amount, weight)| amount > 0.0 && weight * self.balances[account] < -NEGLIGIBLE)
                || self.items[item].rivalries.iter().any(|&bond| self.claims[&self.claim(bond, bin)] > 1)
            {
                return Some(item);
            }
            self.is_suspect[self.suspects.swap_remove(index)] = false;
        }
        None
    }

    /// Trades one or two items for up to two others unless overflow rises, or if `forced`. Returns the rise.
    fn try_trade(&mut self, anywhere: bool, forced: bool) -> Option<f64> {
        let is_focused = forced || !anywhere || self.random.below(2) == 0;
        let item =
            is_focused.then(|| self.crowded_item()).flatten().unwrap_or_else(|| self.random.below(self.items.len()));
        let from = self.items[item].bin;
        let to = self.random_bin(item).filter(|&to| to != from)?;
        let mut moves = [(item, from, to); 4];
        let mut count = 1;
        for (from, to, odds) in [(to, from, 7), (to, from, 2), (from, to, 2)] {
            let there = &self.bins[from].items;
            let other = there.get(self.random.below(there.len())).copied().filter(|_| self.random.below(8) < odds);
            if let Some(other) =
                other.filter(|&other| moves[..count].iter().all(|step| step.0 != other) && self.suits(other, to))
            {
                (moves[count], count) = ((other, from, to), count + 1);
            }
        }
        let rise: f64 =
            moves[..count].iter().map(|&(item, from, to)| self.book(item, from, -1) + self.book(item, to, 1)).sum();
        if rise > NEGLIGIBLE && !forced {
            moves[..count].iter().for_each(|&(item, from, to)| _ = self.book(item, to, -1) + self.book(item, from, 1));
            return None;
        }
        moves[..count].iter().for_each(|&(item, _, to)| self.seat(item, to));
        Some(rise)
    }
}

/// A task of at most `widest_local` slots stays within its bin.
fn items(site: &Site, widest_local: f64) -> Vec<Item> {
    let bonds = &site.demands.bonds;
    let item = |task: u32| {
        let group = bonds.of(task).map(|(_, bond)| bond).find(|bond| bond.together && bond.scope <= Scope::Host);
        let tasks =
            group.map_or(vec![task], |group| if group.tasks[0] == task { group.tasks.clone() } else { Vec::new() });
        let appetite = total(tasks.iter().map(|&task| site.appetite(task)));
        let is_local =
            group.map_or(f64::from(site.demands.need(task).cpus) <= widest_local, |group| group.scope == Scope::Numa);
        let held = tasks
            .iter()
            .map(|&task| site.demands.need(task))
            .filter(|need| !need.spills)
            .map(|need| need.memory as f64);
        let local = if is_local { [appetite[Stock::Size as usize], held.sum()] } else { [0.0; 2] };
        let apart = tasks.iter().flat_map(|&task| bonds.of(task)).filter(|(_, bond)| !bond.together);
        let rivalries = apart.map(|(index, _)| index).sorted_unstable().dedup().collect();
        (!tasks.is_empty()).then_some(Item { tasks, appetite, local, rivalries, bin: usize::MAX })
    };
    site.tasks().filter_map(item).collect()
}
