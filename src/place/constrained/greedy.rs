//! Placing tasks one at a time, without taking any back.

use std::cmp::Reverse;

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use crate::limits::{Amounts, Ledger, Likeness, NOWHERE, Need, STRADDLING, Scope, Site, covers, total};

/// How many hosts near its hint, and how many beside its neighbours, a displaced task chooses from.
const CHOICES: usize = 4;

/// The tasks with the fewest places first, and those kept together next to each other.
pub(crate) fn hardest_first(site: &Site) -> Vec<u32> {
    let bonds = &site.demands.bonds;
    let confinement = |task: u32| (site.demands.need(task).core.is_none(), site.hosts_for(task).len());
    let bulk = |appetite: Amounts, load: f64| {
        let [size, memory, gpus, _] = appetite.map(f64::to_bits);
        Reverse([gpus, if site.exclusive { size } else { 0 }, memory, load.to_bits()])
    };
    let of_task = |task: u32| (confinement(task), bulk(site.appetite(task), site.graph.loads()[task as usize]));
    let of_bonds = bonds.all.iter().map(|bond| {
        let appetite = total(bond.tasks.iter().map(|&task| site.appetite(task)));
        (bond.tasks.iter().map(|&task| confinement(task)).min().unwrap_or_default(), bulk(appetite, appetite[0]))
    });
    let of_bonds = of_bonds.collect_vec();
    let key = |&task: &u32| {
        let group = bonds.of(task).find(|(_, bond)| bond.together).map(|(index, _)| index);
        let (confined, bulk) = group.map_or_else(|| of_task(task), |group| of_bonds[group as usize]);
        (confined, bonds.indices(task).is_empty(), bulk, group)
    };
    let mut tasks = site.tasks().collect_vec();
    if !bonds.all.is_empty() {
        tasks.sort_by_cached_key(|&task| (confinement(task), bonds.set_of(task), of_task(task)));
    }
    tasks.sort_by_cached_key(key);
    tasks
}

/// The least awkward slot of a host on which a task fits: the nearest to `hint`, and then the first.
pub(crate) fn best_on_host(ledger: &Ledger, task: u32, host: usize, hint: Option<u32>) -> Option<u32> {
    if !ledger.may_fit_on(task, host) {
        return None;
    }
    let (site, machine) = (ledger.site, ledger.site.machine);
    let awkwardness = |slot: u32| site.run(task, slot).map_or(0, |run| ledger.awkwardness(task, run));
    let unopened =
        || site.demands.bonds.of(task).filter(|&(index, bond)| bond.together && ledger.anchor(index).is_none());
    let opens = |slot: u32| unopened().all(|(_, bond)| ledger.has_room_for_all(bond, slot));
    if unopened().next().is_some() && !site.demands.partners_reach(task, host) {
        return None;
    }
    let hint = hint.filter(|&hint| machine.host_of(hint) == host);
    // Among wider tasks, taking the hinted slot itself would leave gaps that none of them fits.
    let exact = hint.filter(|&hint| site.demands.widest == 1 && ledger.fits(task, hint));
    if exact.is_some_and(|hint| awkwardness(hint) == 0 && opens(hint)) {
        return exact;
    }
    let leaves = &machine.hierarchy().leaf_of_slot;
    let remoteness = |slot: u32| match hint {
        Some(hint) if leaves[hint as usize] != leaves[slot as usize] => machine.distance(hint, slot).to_bits(),
        _ => 0,
    };
    let mut best: Option<(u32, u64, u32)> = None;
    let mut verdict = None;
    for &slot in site.slots_on(host) {
        let is_idle = !site.exclusive || ledger.balances[slot as usize] > 0.0;
        if !is_idle || best.is_some_and(|best| best < (0, remoteness(slot), slot)) || !ledger.fits(task, slot) {
            continue;
        }
        let part = (machine.slot(slot).numa, machine.slot(slot).socket);
        verdict = verdict.filter(|&(judged, _)| judged == part).or_else(|| Some((part, opens(slot))));
        let candidate = (awkwardness(slot), remoteness(slot), slot);
        if verdict == Some((part, true)) && best.is_none_or(|best| candidate < best) {
            best = Some(candidate);
            if site.line_ascends && matches!(candidate, (0, 0, _)) {
                break;
            }
        }
    }
    best.map(|(.., slot)| slot)
}

