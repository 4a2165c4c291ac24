//! The constraints, checked from their documentation alone, and brute force over all placements.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use rhomap::limits::{Constraint, Scope};
use rhomap::{Job, Machine, Placement};

fn about(job: &Job, task: usize) -> impl Iterator<Item = &Constraint> {
    let named = job
        .constraints
        .iter()
        .filter(move |rule| rule.tasks.as_ref().is_some_and(|tasks| tasks.contains(&(task as u32))));
    job.constraints.iter().filter(|rule| rule.tasks.is_none()).chain(named)
}

pub fn cpus(job: &Job, task: usize) -> usize {
    about(job, task).filter_map(|rule| rule.cpus).last().unwrap_or(1) as usize
}

fn gpus(job: &Job, task: usize) -> usize {
    about(job, task).filter_map(|rule| rule.gpus).last().unwrap_or(0) as usize
}

pub fn free_slots(machine: &Machine, host: usize) -> Vec<u32> {
    let own = &machine.hosts()[host];
    machine
        .slots_of(host)
        .filter(|&slot| !own.drained && !own.reserved_cores.contains(&machine.slot(slot).core))
        .collect()
}

pub fn granted_slots(machine: &Machine) -> usize {
    let granted = |host: usize| machine.hosts()[host].max_tasks.map_or(usize::MAX, |count| count as usize);
    (0..machine.hosts().len()).map(|host| free_slots(machine, host).len().min(granted(host))).sum()
}

/// The first rule that tasks on these `runs` of slots break. There may be fewer runs than tasks.
fn fault_in_runs(job: &Job, machine: &Machine, runs: &[Vec<u32>]) -> Option<&'static str> {
    let tasks = job.graph.task_count();
    let exclusive = tasks <= granted_slots(machine) || (0..tasks).any(|task| cpus(job, task) > 1);
    if exclusive && !runs.iter().flatten().all_unique() {
        return Some("a shared core");
    }
    let (mut on_host, mut on_numa) = (HashMap::<usize, (u64, usize)>::new(), HashMap::<(usize, u32), u64>::new());
    for (task, run) in runs.iter().enumerate() {
        let (index, first) = (machine.host_of(run[0]), machine.slot(run[0]));
        let host = &machine.hosts()[index];
        let of_its_kind =
            free_slots(machine, index).into_iter().filter(|&slot| machine.slot(slot).speed == first.speed);
        if !of_its_kind.collect_vec().windows(cpus(job, task)).contains(&&run[..]) {
            return Some("cores that are not free neighbours of one kind");
        }
        let suits = |rule: &Constraint| {
            rule.features.iter().all(|feature| host.features.contains(feature))
                && (rule.hosts.is_empty() || rule.hosts.contains(&host.name))
                && rule.core.is_none_or(|core| core == first.core)
        };
        if !about(job, task).all(suits) {
            return Some("a feature or a pin");
        }
        let memory = about(job, task).filter_map(|rule| rule.memory).last().unwrap_or(0);
        let used = on_host.entry(index).or_default();
        *used = (used.0 + memory, used.1 + gpus(job, task));
        if host.shape.memory.is_some_and(|held| used.0 > held) || used.1 > host.shape.devices.len() {
            return Some("a host's memory or GPUs");
        }
        let spills = about(job, task).filter_map(|rule| rule.spill).last() == Some(true);
        for (numa, cores) in run.iter().filter(|_| !spills).counts_by(|&slot| machine.slot(slot).numa) {
            let used = on_numa.entry((index, numa)).or_default();
            *used += memory * cores as u64 / run.len() as u64;
            if host.shape.numa_memory.get(numa as usize).is_some_and(|held| *used > *held) {
                return Some("a NUMA node's memory");
            }
        }
    }
    let counts = runs.iter().map(|run| run[0]).unique().counts_by(|slot| machine.host_of(slot));
    if counts.into_iter().any(|(host, count)| machine.hosts()[host].max_tasks.is_some_and(|most| count > most as usize))
    {
        return Some("a granted count");
    }
    job.constraints.iter().any(|rule| breaks_group(rule, machine, runs)).then_some("a group")
}

fn breaks_group(rule: &Constraint, machine: &Machine, runs: &[Vec<u32>]) -> bool {
    let count = rule.tasks.as_ref().map_or(usize::MAX, |tasks| tasks.iter().unique().count());
    let members =
        (0..runs.len()).filter(|&task| rule.tasks.as_ref().is_none_or(|tasks| tasks.contains(&(task as u32))));
    let domains = |scope: Scope| {
        let domain = move |&slot: &u32| match (scope, machine.host_of(slot)) {
            (Scope::Numa, host) => (host, machine.slot(slot).numa),
            (Scope::Socket, host) => (host, machine.slot(slot).socket),
            (Scope::Host, host) => (host, 0),
            (Scope::Switch, host) => (0, machine.hosts()[host].attachment),
        };
        members.clone().flat_map(move |task| runs[task].iter().map(domain).unique())
    };
    count > 1
        && (rule.together.is_some_and(|scope| !domains(scope).all_equal())
            || rule.apart.is_some_and(|scope| !domains(scope).all_unique()))
}

/// The first constraint that a placement breaks.
pub fn fault(job: &Job, machine: &Machine, placement: &Placement) -> Option<&'static str> {
    let runs = (0..job.graph.task_count()).map(|task| placement.slots_of(task).collect()).collect_vec();
    let mut taken = HashSet::new();
    let lacks_gpus = |task: usize| {
        let (host, own) =
            (machine.host_of(placement.slots[task]), placement.gpus.get(task).map_or(&[][..], Vec::as_slice));
        let exists = |index: u32| machine.hosts()[host].shape.devices.iter().any(|gpu| gpu.index == index);
        own.len() != gpus(job, task) || !own.iter().all(|&index| exists(index) && taken.insert((host, index)))
    };
    fault_in_runs(job, machine, &runs).or((0..runs.len()).any(lacks_gpus).then_some("its own GPUs"))
}

/// Every placement that keeps the constraints, as first slots.
pub fn all_valid(job: &Job, machine: &Machine) -> Vec<Vec<u32>> {
    let mut partial: Vec<Vec<Vec<u32>>> = vec![Vec::new()];
    for task in 0..job.graph.task_count() {
        let hosts = (0..machine.hosts().len()).map(|host| free_slots(machine, host)).collect_vec();
        let runs = hosts.iter().flat_map(|free| free.windows(cpus(job, task))).collect_vec();
        let longer =
            partial.iter().cartesian_product(runs).map(|(placed, run)| [&placed[..], &[run.to_vec()]].concat());
        partial = longer.filter(|runs| fault_in_runs(job, machine, runs).is_none()).collect();
    }
    partial.into_iter().map(|runs| runs.iter().map(|run| run[0]).collect()).collect()
}

/// When the last slot finishes.
pub fn finish(job: &Job, machine: &Machine, slots: &[u32]) -> f64 {
    let carried = slots.iter().copied().zip(job.graph.loads().iter().copied()).into_grouping_map().sum();
    carried.into_iter().map(|(slot, load)| load / machine.slot(slot).speed).fold(0.0, f64::max)
}
