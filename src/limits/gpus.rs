//! Which GPUs are next to which slots, and giving each task its nearest.

use itertools::Itertools;

use super::Site;
use super::site::gpus_of;
use crate::Machine;
use crate::machine::Device;

/// Counts the unclaimed GPUs next to each NUMA node. Nodes next to the same GPUs are one zone.
#[derive(Clone, Default)]
pub(super) struct GpuZones {
    /// `None` with no GPU near.
    zone_of_numa: Vec<Option<u32>>,
    unclaimed: Vec<i64>,
}

impl GpuZones {
    pub fn new(site: &Site) -> Self {
        let mut zones = Self::default();
        if site.demands.needs.iter().all(|need| need.gpus == 0) {
            return zones;
        }
        for (index, host) in site.machine.hosts().iter().enumerate() {
            let nodes = site.numa_nodes(index);
            zones.zone_of_numa.resize(nodes.end as usize, None);
            let of_host = &mut zones.zone_of_numa[nodes.start as usize..];
            for gpu in gpus_of(host) {
                let near = (0..of_host.len()).filter(|&numa| is_near(gpu, numa as u32));
                let zone = near.clone().find_map(|numa| of_host[numa]).unwrap_or_else(|| {
                    zones.unclaimed.push(0);
                    zones.unclaimed.len() as u32 - 1
                });
                near.for_each(|numa| _ = of_host[numa].get_or_insert(zone));
                zones.unclaimed[zone as usize] += 1;
            }
        }
        zones
    }

    fn zone(&self, site: &Site, run: &[u32]) -> Option<usize> {
        run.iter().find_map(|&slot| self.zone_of_numa[site.numa_of(slot) as usize]).map(|zone| zone as usize)
    }

    /// How many of a task's GPUs would not be next to `run`.
    #[inline]
    pub fn far_gpus(&self, site: &Site, task: u32, run: &[u32]) -> u32 {
        match site.demands.need(task).gpus {
            0 => 0,
            gpus => gpus - self.zone(site, run).map_or(0, |zone| self.unclaimed[zone].clamp(0, gpus.into()) as u32),
        }
    }

    #[inline]
    pub fn book(&mut self, site: &Site, task: u32, run: &[u32], times: i32) {
        let gpus = site.demands.need(task).gpus;
        if gpus > 0
            && let Some(zone) = self.zone(site, run)
        {
            self.unclaimed[zone] -= i64::from(times) * i64::from(gpus);
        }
    }
}

pub(crate) fn is_near(gpu: &Device, numa: u32) -> bool {
    gpu.numa.is_empty() || gpu.numa.contains(&numa)
}

/// 0 next to a slot of `run`, 1 on its socket, and otherwise 2.
fn remoteness(machine: &Machine, gpu: &Device, run: &[u32]) -> u8 {
    if run.iter().any(|&slot| is_near(gpu, machine.slot(slot).numa)) {
        return 0;
    }
    let (slots, socket) = (&machine.hosts()[machine.host_of(run[0])].shape.slots, machine.slot(run[0]).socket);
    if slots.iter().any(|slot| slot.socket == socket && is_near(gpu, slot.numa)) { 1 } else { 2 }
}

/// Gives each task on `slots` its nearest free GPUs, beyond those in `held`, which it keeps where it can.
pub(crate) fn assign_gpus(site: &Site, slots: &[u32], mut held: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
    let (machine, wanted) = (site.machine, |task: u32| site.demands.need(task).gpus as usize);
    let slot = |task: u32| slots[task as usize];
    let users = site.tasks().filter(|&task| wanted(task) > 0).sorted_by_key(|&task| slot(task)).collect_vec();
    held.resize(slots.len(), Vec::new());
    let mut given = vec![Vec::new(); if users.is_empty() { 0 } else { slots.len() }];
    for users in users.chunk_by(|&a, &b| machine.host_of(slot(a)) == machine.host_of(slot(b))) {
        let mut free = gpus_of(&machine.hosts()[machine.host_of(slot(users[0]))]).collect_vec();
        let run = |task: u32| site.run(task, slot(task)).unwrap_or(&slots[task as usize..=task as usize]);
        // Tasks in several NUMA nodes have more choice, so they choose last.
        let users = users.iter().sorted_by_key(|&&task| site.split(run(task), |slot| slot.numa).count()).collect_vec();
        for (round, &task) in [None, Some(0), Some(1), Some(2)].into_iter().cartesian_product(users) {
            let given: &mut Vec<u32> = &mut given[task as usize];
            free.retain(|gpu| {
                let is_due = || match round {
                    None => held[task as usize].contains(&gpu.index),
                    Some(most) => remoteness(machine, gpu, run(task)) <= most,
                };
                let taken = given.len() < wanted(task) && is_due();
                given.extend(taken.then_some(gpu.index));
                !taken
            });
            given.sort_unstable();
        }
    }
    given
}
