//! Proofs by counting that no placement exists, each naming the constraint and the shortfall.

use itertools::Itertools;

use super::accounts::{Amounts, Stock, covers, total};
use super::words::{bytes, counted, tasks_named};
use super::{Bond, Need, Scope, Site};
use crate::{Error, Result};

/// Up to this many sets of hosts are searched for those that lie within others.
const MOST_NESTED_REACHES: usize = 64;
/// The most needs for which places are counted, in each set of hosts and by each measure.
const MOST_PROBES: usize = 12;

/// Fails if counting shows that the tasks cannot all be placed, whatever their loads.
pub(crate) fn rule_out(site: &Site) -> Result<()> {
    let prover = Prover { site, balances: site.opening_balances(f64::INFINITY) };
    let by_reach = site.tasks().into_group_map_by(|&task| site.demands.need(task).reach as usize);
    let reaches = by_reach.keys().copied().chain([0]).sorted().dedup().collect_vec();
    let confined = |outer: usize| {
        let within =
            |inner: &usize| site.reaches[*inner].iter().all(|host| site.reaches[outer].binary_search(host).is_ok());
        let nested = outer == 0 || reaches.len() <= MOST_NESTED_REACHES;
        let inner = if nested { reaches.iter().copied().filter(within).collect() } else { vec![outer] };
        inner.iter().filter_map(|inner| by_reach.get(inner)).flatten().copied().sorted_unstable().collect_vec()
    };
    let proof = (reaches.iter().find_map(|&reach| prover.no_hosts(reach, by_reach.get(&reach)?)))
        .or_else(|| prover.core_pins())
        .or_else(|| reaches.iter().rev().find_map(|&reach| prover.shortage(reach, &confined(reach))))
        .or_else(|| site.demands.bonds.all.iter().find_map(|bond| prover.bond(bond)))
        .or_else(|| prover.too_many_groups());
    proof.map_or(Ok(()), |proof| Err(Error::Infeasible(proof)))
}

struct Prover<'a> {
    site: &'a Site<'a>,
    balances: Vec<f64>,
}

/// An amount of a stock, in words.
fn amount(stock: Stock, amount: f64) -> String {
    match stock {
        Stock::Size => counted(amount, "core"),
        Stock::Memory => format!("{} of memory", bytes(amount)),
        Stock::Gpus => counted(amount, "GPU"),
        Stock::Tasks => counted(amount, "granted place"),
    }
}

/// "… need …, but `holder` …: … short", for the first stock that falls short.
fn shortfall(needers: &str, demand: Amounts, holder: &str, supply: Amounts) -> Option<String> {
    let stock = Stock::ALL.into_iter().find(|&stock| demand[stock as usize] > supply[stock as usize])?;
    let (demand, supply) = (demand[stock as usize], supply[stock as usize]);
    let [demand, supply, short] = [demand, supply, demand - supply].map(|figure| amount(stock, figure));
    Some(format!("{needers} {demand}, but {holder} {supply}: {short} short"))
}

fn most(amounts: impl Iterator<Item = Amounts>) -> Amounts {
    amounts.fold(Amounts::default(), |most, next| std::array::from_fn(|stock| most[stock].max(next[stock])))
}

