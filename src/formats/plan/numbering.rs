//! From slots to the logical numbers of cores and hardware threads, and back.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use crate::Machine;
use crate::machine::HostShape;

/// The logical numbers of a machine's slots.
pub(super) struct Numberings<'a> {
    machine: &'a Machine,
    shapes: Vec<Numbering>,
    shape_of_host: Vec<usize>,
    /// Some core is divided into several slots, so that core numbers do not tell slots apart.
    divided: bool,
}

/// The numbers of one kind of host.
struct Numbering {
    /// Slots, counted on the host, by core.
    ascending: Vec<u32>,
    /// Each slot's first hardware thread.
    first_threads: Vec<u32>,
    divided: bool,
}

impl Numbering {
    fn new(shape: &HostShape) -> Self {
        let slot = |index: u32| &shape.slots[index as usize];
        let mut ascending: Vec<u32> = (0..shape.slots.len() as u32).collect();
        ascending.sort_by_key(|&index| slot(index).core);
        let mut first_threads = vec![0; ascending.len()];
        let (mut next_core, mut next_thread, mut divided) = (0, 0u32, false);
        for parts in ascending.chunk_by(|&a, &b| slot(a).core == slot(b).core) {
            let core = slot(parts[0]).core;
            // Cores that a scheduler withheld have numbers too, and are taken to be like the next one.
            let width: usize = parts.iter().map(|&part| slot(part).cpus.len()).sum();
            next_thread += (core - next_core) * width as u32;
            for &part in parts {
                first_threads[part as usize] = next_thread;
                next_thread += slot(part).cpus.len() as u32;
            }
            next_core = core + 1;
            divided |= parts.len() > 1;
        }
        Self { ascending, first_threads, divided }
    }
}

impl<'a> Numberings<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        let (mut known, mut shapes) = (HashMap::new(), Vec::new());
        let mut index = |shape: &HostShape| {
            *known.entry(std::ptr::from_ref(shape)).or_insert_with(|| {
                shapes.push(Numbering::new(shape));
                shapes.len() - 1
            })
        };
        let shape_of_host = machine.hosts().iter().map(|host| index(&host.shape)).collect();
        Self { machine, divided: shapes.iter().any(|shape| shape.divided), shapes, shape_of_host }
    }

    /// Whether slots on this host go by their hardware threads. Those of a host of assumed whole cores are unknown.
    pub fn counts_threads(&self, host: usize) -> bool {
        self.divided && (self.of(host).divided || !self.machine.hosts()[host].shape.assumed_cpus)
    }

    /// A slot's hardware threads; empty unless its host [counts them](Self::counts_threads).
    pub fn threads_of(&self, slot: u32) -> Range<u32> {
        let host = self.machine.host_of(slot);
        if !self.counts_threads(host) {
            return 0..0;
        }
        let first = self.of(host).first_threads[(slot - self.machine.slots_of(host).start) as usize];
        first..first + self.machine.slot(slot).cpus.len() as u32
    }

    /// The first slot of a core.
    pub fn slot_of_core(&self, host: usize, core: u32) -> Option<u32> {
        let slot = self.first_slot(host, |slot| self.machine.slot(slot).core < core)?;
        (self.machine.slot(slot).core == core).then_some(slot)
    }

    /// The slot that holds a hardware thread.
    pub fn slot_of_thread(&self, host: usize, thread: u32) -> Option<u32> {
        let slot = self.first_slot(host, |slot| self.threads_of(slot).end <= thread)?;
        self.threads_of(slot).contains(&thread).then_some(slot)
    }

    fn first_slot(&self, host: usize, is_before: impl Fn(u32) -> bool) -> Option<u32> {
        let (ascending, start) = (&self.of(host).ascending, self.machine.slots_of(host).start);
        ascending.get(ascending.partition_point(|&index| is_before(start + index))).map(|&index| start + index)
    }

    fn of(&self, host: usize) -> &Numbering {
        &self.shapes[self.shape_of_host[host]]
    }
}
