//! Which slots a job may use: those that are free, granted, within its share and on one island.

use itertools::Itertools;

use crate::machine::{Host, Level, Network};
use crate::{Error, Machine, Result};

/// The slots open to `tasks` tasks, ascending. With `spread`, each host and NUMA node offers only its share.
pub(crate) fn usable_slots(machine: &Machine, tasks: usize, spread: bool) -> Result<Vec<u32>> {
    let mut slots = Vec::with_capacity(machine.slot_count());
    for (index, host) in machine.hosts().iter().enumerate().filter(|(_, host)| !host.drained) {
        slots.extend(granted(machine, index, host, spread));
    }
    if slots.is_empty() {
        return Err(Error::Infeasible("every core is reserved, drained or not granted".into()));
    }
    let slots = one_island(machine, slots, tasks)?;
    Ok(if spread && tasks < slots.len() { shares(machine, &slots, tasks) } else { slots })
}

fn granted(machine: &Machine, index: usize, host: &Host, spread: bool) -> Vec<u32> {
    let slots = machine.slots_of(index).zip(&host.shape.slots);
    let free = slots.filter(|(_, slot)| !host.reserved_cores.contains(&slot.core)).map(|(slot, _)| slot).collect_vec();
    match host.max_tasks.map(|count| count as usize) {
        Some(count) if count < free.len() && spread => shares(machine, &free, count),
        Some(count) if count < free.len() => fastest(machine, free, count),
        _ => free,
    }
}

fn fastest(machine: &Machine, mut slots: Vec<u32>, count: usize) -> Vec<u32> {
    slots.sort_by(|&a, &b| machine.slot(b).speed.total_cmp(&machine.slot(a).speed));
    slots.truncate(count);
    slots.sort_unstable();
    slots
}

/// Keeps `count` slots: each host its share by number of slots, and each NUMA node its share of that.
fn shares(machine: &Machine, slots: &[u32], count: usize) -> Vec<u32> {
    let hosts = slots.chunk_by(|&a, &b| machine.host_of(a) == machine.host_of(b));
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

/// The slots of the first island with a slot for every task.
fn one_island(machine: &Machine, slots: Vec<u32>, tasks: usize) -> Result<Vec<u32>> {
    let root = &machine.hierarchy().groups[machine.hierarchy().root() as usize];
    if root.level != Level::Nothing && !matches!(machine.network(), Network::Links { .. }) {
        return Ok(slots);
    }
    let mut islands: Vec<Vec<u32>> = Vec::new();
    for host in slots.chunk_by(|&a, &b| machine.host_of(a) == machine.host_of(b)) {
        match islands.iter_mut().find(|island| machine.distance(island[0], host[0]).is_finite()) {
            Some(island) => island.extend(host),
            None => islands.push(host.into()),
        }
    }
    if let Some(fitting) = islands.iter().position(|island| island.len() >= tasks || islands.len() == 1) {
        return Ok(islands.swap_remove(fitting));
    }
    let sizes = islands.iter().map(|island| format!("{} has {}", island_name(machine, island[0]), island.len()));
    let sizes = sizes.format(", ");
    Err(Error::Infeasible(format!("{tasks} tasks fit in none of the network's separate islands (slots: {sizes})")))
}

fn island_name(machine: &Machine, slot: u32) -> String {
    let host = &machine.hosts()[machine.host_of(slot)];
    let Network::Switches(switches) = machine.network() else { return format!("the island of {}", host.name) };
    let upwards = std::iter::successors(Some(host.attachment), |&switch| switches[switch as usize].parent);
    switches[upwards.last().unwrap_or(host.attachment) as usize].name.clone()
}