impl Prover<'_> {
    fn stocks(&self, host: u32) -> Amounts {
        self.site.host_stocks(&self.balances, host as usize)
    }

    fn need(&self, tasks: &[u32]) -> String {
        let verb = if tasks.len() == 1 { "needs" } else { "need" };
        format!("{} {verb}", tasks_named(self.site.graph, tasks.iter().copied()))
    }

    /// "the usable hosts with feature …".
    fn hosts(&self, reach: usize) -> String {
        let spread = if self.site.spread { "under --spread" } else { "" };
        ["the usable hosts", &self.site.demands.reaches[reach].reason, spread]
            .iter()
            .filter(|part| !part.is_empty())
            .join(" ")
    }

    fn no_hosts(&self, reach: usize, tasks: &[u32]) -> Option<String> {
        let asked = &self.site.demands.reaches[reach];
        let trouble = match asked.hosts.len() {
            0 => "there is none",
            _ => "each such host is drained, fully reserved, not granted or on another island",
        };
        let proof = || format!("{} a host {}, but {trouble}", self.need(tasks), asked.reason);
        self.site.reaches[reach].is_empty().then(proof)
    }

    fn core_pins(&self) -> Option<String> {
        let site = self.site;
        let pin = |task: u32| Some(((site.demands.need(task).reach as usize, site.demands.need(task).core?), task));
        site.tasks().filter_map(pin).into_group_map().into_iter().sorted().find_map(|((reach, core), tasks)| {
            let slots = site.reaches[reach].iter().flat_map(|&host| site.slots_on(host as usize));
            let starts = slots.filter(|&&slot| site.machine.slot(slot).core == core).collect_vec();
            let (need, hosts) = (self.need(&tasks), self.hosts(reach));
            let cramped = tasks.iter().find(|&&task| starts.iter().all(|&&slot| site.run(task, slot).is_none()));
            if starts.is_empty() {
                Some(format!("{need} pinned core {core}, but on {hosts} it is reserved, not granted or absent"))
            } else if let Some(&task) = cramped {
                let (need, cpus) = (self.need(&[task]), site.demands.need(task).cpus);
                Some(format!("{need} {cpus} cores of one kind from pinned core {core} on, but {hosts} have fewer"))
            } else {
                let (room, short) = (starts.len(), tasks.len().saturating_sub(starts.len()));
                let proof = format!("{need} pinned core {core}, but on {hosts} it holds {room}: {short} short");
                (site.exclusive && short > 0).then_some(proof)
            }
        })
    }

    /// For `tasks` that can only be on the hosts of `reach`.
    fn shortage(&self, reach: usize, tasks: &[u32]) -> Option<String> {
        let (site, hosts) = (self.site, self.hosts(reach));
        let stocks = || site.reaches[reach].iter().map(|&host| self.stocks(host));
        let largest = most(stocks());
        if let Some(&task) = tasks.iter().find(|&&task| !covers(&largest, &site.appetite(task))) {
            return shortfall(&self.need(&[task]), site.appetite(task), &format!("{hosts} each have at most"), largest);
        }
        let demand = total(tasks.iter().map(|&task| site.appetite(task)));
        let needers = if tasks.len() == site.tasks().len() { "the tasks need".into() } else { self.need(tasks) };
        shortfall(&needers, demand, &format!("{hosts} have"), total(stocks())).or_else(|| {
            let needs = tasks.iter().map(|&task| Need { core: None, reach: 0, ..*site.demands.need(task) });
            let needs = needs.dedup().sorted_unstable().dedup().collect_vec();
            let measures: [fn(&Need) -> Need; 4] = [
                |need| Need { cpus: need.cpus, ..Need::LEAST },
                |need| Need { gpus: need.gpus, ..Need::LEAST },
                |need| Need { memory: need.memory, spills: need.spills, ..Need::LEAST },
                |need| *need,
            ];
            let probes = |measure| needs.iter().map(measure).sorted_unstable().rev().dedup().take(MOST_PROBES);
            measures.into_iter().flat_map(probes).unique().find_map(|probe| self.too_few_places(reach, tasks, probe))
        })
    }

    /// Counts the places for tasks that need at least `probe`.
    fn too_few_places(&self, reach: usize, tasks: &[u32], probe: Need) -> Option<String> {
        let site = self.site;
        let in_one_numa_node = probe.memory > 0 && !probe.spills && probe.cpus == 1;
        let needy = tasks.iter().copied().filter(|&task| {
            let need = site.demands.need(task);
            let as_confined = !in_one_numa_node || (need.cpus == 1 && !need.spills);
            need.cpus >= probe.cpus && need.gpus >= probe.gpus && need.memory >= probe.memory && as_confined
        });
        let needy = needy.collect_vec();
        let each = [if site.exclusive { probe.cpus.into() } else { 0.0 }, probe.memory as f64, probe.gpus.into(), 1.0];
        let (mut places, mut limits) = (0.0, Vec::new());
        for &host in &site.reaches[reach] {
            let times = |stock: Stock| (self.stocks(host)[stock as usize] / each[stock as usize]).floor();
            let of_one_kind = site.kinds_on(host as usize).map(|kind| (kind.len() as f64 / each[0]).floor()).sum();
            let bounds = [
                (times(Stock::Size).min(of_one_kind), "free cores of one kind"),
                (times(Stock::Memory), "memory"),
                (times(Stock::Gpus), "GPUs"),
                (times(Stock::Tasks), "granted counts"),
                (
                    if in_one_numa_node { self.numa_places(host as usize, each[1]) } else { f64::INFINITY },
                    "the memory of NUMA nodes, which spill = true lifts",
                ),
            ];
            let least = bounds.iter().fold(f64::INFINITY, |least, (bound, _)| least.min(*bound));
            places += least;
            if places >= needy.len() as f64 {
                return None;
            }
            limits.extend(bounds.iter().find(|(bound, _)| *bound == least).map(|(_, limit)| *limit));
        }
        let wants = Stock::ALL[..3].iter().filter(|&&stock| each[stock as usize] > 0.0);
        let wants = wants.map(|&stock| amount(stock, each[stock as usize])).join(" and ");
        let (need, hosts, short) = (self.need(&needy), self.hosts(reach), needy.len() as f64 - places);
        let limits = limits.into_iter().unique().join(" and ");
        Some(format!(
            "{need} at least {wants} apiece, but {hosts} hold {places} such: {short} short, limited by {limits}"
        ))
    }

    /// How many single-slot tasks of `memory` bytes a host's NUMA nodes hold.
    fn numa_places(&self, host: usize, memory: f64) -> f64 {
        let site = self.site;
        let nodes = site.slots_on(host).iter().map(|&slot| site.numa_of(slot)).sorted_unstable().dedup_with_count();
        let places = |(slots, numa): (usize, u32)| {
            let by_memory = (self.balances[site.numa_memory_account(numa)] / memory).floor();
            if site.exclusive { by_memory.min(slots as f64) } else { by_memory }
        };
        nodes.map(places).sum()
    }

    /// One slot of each domain on `hosts`.
    fn domains(&self, scope: Scope, hosts: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
        let slots = hosts.flat_map(|host| self.site.slots_on(host as usize)).copied();
        let domain = move |slot: &u32| self.site.domain(scope, *slot);
        slots.dedup_by(move |a, b| domain(a) == domain(b)).unique_by(domain)
    }

    fn bond(&self, bond: &Bond) -> Option<String> {
        let (site, noun) = (self.site, bond.scope.noun());
        let names = |tasks: &[u32]| tasks_named(site.graph, tasks.iter().copied());
        if bond.together {
            let narrowest = bond.tasks.iter().copied().min_by_key(|&task| site.hosts_for(task).len())?;
            let hosts = site.hosts_for(narrowest).iter().copied();
            let hosts = hosts.filter(|&host| site.demands.partners_reach(narrowest, host as usize));
            let stocks = || {
                self.domains(bond.scope, hosts.clone()).map(|slot| site.domain_stocks(&self.balances, bond.scope, slot))
            };
            let demand = total(bond.tasks.iter().map(|&task| site.appetite(task)));
            if stocks().any(|stocks| covers(&stocks, &demand)) {
                return None;
            }
            let kept = format!("{} are kept together on one {noun}", names(&bond.tasks));
            if stocks().next().is_none() {
                return Some(format!("{kept}, but their features and pins allow no host in common"));
            }
            return shortfall(
                &format!("{kept} and need"),
                demand,
                "each that they may use has at most",
                most(stocks()),
            )
            .or_else(|| Some(format!("{kept}, but none has the cores, memory and GPUs for them all at once")));
        }
        let joined = |&task: &u32| {
            let closer = site.demands.bonds.of(task).filter(|(_, other)| {
                other.together && (other.scope == bond.scope || (other.scope < bond.scope && bond.scope >= Scope::Host))
            });
            closer.map(move |(index, _)| (index, task))
        };
        let joined = bond.tasks.iter().flat_map(joined).sorted_unstable().tuple_windows().find(|(a, b)| a.0 == b.0);
        if let Some(((_, a), (_, b))) = joined {
            return Some(format!("{} are kept both together and apart, on one {noun}", names(&[a, b])));
        }
        let by_reach = bond.tasks.iter().copied().into_group_map_by(|&task| site.demands.need(task).reach as usize);
        by_reach.into_iter().sorted().chain([(0, bond.tasks.clone())]).find_map(|(reach, tasks)| {
            let found = self.domains(bond.scope, site.reaches[reach].iter().copied()).take(tasks.len()).count();
            let (kept, hosts, short) = (names(&tasks), self.hosts(reach), tasks.len() - found);
            (short > 0)
                .then(|| format!("{kept} are kept apart, a {noun} each, but {hosts} offer {found}: {short} short"))
        })
    }

    /// Counts the places for whole groups, of which a host may hold fewer than its cores suggest.
    fn too_many_groups(&self) -> Option<String> {
        let site = self.site;
        let bonds =
            site.demands.bonds.all.iter().filter(|bond| site.exclusive && bond.together && bond.scope == Scope::Host);
        let sizes = bonds.map(|bond| bond.tasks.iter().map(|&task| site.size(task)).sum::<f64>());
        let sizes = sizes.sorted_by(|a, b| b.total_cmp(a)).collect_vec();
        sizes.iter().dedup().take(MOST_PROBES).find_map(|&size| {
            let groups = sizes.partition_point(|&other| other >= size) as f64;
            let places: f64 = site.hosts().iter().map(|&host| (self.stocks(host)[Stock::Size as usize] / size).floor()).sum();
            let (hosts, short) = (self.hosts(0), groups - places);
            (short > 0.0).then(|| {
                format!("{groups} groups kept together need at least {size} cores each, but {hosts} hold {places} such: {short} short")
            })
        })
    }
}
