//! Finds a stored placement's tasks, hosts and cores in a job and a machine that may have changed since.

use foldhash::HashMap;
use itertools::Itertools;

use super::hosts::HostFinder;
use super::numbering::Numberings;
use super::{Seat, StoredPlan, rankfile, table};
use crate::formats::Source;
use crate::planning::{Former, Previous};
use crate::{Machine, Placement, Result, TaskGraph};

/// Whether this is a JSON plan or a rankfile.
fn is_stored_placement(source: &Source) -> bool {
    !table::has_our_header(source) && (is_json(source) || rankfile::is_rankfile(source))
}

/// A plan below a comment or a code fence counts too, so that its error is about JSON.
fn is_json(source: &Source) -> bool {
    source.bytes().trim_ascii_start().starts_with(b"{")
        || memchr::memmem::find(source.bytes(), b"\"placement\":").is_some()
}

/// Reads a placement in any format. Hosts and named tasks are matched by name, and cores by their logical numbers.
///
/// # Errors
/// Unless the file places exactly the tasks of `graph`, on cores that `machine` has.
pub fn read_placement(source: &Source, graph: &TaskGraph, machine: &Machine) -> Result<Placement> {
    if !is_stored_placement(source) {
        return table::read(source, graph, machine);
    }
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
        return Ok(Previous::of_placement(&table::read(source, graph, machine)?, machine, machine));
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
            rankfile::read(source, machine, &finder, &numberings)?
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
