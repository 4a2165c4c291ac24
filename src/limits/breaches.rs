//! The constraints that a placement from elsewhere breaks, in words.

use std::collections::HashSet;

use itertools::Itertools;

use super::accounts::Stock;
use super::site::gpus_of;
use super::words::{bytes, counted, listed, tasks_named};
use super::{Scope, Site};

/// The most breaches of one kind that are spelled out.
const MOST_OF_A_KIND: usize = 10;

/// `runs` are each task's slots, and `gpus` its GPUs if the placement names any. `site` has every free slot.
pub(crate) fn breaches(site: &Site, runs: &[&[u32]], gpus: &[Vec<u32>]) -> Vec<String> {
    let audit = Audit { site, runs };
    let kinds =
        [audit.closed_slots(), audit.needs(), audit.grants(), audit.accounts(), audit.bonds(), audit.gpus(gpus)];
    let abridged = kinds.into_iter().flat_map(|mut kind| {
        if kind.len() > MOST_OF_A_KIND {
            let more = kind.split_off(MOST_OF_A_KIND).len();
            kind.push(format!("and {more} more of that kind"));
        }
        kind
    });
    abridged.collect()
}

struct Audit<'a> {
    site: &'a Site<'a>,
    runs: &'a [&'a [u32]],
}

impl Audit<'_> {
    fn placed(&self) -> impl Iterator<Item = (u32, &[u32])> {
        (0..).zip(self.runs.iter().copied())
    }

    fn host_name(&self, slot: u32) -> &str {
        &self.site.machine.hosts()[self.site.machine.host_of(slot)].name
    }

    /// One breach for each complaint, with all the tasks that it is about.
    fn gathered(&self, complaints: impl Iterator<Item = (String, u32)>) -> Vec<String> {
        let gathered = complaints.into_group_map().into_iter().sorted_by(|a, b| (&a.1, &a.0).cmp(&(&b.1, &b.0)));
        let line = |(complaint, tasks): (String, Vec<u32>)| {
            format!("{}: {complaint}", tasks_named(self.site.graph, tasks.into_iter().dedup()))
        };
        gathered.map(line).collect()
    }

    fn closed_slots(&self) -> Vec<String> {
        let (machine, first) = (self.site.machine, self.runs[0][0]);
        let slots = self.placed().flat_map(|(task, run)| run.iter().map(move |&slot| (task, slot)));
        self.gathered(slots.filter_map(|(task, slot)| {
            let host = &machine.hosts()[machine.host_of(slot)];
            let complaint = if host.drained {
                format!("host {} is drained", host.name)
            } else if host.reserved_cores.contains(&machine.slot(slot).core) {
                format!("on a reserved core of host {}", host.name)
            } else if machine.distance(first, slot).is_infinite() {
                format!("on another island than host {}", self.host_name(first))
            } else {
                return None;
            };
            Some((complaint, task))
        }))
    }

    fn needs(&self) -> Vec<String> {
        let (machine, demands) = (self.site.machine, &self.site.demands);
        self.gathered(self.placed().flat_map(|(task, run)| {
            let (need, host, core) = (demands.need(task), machine.host_of(run[0]), machine.slot(run[0]).core);
            let of_one_kind = run.iter().map(|&slot| (machine.host_of(slot), machine.slot(slot).speed)).all_equal();
            let complaints = [
                (!demands.reaches_host(task, host)).then(|| format!("not on a host {}", demands.reach(task).reason)),
                need.core.filter(|&pin| pin != core).map(|pin| format!("not on pinned core {pin}")),
                (run.len() < need.cpus as usize).then(|| format!("fewer than the {} cores asked for", need.cpus)),
                (!of_one_kind).then(|| "cores that are not of one kind on one host".into()),
            ];
            complaints.into_iter().flatten().map(move |complaint| (complaint, task))
        }))
    }

    fn grants(&self) -> Vec<String> {
        let machine = self.site.machine;
        let mut taken = vec![false; machine.slot_count()];
        self.runs.iter().for_each(|run| taken[run[0] as usize] = true);
        let overfull = machine.hosts().iter().enumerate().filter_map(|(index, host)| {
            let (granted, used) =
                (host.max_tasks?, machine.slots_of(index).filter(|&slot| taken[slot as usize]).count());
            (used > granted as usize).then(|| format!("host {} has {used} tasks, but is granted {granted}", host.name))
        });
        overfull.collect()
    }

    fn accounts(&self) -> Vec<String> {
        let site = self.site;
        let held = site.opening_balances(f64::INFINITY);
        let mut drawn = vec![0.0; held.len()];
        self.placed()
            .flat_map(|(task, run)| site.draws(task, run))
            .for_each(|(account, amount)| drawn[account] += amount);
        let overdrawn = |account: usize| (drawn[account] > held[account]).then_some((drawn[account], held[account]));
        let mut found = Vec::new();
        for (index, host) in site.machine.hosts().iter().enumerate() {
            let memory = |place: String, (drawn, held): (f64, f64)| {
                format!("the tasks on {place} need {} of memory, but it has {}", bytes(drawn), bytes(held))
            };
            let name = &host.name;
            found.extend(
                overdrawn(site.host_account(index, Stock::Memory)).map(|sums| memory(format!("host {name}"), sums)),
            );
            found.extend(site.numa_nodes(index).enumerate().filter_map(|(own, numa)| {
                overdrawn(site.numa_memory_account(numa))
                    .map(|sums| memory(format!("NUMA node {own} of host {name}"), sums))
            }));
            found.extend(overdrawn(site.host_account(index, Stock::Gpus)).map(|(drawn, held)| {
                format!("the tasks on host {name} need {}, but it has {held}", counted(drawn, "GPU"))
            }));
            // The balance rule tells of single-slot tasks that share.
            let shared =
                site.machine.slots_of(index).filter(|&slot| site.demands.widest > 1 && drawn[slot as usize] > 1.0);
            let shared = listed(shared.map(|slot| site.machine.slot(slot).core).dedup());
            found.extend((!shared.is_empty()).then(|| format!("tasks overlap on host {name}, at core {shared}")));
        }
        found
    }

    fn bonds(&self) -> Vec<String> {
        let site = self.site;
        let broken = site.demands.bonds.all.iter().filter_map(|bond| {
            let claims = |scope: Scope| {
                let of =
                    move |&task: &u32| site.domains(scope, self.runs[task as usize]).map(move |domain| (domain, task));
                bond.tasks.iter().flat_map(of).sorted_unstable().dedup()
            };
            let noun = bond.scope.noun();
            if bond.together {
                let tasks = || tasks_named(site.graph, bond.tasks.iter().copied());
                let is_split = !claims(bond.scope).map(|(domain, _)| domain).all_equal();
                return is_split.then(|| format!("{} are not together on one {noun}", tasks()));
            }
            let ((_, a), (_, b)) = claims(bond.scope).tuple_windows().find(|(a, b)| a.0 == b.0)?;
            Some(format!("{} are to be apart, but share a {noun}", tasks_named(site.graph, [a, b])))
        });
        broken.collect()
    }

    fn gpus(&self, gpus: &[Vec<u32>]) -> Vec<String> {
        let (machine, mut taken) = (self.site.machine, HashSet::new());
        let users = self.placed().zip(gpus).filter(|((task, _), _)| self.site.demands.need(*task).gpus > 0);
        self.gathered(users.filter_map(|((task, run), gpus)| {
            let (host, wanted) = (machine.host_of(run[0]), self.site.demands.need(task).gpus);
            let exists = |index: u32| gpus_of(&machine.hosts()[host]).any(|gpu| gpu.index == index);
            let own = gpus.iter().filter(|&&index| exists(index) && taken.insert((host, index))).count();
            (own < wanted as usize).then(|| (format!("without {} of its own", counted(wanted.into(), "GPU")), task))
        }))
    }
}
