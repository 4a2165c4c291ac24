//! How many of the job's tasks each host can take, and which hosts a proposal comes to under the constraints.

use std::sync::Arc;

use itertools::Itertools;

use crate::limits::{self, Demands, LoadLimit, Stock, total};
use crate::place::constrained::{Constrained, Turn, failure_on_all, fill, hardest_first};
use crate::planning::Plan;
use crate::planning::setting::Setting;
use crate::{Error, Job, Machine, Options, Result};

/// How many hosts, of those that the most confined task may use, become the centre of a proposal.
const SCARCE_CENTRES: usize = 2;
/// Among how many of the hardest needs that task is sought.
const SCARCE_NEEDS: usize = 8;

pub(super) struct Offers<'a> {
    pub machine: &'a Machine,
    /// By host. Where tasks differ in their needs, this is for average tasks.
    pub places: Vec<u32>,
    /// By host: the most of its places that are all equally near each other.
    pub closest_places: Vec<u32>,
    /// By host: which of the islands that can take the job it is on, if it has places.
    pub island_of: Vec<usize>,
    pub free_slots: usize,
    pub slots_too_slow: usize,
    options: &'a Options,
    islands: Vec<Island<'a>>,
}

struct Island<'a> {
    latest_finish: f64,
    free: Vec<u32>,
    /// Where counting places is not enough to know that the job fits.
    packer: Option<Constrained<'a>>,
}

impl<'a> Offers<'a> {
    pub fn new(job: &'a Job, machine: &'a Machine, options: &'a Options) -> Result<Self> {
        let (hosts, islands) = (machine.hosts().len(), limits::islands(machine)?);
        let mut offers = Self {
            machine,
            places: vec![0; hosts],
            closest_places: vec![0; hosts],
            island_of: vec![0; hosts],
            free_slots: islands.iter().map(Vec::len).sum(),
            slots_too_slow: 0,
            options,
            islands: Vec::new(),
        };
        let demands = Arc::new(Demands::new(job, machine)?);
        let failures =
            islands.into_iter().filter_map(|free| Some((free[0], offers.add(job, &demands, free).err()?))).collect();
        if offers.islands.is_empty() { Err(failure_on_all(machine, failures)) } else { Ok(offers) }
    }

    fn add(&mut self, job: &'a Job, demands: &Arc<Demands>, free: Vec<u32>) -> Result<()> {
        let (machine, options, loads) = (self.machine, self.options, job.graph.loads());
        let constrain = || Constrained::on(job, machine, options, demands.clone(), &free, false);
        let mut packer = (!demands.ask_nothing()).then(constrain).transpose()?;
        let (mut seats, latest_finish) = match &packer {
            Some(packer) => (packer.problem.usable.clone(), packer.problem.limit.room(1.0)),
            None => {
                let granted = limits::granted(machine, &free, false);
                if let Some(short @ 1..) = loads.len().checked_sub(granted.len()) {
                    let (tasks, free) = (loads.len(), granted.len());
                    return Err(Error::Infeasible(format!(
                        "{tasks} tasks need a core each, but {free} are free: {short} short"
                    )));
                }
                let latest_finish = LoadLimit::new(loads, machine, &granted, options.imbalance)?.room(1.0);
                (granted, latest_finish)
            }
        };
        let (lightest, heaviest) =
            loads.iter().fold((f64::INFINITY, 0f64), |(low, high), &load| (low.min(load), high.max(load)));
        let (all_seats, mut suit_all) = (seats.len(), true);
        seats.retain(|&slot| {
            let room = latest_finish * machine.slot(slot).speed;
            suit_all &= !(lightest..heaviest).contains(&room);
            room >= lightest
        });
        self.slots_too_slow += all_seats - seats.len();
        packer = if suit_all {
            packer.filter(|packer| !packer.has_seats())
        } else {
            Some(packer.map_or_else(constrain, Ok)?)
        };
        let leaves = &machine.hierarchy().leaf_of_slot;
        for (host, seats) in limits::by_host(machine, &seats) {
            let by_leaf = seats.chunk_by(|&a, &b| leaves[a as usize] == leaves[b as usize]);
            self.closest_places[host] = by_leaf.map(<[u32]>::len).max().unwrap_or(1) as u32;
            (self.places[host], self.island_of[host]) = (seats.len() as u32, self.islands.len());
        }
        if let Some(packer) = packer.as_ref().filter(|packer| !packer.has_seats()) {
            self.count_average_tasks(packer);
        }
        self.islands.push(Island { latest_finish, free, packer });
        Ok(())
    }

