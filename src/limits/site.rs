//! The slots open to a job, lined up so that a task's first slot decides all of its slots.

use std::sync::Arc;

use itertools::Itertools;

use super::{Demands, Need, Scope};
use crate::machine::{Device, DeviceKind, Host, Slot};
use crate::{Machine, TaskGraph};

/// Stands for no slot.
pub(crate) const NOWHERE: u32 = u32::MAX;
/// The sprawl of slots that cross a NUMA node or socket, though one could hold them.
pub(crate) const STRADDLING: u32 = 1 << 10;

/// Which part of its host a slot is in.
type Part = fn(&Slot) -> u32;

/// The parts of a host that a task should stay within, and its sprawl if it does not.
const PARTS: [(Part, u32); 4] =
    [(|slot| slot.core, 1), (|slot| slot.cache, 1), (|slot| slot.numa, STRADDLING), (|slot| slot.socket, STRADDLING)];

/// One of the NUMA nodes, sockets, hosts or leaf switches of the machine.
pub(crate) type Domain = (u32, u32);

/// Equal for tasks that fit in the same places.
pub(crate) type Likeness = (Need, u64, u32);

pub(crate) struct Site<'a> {
    pub graph: &'a TaskGraph,
    pub machine: &'a Machine,
    pub demands: Arc<Demands>,
    /// Whether a slot holds at most one task.
    pub exclusive: bool,
    /// Whether each host and NUMA node is held to its share.
    pub spread: bool,
    /// The open slots, host by host, with those of one kind and then of one NUMA node and cache next to each other.
    pub line: Vec<u32>,
    /// Whether that is the order of their numbers too.
    pub line_ascends: bool,
    /// The hosts with open slots, by [`Need::reach`](super::Need::reach).
    pub reaches: Vec<Vec<u32>>,
    /// The open hosts, ordered by their switch or router.
    attached: Vec<u32>,
    positions: Vec<u32>,
    host_starts: Vec<u32>,
    numa_starts: Vec<u32>,
    /// By host and [`PARTS`], the most open slots of one kind in one part. Empty if every task has one slot.
    roomiest: Vec<[u32; PARTS.len()]>,
}

impl<'a> Site<'a> {
    /// Of the `free` slots, which ascend, those on hosts that some task may use are open.
    pub fn new(
        graph: &'a TaskGraph,
        machine: &'a Machine,
        demands: Arc<Demands>,
        free: &[u32],
        exclusive: bool,
    ) -> Self {
        let mut wanted = vec![false; machine.hosts().len()];
        for reach in demands.needs.iter().map(|need| need.reach).dedup().unique() {
            demands.reaches[reach as usize].hosts.iter().for_each(|&host| wanted[host as usize] = true);
        }
        let (mut line, mut host_starts, mut numa_starts) = (Vec::with_capacity(free.len()), vec![0], vec![0]);
        let (mut rest, mut numa_count) = (free, 0);
        for (index, host) in machine.hosts().iter().enumerate() {
            let (slots, start) = (machine.slots_of(index), line.len());
            let (here, later) = rest.split_at(rest.partition_point(|&slot| slot < slots.end));
            rest = later;
            line.extend(if wanted[index] { here } else { &[] });
            line[start..].sort_by_key(|slot: &u32| {
                let slot = &host.shape.slots[(slot - slots.start) as usize];
                (!slot.speed.to_bits(), slot.numa, slot.socket, slot.cache, slot.core)
            });
            numa_count += host.shape.slots.iter().map(|slot| slot.numa + 1).max().unwrap_or(0);
            host_starts.push(line.len() as u32);
            numa_starts.push(numa_count);
        }
        let mut positions = vec![NOWHERE; machine.slot_count()];
        (0..).zip(&line).for_each(|(position, &slot)| positions[slot as usize] = position);
        let is_open = |&host: &u32| host_starts[host as usize] < host_starts[host as usize + 1];
        let reaches: Vec<Vec<u32>> =
            demands.reaches.iter().map(|reach| reach.hosts.iter().copied().filter(is_open).collect()).collect();
        let attached =
            reaches[0].iter().copied().sorted_by_key(|&host| machine.hosts()[host as usize].attachment).collect();
        let (spread, roomiest) = (false, Vec::new());
        let mut site = Self {
            graph,
            machine,
            demands,
            exclusive,
            spread,
            line_ascends: line.is_sorted(),
            line,
            reaches,
            attached,
            positions,
            host_starts,
            numa_starts,
            roomiest,
        };
        if site.demands.widest > 1 {
            site.roomiest = (0..machine.hosts().len()).map(|host| site.roomiest_on(host)).collect();
        }
        site
    }

    fn roomiest_on(&self, host: usize) -> [u32; PARTS.len()] {
        PARTS.map(|(part, _)| {
            let parts = self.kinds_on(host).flat_map(|kind| self.split(kind, part));
            parts.map(|part| part.len() as u32).max().unwrap_or(0)
        })
    }

