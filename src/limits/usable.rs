//! Which slots a job may use: those that are free, granted, within its share and on one island.

use itertools::Itertools;

use crate::machine::{Level, Network};
use crate::{Error, Machine, Result};

/// The slots open to `tasks` tasks, ascending. With `spread`, each host and NUMA node offers only its share.
pub(crate) fn usable_slots(machine: &Machine, tasks: usize, spread: bool) -> Result<Vec<u32>> {
    let mut islands = islands(machine)?.iter().map(|free| granted(machine, free, spread)).collect_vec();
    let Some(fitting) = islands.iter().position(|island| island.len() >= tasks || islands.len() == 1) else {
        let sizes = islands.iter().map(|island| format!("{} has {}", island_name(machine, island[0]), island.len()));
        let sizes = sizes.format(", ");
        return Err(Error::Infeasible(format!(
            "{tasks} tasks fit in none of the network's separate islands (slots: {sizes})"
        )));
    };
    let slots = islands.swap_remove(fitting);
    Ok(if spread && tasks < slots.len() { shares(machine, &slots, tasks) } else { slots })
}

/// The slots that are neither reserved nor on a host that is drained or granted nothing, ascending.
pub(crate) fn free_slots(machine: &Machine) -> Vec<u32> {
    let (mut free, mut is_reserved) = (Vec::with_capacity(machine.slot_count()), Vec::new());
    let open = machine.hosts().iter().enumerate().filter(|(_, host)| !host.drained && host.max_tasks != Some(0));
    for (index, host) in open {
        if host.reserved_cores.is_empty() {
            free.extend(machine.slots_of(index));
            continue;
        }
        is_reserved.clear();
        is_reserved.resize(host.shape.slots.len(), false);
        host.reserved_cores
            .iter()
            .for_each(|&core| is_reserved.get_mut(core as usize).into_iter().for_each(|flag| *flag = true));
        let is_free =
            |core: u32| !is_reserved.get(core as usize).copied().unwrap_or_else(|| host.reserved_cores.contains(&core));
        free.extend(
            machine.slots_of(index).zip(&host.shape.slots).filter(|(_, slot)| is_free(slot.core)).map(|(slot, _)| slot),
        );
    }
    free
}

/// Divides ascending slots by host.
pub(crate) fn by_host<'a>(machine: &'a Machine, mut slots: &'a [u32]) -> impl Iterator<Item = (usize, &'a [u32])> {
    std::iter::from_fn(move || {
        let host = machine.host_of(*slots.first()?);
        let all = machine.slots_of(host);
        let count = slots[..all.len().min(slots.len())].partition_point(|&slot| slot < all.end);
        Some((host, slots.split_off(..count)?))
    })
}

/// Of ascending `free` slots, as many on each host as it is granted.
pub(crate) fn granted(machine: &Machine, free: &[u32], spread: bool) -> Vec<u32> {
    let mut slots = Vec::with_capacity(free.len());
    for (host, free) in by_host(machine, free) {
        match machine.hosts()[host].max_tasks.map(|count| count as usize) {
            Some(count) if count < free.len() && spread => slots.extend(shares(machine, free, count)),
            Some(count) if count < free.len() => slots.extend(fastest(machine, free.into(), count)),
            _ => slots.extend(free),
        }
    }
    slots
}

fn fastest(machine: &Machine, mut slots: Vec<u32>, count: usize) -> Vec<u32> {
    slots.sort_by(|&a, &b| machine.slot(b).speed.total_cmp(&machine.slot(a).speed));
    slots.truncate(count);
    slots.sort_unstable();
    slots
}

/// Keeps `count` slots: each host its share by number of slots, and each NUMA node its share of that.
pub(crate) fn shares(machine: &Machine, slots: &[u32], count: usize) -> Vec<u32> {
    let hosts = by_host(machine, slots).map(|(_, slots)| slots);
    let kept = apportion(hosts, slots.len(), count).flat_map(|(host, share)| {
        let by_numa = host.iter().copied().sorted_by_key(|&slot| machine.slot(slot).numa).collect_vec();
        let nodes = by_numa.chunk_by(|&a, &b| machine.slot(a).numa == machine.slot(b).numa);
        apportion(nodes, host.len(), share).flat_map(|(node, share)| fastest(machine, node.into(), share)).collect_vec()
    });
    kept.sorted_unstable().collect()
}

/// Divides `count` among `parts` of `total` slots, within one of each part's exact share.
fn apportion<'a>(
    parts: impl Iterator<Item = &'a [u32]>,
    total: usize,
    count: usize,
) -> impl Iterator<Item = (&'a [u32], usize)> {
    parts.scan(0, move |seen, part| {
        let before = (*seen * count).div_ceil(total);
        *seen += part.len();
        Some((part, (*seen * count).div_ceil(total) - before))
    })
}

/// The free slots of each part of the network that has any.
pub(crate) fn islands(machine: &Machine) -> Result<Vec<Vec<u32>>> {
    let free = free_slots(machine);
    if free.is_empty() {
        return Err(Error::Infeasible("every core is reserved, drained or not granted".into()));
    }
    let root = &machine.hierarchy().groups[machine.hierarchy().root() as usize];
    if root.level != Level::Nothing && !matches!(machine.network(), Network::Links { .. }) {
        return Ok(vec![free]);
    }
    let mut islands: Vec<Vec<u32>> = Vec::new();
    for (_, host) in by_host(machine, &free) {
        match islands.iter_mut().rev().find(|island| machine.distance(island[0], host[0]).is_finite()) {
            Some(island) => island.extend(host),
            None => islands.push(host.into()),
        }
    }
    Ok(islands)
}

pub(crate) fn island_name(machine: &Machine, slot: u32) -> String {
    let host = &machine.hosts()[machine.host_of(slot)];
    let Network::Switches(switches) = machine.network() else { return format!("the island of {}", host.name) };
    let upwards = std::iter::successors(Some(host.attachment), |&switch| switches[switch as usize].parent);
    switches[upwards.last().unwrap_or(host.attachment) as usize].name.clone()
}
