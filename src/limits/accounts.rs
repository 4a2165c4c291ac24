//! Everything that tasks use up, as numbered accounts: what each holds, and what a task draws from them.

use itertools::Itertools;

use super::site::gpus_of;
use super::{Scope, Site};

/// Forgives the rounding in a host's sum of loads; its slots' accounts are exact.
const HOST_ROUNDING: f64 = 1.0 + 1e-9;

/// What every host has an account of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stock {
    /// Slots, or load where slots are shared.
    Size,
    Memory,
    Gpus,
    /// The count that is granted.
    Tasks,
}

impl Stock {
    pub const ALL: [Self; 4] = [Self::Size, Self::Memory, Self::Gpus, Self::Tasks];
}

/// An amount of each [`Stock`].
pub(crate) type Amounts = [f64; Stock::ALL.len()];

pub(crate) fn total(amounts: impl IntoIterator<Item = Amounts>) -> Amounts {
    amounts.into_iter().fold(Amounts::default(), |sum, next| std::array::from_fn(|stock| sum[stock] + next[stock]))
}

pub(crate) fn covers(supply: &Amounts, demand: &Amounts) -> bool {
    supply.iter().zip(demand).all(|(supply, demand)| supply >= demand)
}

/// The accounts are those of the slots, then of the hosts, then of the NUMA nodes' memory and share.
impl Site<'_> {
    #[inline]
    pub fn host_account(&self, host: usize, stock: Stock) -> usize {
        self.machine.slot_count() + host * Stock::ALL.len() + stock as usize
    }

    #[inline]
    pub fn numa_memory_account(&self, numa: u32) -> usize {
        self.host_account(self.machine.hosts().len(), Stock::Size) + 2 * numa as usize
    }

    #[inline]
    fn numa_share_account(&self, numa: u32) -> usize {
        self.numa_memory_account(numa) + 1
    }

    /// What a task takes of its host.
    #[inline]
    pub fn appetite(&self, task: u32) -> Amounts {
        let mut appetite = self.demands.need(task).appetite();
        appetite[Stock::Size as usize] = self.size(task);
        appetite
    }

    /// Of each stock, the least that any of `tasks` takes.
    pub fn least_appetite(&self, tasks: &[u32]) -> Amounts {
        let of =
            |stock: Stock| tasks.iter().map(|&task| self.appetite(task)[stock as usize]).fold(f64::INFINITY, f64::min);
        Stock::ALL.map(of)
    }

    /// What a task draws on `slots`, as (account, amount).
    #[inline]
    pub fn draws<'s>(&'s self, task: u32, slots: &'s [u32]) -> impl Iterator<Item = (usize, f64)> + 's {
        let (need, each) = (self.demands.need(task), if self.exclusive { 1.0 } else { self.size(task) });
        let first_of_host = self.host_account(self.machine.host_of(slots[0]), Stock::Size);
        let memory = if need.spills { 0 } else { u128::from(need.memory) };
        let by_numa = self.split(if memory > 0 || self.spread { slots } else { &[] }, |slot| slot.numa);
        let of_numa_nodes = by_numa.flat_map(move |part| {
            let (numa, memory) = (self.numa_of(part[0]), memory * part.len() as u128 / slots.len() as u128);
            [(self.numa_memory_account(numa), memory as f64), (self.numa_share_account(numa), part.len() as f64)]
        });
        let of_slots = slots.iter().map(move |&slot| (slot as usize, each));
        of_slots.chain((first_of_host..).zip(self.appetite(task))).chain(of_numa_nodes)
    }

    /// The share of the open slots that the tasks with at least `width` of them take.
    pub fn fill(&self, width: u32) -> f64 {
        let wide = self.demands.needs.iter().map(|need| need.cpus).filter(|&cpus| cpus >= width);
        wide.map(f64::from).sum::<f64>() / self.line.len() as f64
    }

    /// What each account holds before any task is placed, if a slot of speed 1 has room for `pace` of load.
    pub fn opening_balances(&self, pace: f64) -> Vec<f64> {
        let hosts = self.machine.hosts();
        let mut balances = vec![f64::INFINITY; self.numa_memory_account(self.numa_nodes(hosts.len() - 1).end)];
        let room = |slot: u32| if self.exclusive { 1.0 } else { pace * self.machine.slot(slot).speed };
        self.line.iter().for_each(|&slot| balances[slot as usize] = room(slot));
        let widths = self.demands.needs.iter().filter(|_| self.spread).map(|need| need.cpus).dedup().unique();
        let fills = widths.map(|width| (width, self.fill(width))).collect_vec();
        // Whole tasks must be able to add up to a share. Taken widest first, they can, with this much to spare.
        let share = |slots: usize| {
            let enough = fills.iter().map(|&(width, fill)| (fill * slots as f64).ceil() + f64::from(width - 1));
            enough.fold(0.0, f64::max).min(slots as f64)
        };
        for (index, host) in hosts.iter().enumerate() {
            let (slots, shape) = (self.slots_on(index), &host.shape);
            let size = match (self.exclusive, self.spread) {
                (true, true) => share(slots.len()),
                (true, false) => slots.len() as f64,
                (false, _) => slots.iter().map(|&slot| room(slot)).sum::<f64>() * HOST_ROUNDING,
            };
            let memory = shape.memory.or_else(|| shape.numa_memory.iter().copied().sum1());
            let tasks = host.max_tasks.filter(|_| self.exclusive).map_or(f64::INFINITY, f64::from);
            let stocks =
                [size, memory.map_or(f64::INFINITY, |bytes| bytes as f64), gpus_of(host).count() as f64, tasks];
            balances[self.host_account(index, Stock::Size)..][..stocks.len()].copy_from_slice(&stocks);
            for (numa, &bytes) in self.numa_nodes(index).zip(&shape.numa_memory) {
                balances[self.numa_memory_account(numa)] = bytes as f64;
            }
            if self.spread {
                for (numa, slots) in slots.iter().map(|&slot| self.numa_of(slot)).counts() {
                    balances[self.numa_share_account(numa)] = share(slots);
                }
            }
        }
        balances
    }

    /// What `balances` hold for a host.
    #[inline]
    pub fn host_stocks(&self, balances: &[f64], host: usize) -> Amounts {
        Stock::ALL.map(|stock| balances[self.host_account(host, stock)])
    }

    /// What `balances` hold in the domain of `slot`, at most.
    pub fn domain_stocks(&self, balances: &[f64], scope: Scope, slot: u32) -> Amounts {
        let (domain, host) = (self.domain(scope, slot), self.machine.host_of(slot));
        if scope == Scope::Switch {
            return total(self.hosts_at(domain.0).iter().map(|&host| self.host_stocks(balances, host as usize)));
        }
        let inside = self.slots_on(host).iter().filter(|&&slot| self.domain(scope, slot) == domain);
        let mut stocks = self.host_stocks(balances, host);
        let size = &mut stocks[Stock::Size as usize];
        *size = size.min(
            inside.map(|&slot| balances[slot as usize]).sum::<f64>() * if self.exclusive { 1.0 } else { HOST_ROUNDING },
        );
        stocks
    }
}
