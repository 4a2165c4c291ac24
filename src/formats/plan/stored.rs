//! A placement in the terms of launchers, which needs neither the task graph nor the machine.

use super::numbering::Numberings;
use crate::{Machine, Placement, TaskGraph};

/// Each task's host, logical cores and OS CPUs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct StoredPlan {
    pub(crate) hosts: Vec<StoredHost>,
    pub(super) names: Option<Vec<String>>,
    records: Vec<Record>,
    numbers: Vec<u32>,
}

/// A host of a [`StoredPlan`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct StoredHost {
    /// The name that launchers know it by.
    pub name: String,
    /// True if its OS CPU numbers were made up from counts, so that only logical numbers may be bound to.
    pub assumed_cpus: bool,
}

/// Where one task runs.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Seat<'a> {
    /// Its host, as an index into [`StoredPlan::hosts`].
    pub host: usize,
    /// Its slots on the machine that it was planned for.
    pub slots: &'a [u32],
    /// Its logical cores. Distances are measured from the first.
    pub cores: &'a [u32],
    /// Its logical hardware threads, if slots are parts of cores; else empty.
    pub threads: &'a [u32],
    /// Its OS CPUs.
    pub cpus: &'a [u32],
    /// Its GPUs.
    pub gpus: &'a [u32],
}

/// A seat's five lists lie one after another in [`StoredPlan::numbers`], between these bounds.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Record {
    host: usize,
    bounds: [usize; 6],
}

impl StoredPlan {
    /// From a placement of `graph` on `machine`.
    pub fn new(graph: &TaskGraph, machine: &Machine, placement: &Placement) -> Self {
        let numberings = Numberings::new(machine);
        let hosts = machine.hosts().iter();
        let mut plan = Self {
            hosts: hosts.map(|host| StoredHost::new(&host.name, host.shape.assumed_cpus)).collect(),
            names: graph.names().map(<[String]>::to_vec),
            records: Vec::with_capacity(placement.slots.len()),
            numbers: Vec::with_capacity(3 * placement.slots.len()),
        };
        let [mut slots, mut cores, mut threads, mut cpus] = [const { Vec::new() }; 4];
        for (task, &first) in placement.slots.iter().enumerate() {
            [&mut slots, &mut cores, &mut threads, &mut cpus].into_iter().for_each(Vec::clear);
            for slot in placement.slots_of(task) {
                slots.push(slot);
                cores.push(machine.slot(slot).core);
                threads.extend(numberings.threads_of(slot));
                cpus.extend(&machine.slot(slot).cpus);
            }
            let main = cores[0];
            cores.sort_unstable_by_key(|&core| (core != main, core));
            cores.dedup();
            cpus.sort_unstable();
            let gpus = placement.gpus.get(task).map_or(&[][..], Vec::as_slice);
            let host = machine.host_of(first);
            plan.push(Seat { host, slots: &slots, cores: &cores, threads: &threads, cpus: &cpus, gpus });
        }
        plan
    }

    /// Adds the next task.
    pub(crate) fn push(&mut self, seat: Seat) {
        let mut bounds = [self.numbers.len(); 6];
        for (list, end) in [seat.slots, seat.cores, seat.threads, seat.cpus, seat.gpus].iter().zip(&mut bounds[1..]) {
            self.numbers.extend_from_slice(list);
            *end = self.numbers.len();
        }
        self.records.push(Record { host: seat.host, bounds });
    }

    /// The hosts, idle ones included.
    pub fn hosts(&self) -> &[StoredHost] {
        &self.hosts
    }

    /// The number of tasks.
    pub fn task_count(&self) -> usize {
        self.records.len()
    }

    /// Each task's name, unless the tasks are ranks.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// Where a task runs.
    pub fn seat(&self, task: usize) -> Seat<'_> {
        let Record { host, bounds } = self.records[task];
        let [slots, cores, threads, cpus, gpus] = std::array::from_fn(|i| &self.numbers[bounds[i]..bounds[i + 1]]);
        Seat { host, slots, cores, threads, cpus, gpus }
    }

    /// All seats, in task order.
    pub fn seats(&self) -> impl ExactSizeIterator<Item = Seat<'_>> + Clone {
        (0..self.task_count()).map(|task| self.seat(task))
    }
}

impl StoredHost {
    pub(crate) fn new(name: &str, assumed_cpus: bool) -> Self {
        Self { name: name.into(), assumed_cpus }
    }
}