/// The only hosts left to a task that is kept together with one that is placed, and where that one is.
pub(crate) fn beside_partner(ledger: &Ledger, task: u32) -> Option<(Vec<u32>, u32)> {
    let site = ledger.site;
    let together = site.demands.bonds.of(task).filter(|(_, bond)| bond.together);
    let (scope, anchor) = together.filter_map(|(index, bond)| Some((bond.scope, ledger.anchor(index)?))).last()?;
    let (place, _) = site.domain(scope, anchor);
    Some((if scope == Scope::Switch { site.hosts_at(place).into() } else { vec![place] }, anchor))
}

/// How [`fill`] goes through the hosts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Turn {
    /// Each task takes the first with room.
    First,
    /// Each task takes the next with room.
    Next,
}

/// Places `tasks` on hosts in the order of their `rank`, blind to traffic. Returns those that fit nowhere.
pub(crate) fn fill(ledger: &mut Ledger, tasks: &[u32], rank: impl Fn(u32) -> u32, turn: Turn) -> Vec<u32> {
    let site = ledger.site;
    let least = site.least_appetite(tasks);
    // By reach: its hosts in order, and where a search among them starts.
    let mut queues: HashMap<u32, (Vec<u32>, usize)> = HashMap::new();
    // A host that was too full for a task stays too full for its like.
    let (mut passed, mut refusals) = (HashMap::<Likeness, usize>::new(), Refusals::default());
    let mut place = |task: u32| {
        let ranked = |hosts: &[u32]| hosts.iter().copied().sorted_by_key(|&host| rank(host)).collect_vec();
        if let Some((hosts, _)) = beside_partner(ledger, task) {
            let slot = ranked(&hosts).into_iter().find_map(|host| best_on_host(ledger, task, host as usize, None))?;
            ledger.put(task, slot);
            return Some(slot);
        }
        let need = *site.demands.need(task);
        let (hosts, start) = queues.entry(need.reach).or_insert_with(|| (ranked(site.hosts_for(task)), 0));
        let search = |at: usize| Some((at, refusals.best_on_host(ledger, task, hosts[at], None)?));
        let slot = if turn == Turn::Next {
            let (at, slot) = (*start..hosts.len()).chain(0..*start).find_map(search)?;
            *start = at + 1;
            slot
        } else {
            let is_full = |&&host: &&u32| !covers(&site.host_stocks(&ledger.balances, host as usize), &least);
            *start += hosts[*start..].iter().take_while(is_full).count();
            let passed = passed.entry(site.likeness(task)).or_default();
            let found = ((*passed).max(*start)..hosts.len()).find_map(search);
            *passed = found.map_or(hosts.len(), |(at, _)| at);
            found?.1
        };
        ledger.put(task, slot);
        Some(slot)
    };
    tasks.iter().copied().filter(|&task| place(task).is_none()).collect()
}

/// Places `tasks`, which come hardest first, at or near their `hints`. Returns those that fit nowhere.
pub(crate) fn settle(ledger: &mut Ledger, tasks: &[u32], hints: &[u32]) -> Vec<u32> {
    let memories_differ = !ledger.site.demands.needs.iter().map(|need| need.memory).all_equal();
    let before = memories_differ.then(|| ledger.clone());
    let homeless = settle_in_classes(ledger, tasks, hints, |_| 0);
    let Some(mut stricter) = before.filter(|_| !homeless.is_empty()) else { return homeless };
    // Small tasks have taken the gaps that large ones need, so now they wait until those are placed.
    let fewer = settle_in_classes(&mut stricter, tasks, hints, |memory| memory);
    if fewer.len() >= homeless.len() {
        return homeless;
    }
    *ledger = stricter;
    fewer
}

