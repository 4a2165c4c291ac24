//! Counting that rules out an early finish, which a search would take long to give up on.

use itertools::Itertools;

use crate::limits::{Amounts, Scope, Site, Stock, covers, total};

/// Forgives the rounding in sums of loads.
const ROUNDING: f64 = 1.0 + 1e-9;

pub(super) struct Outlook<'a> {
    site: &'a Site<'a>,
    appetite: Amounts,
    lightest: f64,
    /// By open host: the most of each stock that tasks can use there, however late they finish.
    usable: Vec<Amounts>,
    least_pace: f64,
}

impl<'a> Outlook<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        let sorted = |stock: Stock| {
            site.tasks().map(|task| site.appetite(task)[stock as usize]).sorted_unstable_by(f64::total_cmp)
        };
        let (smallest, largest) = (Stock::ALL.map(|stock| sums(sorted(stock))), sums(sorted(Stock::Size).rev()));
        let balances = site.opening_balances(f64::INFINITY);
        let usable_on = |&host: &u32| {
            let mut stocks = site.host_stocks(&balances, host as usize);
            let fitting = |(sums, held): (&Vec<f64>, f64)| sums.partition_point(|&sum| sum <= held * ROUNDING) - 1;
            let tasks = smallest.iter().zip(stocks).map(fitting).min().unwrap_or(0);
            stocks[Stock::Tasks as usize] = tasks as f64;
            stocks[Stock::Size as usize] = stocks[Stock::Size as usize].min(largest[tasks]);
            stocks
        };
        Self {
            site,
            appetite: total(site.tasks().map(|task| site.appetite(task))),
            lightest: site.graph.loads().iter().copied().fold(f64::INFINITY, f64::min),
            usable: site.hosts().iter().map(usable_on).collect(),
            least_pace: least_pace(site),
        }
    }

    /// Whether the job surely does not fit if a slot of speed 1 has room for `pace` of load, though later it might.
    pub fn is_too_soon(&self, pace: f64) -> bool {
        let suffices = |supply: Amounts| covers(&supply.map(|amount| amount * ROUNDING), &self.appetite);
        let hosts = self.site.hosts().iter().zip(&self.usable);
        let by_then = total(hosts.map(|(&host, &usable)| self.usable_by(pace * ROUNDING, host as usize, usable)));
        pace * ROUNDING < self.least_pace || (!suffices(by_then) && suffices(total(self.usable.iter().copied())))
    }

    fn usable_by(&self, pace: f64, host: usize, mut usable: Amounts) -> Amounts {
        let (site, mut size, mut tasks) = (self.site, 0.0, 0.0);
        let rooms = site.slots_on(host).iter().map(|&slot| pace * site.machine.slot(slot).speed);
        for room in rooms.filter(|&room| room >= self.lightest) {
            size += if site.exclusive { 1.0 } else { room };
            tasks += match (site.exclusive, self.lightest) {
                (true, _) => 1.0,
                (false, 0.0) => f64::INFINITY,
                (false, lightest) => (room / lightest).floor(),
            };
        }
        usable[Stock::Size as usize] = usable[Stock::Size as usize].min(size);
        usable[Stock::Tasks as usize] = usable[Stock::Tasks as usize].min(tasks);
        if tasks > 0.0 { usable } else { Amounts::default() }
    }
}

/// Of the first none, one, two and so on.
fn sums(amounts: impl Iterator<Item = f64>) -> Vec<f64> {
    let running = amounts.scan(0.0, |sum, amount| {
        *sum += amount;
        Some(*sum)
    });
    std::iter::once(0.0).chain(running).collect()
}

/// Where slots are shared, tasks that keep to one host finish no sooner than the largest host allows.
fn least_pace(site: &Site) -> f64 {
    let groups =
        site.demands.bonds.all.iter().filter(|bond| !site.exclusive && bond.together && bond.scope <= Scope::Host);
    let loads = groups.map(|group| group.tasks.iter().map(|&task| site.graph.loads()[task as usize]).sum::<f64>());
    let capacity = |host| site.slots_on(host).iter().map(|&slot| site.machine.slot(slot).speed).sum::<f64>();
    loads.reduce(f64::max).map_or(0.0, |load| load / (0..site.machine.hosts().len()).map(capacity).fold(0.0, f64::max))
}