    pub fn tasks(&self) -> std::ops::Range<u32> {
        0..self.graph.task_count() as u32
    }

    #[inline]
    pub fn likeness(&self, task: u32) -> Likeness {
        (*self.demands.need(task), self.graph.loads()[task as usize].to_bits(), self.demands.bonds.set_of(task))
    }

    /// The hosts with open slots.
    pub fn hosts(&self) -> &[u32] {
        &self.reaches[0]
    }

    pub fn hosts_for(&self, task: u32) -> &[u32] {
        &self.reaches[self.demands.need(task).reach as usize]
    }

    /// The open hosts on a switch or router.
    pub fn hosts_at(&self, attachment: u32) -> &[u32] {
        let before =
            |end: u32| self.attached.partition_point(|&host| self.machine.hosts()[host as usize].attachment < end);
        &self.attached[before(attachment)..before(attachment + 1)]
    }

    pub fn slots_on(&self, host: usize) -> &[u32] {
        &self.line[self.host_starts[host] as usize..self.host_starts[host + 1] as usize]
    }

    /// Whether two hosts offer the same inside.
    pub fn are_twins(&self, a: usize, b: usize) -> bool {
        let [first, second] = [a, b].map(|host| &self.machine.hosts()[host]);
        let open = |host: usize| self.slots_on(host).iter().map(move |slot| slot - self.machine.slots_of(host).start);
        first.max_tasks == second.max_tasks
            && (Arc::ptr_eq(&first.shape, &second.shape) || first.shape == second.shape)
            && open(a).eq(open(b))
    }

    /// A host's open slots, by speed.
    pub fn kinds_on(&self, host: usize) -> impl Iterator<Item = &[u32]> {
        self.split(self.slots_on(host), |slot| slot.speed)
    }

    /// Divides slots wherever `key` changes.
    pub fn split<'s, K: PartialEq>(&'s self, slots: &'s [u32], key: fn(&Slot) -> K) -> impl Iterator<Item = &'s [u32]> {
        slots.chunk_by(move |&a, &b| key(self.machine.slot(a)) == key(self.machine.slot(b)))
    }

    /// The slots of a task whose first is `slot`, if so many of one kind are open from there on.
    #[inline]
    pub fn run(&self, task: u32, slot: u32) -> Option<&[u32]> {
        let (start, cpus) = (self.positions[slot as usize] as usize, self.demands.need(task).cpus as usize);
        let run = self.line.get(start..start + cpus)?;
        let (machine, last) = (self.machine, run[cpus - 1]);
        let alike =
            || machine.host_of(slot) == machine.host_of(last) && machine.slot(slot).speed == machine.slot(last).speed;
        (cpus == 1 || alike()).then_some(run)
    }

    /// How badly a run crosses parts of its host that could hold it; 0 if it crosses none.
    #[inline]
    pub fn sprawl(&self, run: &[u32]) -> u32 {
        let &[first, .., last] = run else { return 0 };
        let roomiest = self.roomiest[self.machine.host_of(first)];
        let (first, last) = (self.machine.slot(first), self.machine.slot(last));
        let crossed = PARTS
            .iter()
            .zip(roomiest)
            .filter(|((part, _), room)| part(first) != part(last) && run.len() <= *room as usize);
        crossed.map(|((_, sprawl), _)| sprawl).sum()
    }

    /// What a task takes of its host's slots: their number, or its load where they are shared.
    #[inline]
    pub fn size(&self, task: u32) -> f64 {
        if self.exclusive { self.demands.need(task).cpus.into() } else { self.graph.loads()[task as usize] }
    }

    /// The numbers, among all of the machine's, of a host's NUMA nodes.
    pub fn numa_nodes(&self, host: usize) -> std::ops::Range<u32> {
        self.numa_starts[host]..self.numa_starts[host + 1]
    }

    #[inline]
    pub fn numa_of(&self, slot: u32) -> u32 {
        self.numa_starts[self.machine.host_of(slot)] + self.machine.slot(slot).numa
    }

    #[inline]
    pub fn domain(&self, scope: Scope, slot: u32) -> Domain {
        let host = self.machine.host_of(slot);
        match scope {
            Scope::Numa => (host as u32, self.machine.slot(slot).numa),
            Scope::Socket => (host as u32, self.machine.slot(slot).socket),
            Scope::Host => (host as u32, 0),
            Scope::Switch => (self.machine.hosts()[host].attachment, 0),
        }
    }

    /// The domains that some slots of one host touch.
    pub fn domains<'s>(&'s self, scope: Scope, slots: &'s [u32]) -> impl Iterator<Item = Domain> + 's {
        slots.iter().map(move |&slot| self.domain(scope, slot)).dedup()
    }
}

pub(crate) fn gpus_of(host: &Host) -> impl Iterator<Item = &Device> + Clone {
    host.shape.devices.iter().filter(|device| device.kind == DeviceKind::Gpu)
}