fn settle_in_classes(ledger: &mut Ledger, tasks: &[u32], hints: &[u32], class_of_memory: fn(u64) -> u64) -> Vec<u32> {
    let (site, mut homeless, mut refusals) = (ledger.site, Vec::new(), Refusals::default());
    let hardness = |task: u32| {
        let need = site.demands.need(task);
        let need = Need { memory: class_of_memory(need.memory), ..*need };
        site.demands.bonds.indices(task).is_empty().then_some(need)
    };
    // Tasks that are about as hard all get their hints before any looks elsewhere.
    for peers in tasks.chunk_by(|&a, &b| hardness(a).is_some() && hardness(a) == hardness(b)) {
        let mut take_hint = |task: u32| {
            let hint = Some(hints[task as usize]).filter(|&hint| hint != NOWHERE)?;
            best_on_host(ledger, task, site.machine.host_of(hint), Some(hint)).map(|slot| ledger.put(task, slot))
        };
        let displaced = peers.iter().copied().filter(|&task| take_hint(task).is_none()).sorted_unstable();
        let mut latest = site.line[0];
        for task in displaced {
            let hint = Some(hints[task as usize]).filter(|&hint| hint != NOWHERE).unwrap_or(latest);
            match refusals.cheapest_nearby(ledger, task, hint) {
                Some(slot) => {
                    ledger.put(task, slot);
                    latest = slot;
                }
                None => homeless.push(task),
            }
        }
    }
    homeless
}

/// The cheapest of a few places beside the task's neighbours and near `hint`; `None` only if it fits nowhere.
pub(crate) fn cheapest_nearby(ledger: &Ledger, task: u32, hint: u32) -> Option<u32> {
    Refusals::default().cheapest_nearby(ledger, task, hint)
}

/// Spares tasks the search of hosts that their like found full, as long as no task is taken back.
#[derive(Default)]
struct Refusals {
    /// By host: the kind of task that it last refused.
    latest: HashMap<u32, Likeness>,
}

impl Refusals {
    fn best_on_host(&mut self, ledger: &Ledger, task: u32, host: u32, hint: Option<u32>) -> Option<u32> {
        let likeness = ledger.site.likeness(task);
        if self.latest.get(&host) == Some(&likeness) {
            return None;
        }
        let slot = best_on_host(ledger, task, host as usize, hint);
        if slot.is_none() {
            self.latest.insert(host, likeness);
        }
        slot
    }

    fn cheapest_nearby(&mut self, ledger: &Ledger, task: u32, hint: u32) -> Option<u32> {
        let (site, machine) = (ledger.site, ledger.site.machine);
        let partner = beside_partner(ledger, task);
        let (hosts, hint) = partner.as_ref().map_or((site.hosts_for(task), hint), |(hosts, anchor)| (hosts, *anchor));
        let (before, after) = hosts.split_at(hosts.partition_point(|&host| (host as usize) < machine.host_of(hint)));
        let outward = after.iter().interleave(before.iter().rev());
        let near_hint = outward.filter_map(|&host| self.best_on_host(ledger, task, host, Some(hint))).take(CHOICES);
        let heaviest =
            ledger.placed_neighbours(task).sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(slot, _)| slot).dedup();
        let beside =
            heaviest.filter_map(|slot| best_on_host(ledger, task, machine.host_of(slot), Some(slot))).take(CHOICES);
        let straddles = |slot: u32| site.run(task, slot).is_some_and(|run| ledger.awkwardness(task, run) >= STRADDLING);
        beside.chain(near_hint).min_by_key(|&slot| (straddles(slot), ledger.cost_at(task, slot).abs().to_bits()))
    }
}
