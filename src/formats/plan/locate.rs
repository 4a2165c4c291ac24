//! Finds a stored placement's tasks, hosts and cores in a job and a machine that may have changed since.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Numberings, Seat, StoredPlan};
use crate::formats::{Source, launcher, placement};
use crate::planning::{Former, Previous};
use crate::{Machine, Placement, Result, TaskGraph};

/// Whether this is a JSON plan or a rankfile.
pub fn is_stored_placement(source: &Source) -> bool {
    is_json(source) || launcher::is_rankfile(source)
}

/// A plan below a comment or a code fence counts too, so that its error is about JSON.
fn is_json(source: &Source) -> bool {
    source.bytes().trim_ascii_start().starts_with(b"{")
        || memchr::memmem::find(source.bytes(), b"\"placement\":").is_some()
}

/// Reads a JSON plan or a rankfile. Hosts and named tasks are matched by name, and cores by their logical numbers.
///
/// # Errors
/// Unless the file places exactly the tasks of `graph`, on cores that `machine` has.
pub fn read_placement(source: &Source, graph: &TaskGraph, machine: &Machine) -> Result<Placement> {
    let found = Found::read(source, graph, machine)?;
    let (stored, tasks) = (found.plan.task_count(), graph.task_count());
    if stored != tasks {
        return Err(source.error(format!("the placement has {stored} tasks, but the job has {tasks}")));
    }
    let (mut placement, mut slots) = (Placement::default(), Vec::new());
    for task in 0..tasks {
        let fail = |message: String| source.error(format!("task {} {message}", graph.name(task)));
        let seat = found.seat(task).ok_or_else(|| fail("is not in the placement".into()))?;
        if !found.slots(seat, &mut slots) {
            let host = &found.plan.hosts[seat.host].name;
            return Err(fail(match found.hosts[seat.host] {
                None => format!("is on host {host:?}, which the machine does not have"),
                Some(_) => format!("is on core {} of {host:?}, which is not there", seat.cores.iter().format(",")),
            }));
        }
        placement.slots.push(slots[0]);
        for (lists, list) in [(&mut placement.more_slots, &slots[1..]), (&mut placement.gpus, seat.gpus)] {
            if !list.is_empty() {
                lists.resize(tasks, Vec::new());
                lists[task] = list.to_vec();
            }
        }
    }
    Ok(placement)
}

/// As [`read_placement`], where tasks, hosts and cores may have come and gone. Slot numbers in a map are `machine`'s.
pub fn read_previous(source: &Source, graph: &TaskGraph, machine: &Machine) -> Result<Previous> {
    if !is_stored_placement(source) {
        return Ok(Previous::of_placement(&placement::parse(source, graph, machine)?, machine, machine));
    }
    let found = Found::read(source, graph, machine)?;
    let former = |seat: Seat| {
        let mut slots = Vec::new();
        found.slots(seat, &mut slots);
        Former { host: found.plan.hosts[seat.host].name.clone(), core: seat.cores[0], slots, gpus: seat.gpus.to_vec() }
    };
    let tasks = (0..graph.task_count()).map(|task| found.seat(task).map(former)).collect();
    Ok(Previous { tasks, report: super::read_report(source) })
}

struct Found<'a> {
    plan: StoredPlan,
    /// For each task of the graph, its place in the plan.
    tasks: Vec<Option<usize>>,
    /// For each host of the plan, its place in the machine.
    hosts: Vec<Option<usize>>,
    numberings: Numberings<'a>,
}

impl<'a> Found<'a> {
    fn read(source: &Source, graph: &TaskGraph, machine: &'a Machine) -> Result<Self> {
        let (finder, numberings) = (HostFinder::new(machine), Numberings::new(machine));
        let plan = if is_json(source) {
            StoredPlan::read(source)?
        } else {
            launcher::read_rankfile(source, machine, &finder, &numberings)?
        };
        let all = 0..graph.task_count();
        let tasks = match plan.names() {
            Some(names) if Some(names) != graph.names() => {
                let places: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
                all.map(|task| places.get(&*graph.name(task)).copied()).collect()
            }
            _ => all.map(|task| (task < plan.task_count()).then_some(task)).collect(),
        };
        let hosts = plan.hosts.iter().map(|host| finder.find(&host.name)).collect();
        Ok(Self { plan, tasks, hosts, numberings })
    }

    fn seat(&self, task: usize) -> Option<Seat<'_>> {
        self.tasks[task].map(|task| self.plan.seat(task))
    }

    /// Sets `slots` to the seat's slots, or empties it and returns false if one has gone.
    fn slots(&self, seat: Seat, slots: &mut Vec<u32>) -> bool {
        slots.clear();
        let Some(host) = self.hosts[seat.host] else { return false };
        let by_thread = !seat.threads.is_empty() && self.numberings.counts_threads(host);
        let (numbers, find): (_, fn(_, _, _) -> _) = match by_thread {
            true => (seat.threads, Numberings::slot_of_thread),
            false => (seat.cores, Numberings::slot_of_core),
        };
        slots.extend(numbers.iter().map_while(|&number| find(&self.numberings, host, number)));
        if slots.len() < numbers.len() {
            slots.clear();
            return false;
        }
        slots.dedup();
        true
    }
}

/// A host name without its domain. An IP address has none.
fn short_name(name: &str) -> &str {
    match name.split_once('.') {
        Some((short, _)) if name.parse::<std::net::IpAddr>().is_err() => short,
        _ => name,
    }
}

/// Finds hosts by name, in any letter case and with or without the domain where that is unambiguous.
pub(crate) struct HostFinder<'a> {
    machine: &'a Machine,
    exact: HashMap<&'a str, usize>,
    by_short_name: HashMap<String, Option<usize>>,
}

impl<'a> HostFinder<'a> {
    fn new(machine: &'a Machine) -> Self {
        let names = machine.hosts().iter().map(|host| host.name.as_str()).zip(0..);
        let mut by_short_name = HashMap::new();
        for (name, index) in names.clone() {
            let entry = by_short_name.entry(short_name(name).to_ascii_lowercase());
            entry.and_modify(|host| *host = None).or_insert(Some(index));
        }
        Self { machine, exact: names.collect(), by_short_name }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied().or_else(|| {
            let host = (*self.by_short_name.get(&short_name(name).to_ascii_lowercase())?)?;
            same_host(name, &self.machine.hosts()[host].name).then_some(host)
        })
    }
}

/// Whether two names differ at most in letter case and in one's lack of a domain.
pub(crate) fn same_host(a: &str, b: &str) -> bool {
    [(a, b), (short_name(a), b), (a, short_name(b))].iter().any(|(a, b)| a.eq_ignore_ascii_case(b))
}