    /// Rounds up, so that the places add up to the tasks at least.
    fn count_average_tasks(&mut self, packer: &Constrained) {
        let (site, ledger) = (&packer.site, packer.ledger());
        let appetite = total(site.tasks().map(|task| site.appetite(task)));
        let share = |host: u32, stock: Stock| {
            site.host_stocks(&ledger.balances, host as usize)[stock as usize] / appetite[stock as usize]
        };
        let tasks = site.graph.task_count() as f64;
        let by_all = |host: u32| Stock::ALL.into_iter().map(|stock| share(host, stock)).fold(1.0, f64::min);
        let is_enough = site
            .hosts()
            .iter()
            .map(|&host| (by_all(host) * tasks).ceil().min(self.places[host as usize].into()))
            .sum::<f64>()
            >= tasks;
        for &host in site.hosts().iter().filter(|_| is_enough) {
            let places = &mut self.places[host as usize];
            *places = (*places).min((by_all(host) * tasks).ceil() as u32);
        }
    }

    /// The balance limit on a host's island.
    pub fn latest_finish(&self, host: usize) -> f64 {
        self.islands[self.island_of[host]].latest_finish
    }

    pub fn plan_on_island(&self, job: &Job, host: usize) -> Result<Plan> {
        let free = std::slice::from_ref(&self.islands[self.island_of[host]].free);
        let setting = Setting::Constrained(Constrained::on_first(job, self.machine, self.options, free)?.into());
        Ok(setting.plan(setting.placement(setting.solve())))
    }

    /// The hosts, ascending, that the job takes if it fills those of `proposal` first, and then the nearest others.
    pub fn hosts_for(&self, proposal: &[usize]) -> Vec<usize> {
        let Some(packer) = &self.islands[self.island_of[proposal[0]]].packer else {
            return proposal.iter().copied().sorted_unstable().collect();
        };
        let (machine, site) = (self.machine, &packer.site);
        let remoteness = |&host: &usize| {
            machine.distance(machine.slots_of(proposal[0]).start, machine.slots_of(host).start).to_bits()
        };
        let others = site.hosts().iter().map(|&host| host as usize).sorted_by_cached_key(remoteness);
        let mut ranks = vec![u32::MAX; machine.hosts().len()];
        (0..).zip(proposal.iter().copied().chain(others)).for_each(|(rank, host)| ranks[host] = ranks[host].min(rank));
        let mut ledger = packer.ledger();
        fill(&mut ledger, &hardest_first(site), |host| ranks[host as usize], Turn::First);
        let hints = vec![site.slots_on(proposal[0])[0]; site.graph.task_count()];
        let slots = packer.complete(ledger, &hints).unwrap_or_else(|| packer.pack());
        slots.into_iter().map(|slot| machine.host_of(slot)).sorted_unstable().dedup().collect()
    }

    /// Proposals that begin where the most confined tasks must go.
    pub fn around_scarce_hosts(&self) -> Vec<Vec<usize>> {
        let centres = self.islands.iter().filter_map(|island| island.packer.as_ref()).flat_map(|packer| {
            let (site, ledger) = (&packer.site, packer.ledger());
            let kinds = hardest_first(site).into_iter().unique_by(|&task| site.demands.need(task)).take(SCARCE_NEEDS);
            let hosts = |task: u32| {
                site.hosts_for(task)
                    .iter()
                    .map(|&host| host as usize)
                    .filter(|&host| ledger.may_fit_on(task, host))
                    .collect_vec()
            };
            let scarce = kinds.map(hosts).min_by_key(Vec::len).filter(|hosts| hosts.len() < site.hosts().len());
            scarce.into_iter().flatten().filter(|&host| self.places[host] > 0)
        });
        let centres = centres.sorted_by_key(|&host| std::cmp::Reverse(self.places[host])).take(SCARCE_CENTRES);
        centres.map(|host| vec![host]).collect()
    }

    pub fn island_count(&self) -> usize {
        self.islands.len()
    }
}
