//! Small machines and jobs, built by hand or drawn from a seed.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
pub use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rhomap::graph::Pattern;
use rhomap::limits::{Constraint, Scope};
use rhomap::machine::{Costs, Device, DeviceKind, Host, HostShape, Network, Switch, Wire};
use rhomap::{Job, Machine, Options, Plan, Preset, TaskGraph};

pub const GIB: u64 = 1 << 30;

pub fn fast() -> Options {
    let mut options = Options::default();
    options.preset = Preset::Fast;
    options
}

/// A plan in which the judge finds no fault.
#[track_caller]
pub fn planned(job: &Job, machine: &Machine, options: &Options) -> Plan {
    let plan = rhomap::plan(job, machine, options).unwrap();
    assert_eq!(crate::judge::fault(job, machine, &plan.placement), None);
    plan
}

pub fn job(pattern: &str, constraints: impl IntoIterator<Item = Constraint>) -> Job {
    let mut job = Job::from(pattern.parse::<Pattern>().unwrap().graph().unwrap());
    job.constraints.extend(constraints);
    job
}

pub fn all() -> Constraint {
    Constraint::default()
}

pub fn tasks(tasks: impl IntoIterator<Item = u32>) -> Constraint {
    Constraint { tasks: Some(tasks.into_iter().collect()), ..all() }
}

/// With `gibibytes` on each socket, unless 0, and a GPU next to each NUMA node in `gpus`.
pub fn shape(sockets: u32, cores: u32, gibibytes: u64, gpus: &[u32]) -> HostShape {
    let mut shape = HostShape::uniform(sockets, cores, 1.0);
    if gibibytes > 0 {
        (shape.memory, shape.numa_memory) =
            (Some(u64::from(sockets) * gibibytes * GIB), vec![gibibytes * GIB; sockets as usize]);
    }
    let gpu = |(index, &numa)| Device { kind: DeviceKind::Gpu, name: "gpu".into(), index, numa: vec![numa] };
    shape.devices = (0..).zip(gpus).map(gpu).collect();
    shape
}

/// Named n0, n1, ….
pub fn hosts(shapes: impl IntoIterator<Item = HostShape>) -> Vec<Host> {
    shapes.into_iter().enumerate().map(|(index, shape)| Host::new(format!("n{index}"), shape)).collect()
}

/// Under one spine.
pub fn cluster(mut hosts: Vec<Host>, hosts_per_leaf: usize) -> Machine {
    let switch = |name, parent| Switch { name, parent, uplink: Wire::default() };
    let leaves = (0..hosts.len().div_ceil(hosts_per_leaf)).map(|leaf| switch(format!("leaf{leaf}"), Some(0)));
    let switches = [switch("spine".into(), None)].into_iter().chain(leaves).collect();
    hosts.iter_mut().enumerate().for_each(|(index, host)| host.attachment = 1 + (index / hosts_per_leaf) as u32);
    Machine::new(hosts, Network::Switches(switches), Costs::default()).unwrap()
}

pub fn random_graph(random: &mut Random, tasks: usize) -> TaskGraph {
    let mut end = || random.random_range(0..tasks as u32);
    let pairs = (0..2 * tasks).map(|index| (end(), end(), (1 + index % 7) as f64)).collect_vec();
    TaskGraph::from_pairs(tasks, pairs).unwrap()
}

/// With up to `most_hosts` hosts of up to 4 cores, and up to `most_tasks` tasks under every kind of constraint.
pub fn random_case(seed: u64, most_hosts: usize, most_tasks: usize) -> (Job, Machine) {
    let random = &mut Random::seed_from_u64(seed);
    let host_count = random.random_range(most_hosts.div_ceil(2)..=most_hosts);
    let mut hosts = hosts((0..host_count).map(|_| {
        let sockets = random.random_range(1..=2);
        let gpus = (0..random.random_range(0..3)).map(|gpu| gpu % sockets).collect_vec();
        let mut shape = shape(sockets, random.random_range(1..=4 / sockets), random.random_range(4..12), &gpus);
        let speed = if random.random_bool(0.2) { 2.0 } else { 1.0 };
        shape.slots.iter_mut().for_each(|slot| slot.speed = speed);
        shape
    }));
    let count = random.random_range(2..=most_tasks);
    for host in &mut hosts[1..] {
        host.features.extend(random.random_bool(0.6).then(|| "x".into()));
        host.reserved_cores.extend(random.random_bool(0.2).then(|| random.random_range(0..3)));
        host.drained = random.random_bool(0.05);
        host.max_tasks = random.random_bool(0.2).then(|| random.random_range(1..3));
    }
    // Which cores a grant leaves to tasks that share them is the planner's choice, which brute force cannot know.
    if count > crate::judge::granted_slots(&cluster(hosts.clone(), 2)) {
        hosts.iter_mut().for_each(|host| host.max_tasks = None);
    }
    let mut graph = random_graph(random, count);
    if random.random_bool(0.3) {
        graph = graph.with_loads((0..count).map(|_| random.random_range(1..4).into()).collect()).unwrap();
    }
    let mut job = Job::from(graph);
    for _ in 0..random.random_range(1..=2 + most_tasks / 2) {
        let mut members = (0..count as u32).collect_vec();
        members.shuffle(random);
        members.truncate(random.random_range(1..=3));
        let (some, one) = (tasks(members.clone()), tasks([members[0]]));
        let any = if random.random_bool(0.3) { all() } else { some.clone() };
        let scope =
            Some([Scope::Numa, Scope::Socket, Scope::Host, Scope::Host, Scope::Switch][random.random_range(0..5)]);
        job.constraints.push(match random.random_range(0..10) {
            0 | 1 => Constraint { cpus: Some(2), ..any },
            2 | 3 => Constraint {
                memory: Some(random.random_range(1..7) * GIB),
                spill: Some(random.random_bool(0.2)),
                ..any
            },
            4 => Constraint { gpus: Some(1), ..some },
            5 => Constraint { features: vec!["x".into()], ..some },
            6 => Constraint { hosts: vec![format!("n{}", random.random_range(0..host_count))], ..one },
            7 => Constraint { core: Some(members[0] % 2), ..one },
            8 => Constraint { together: scope, ..some },
            _ => Constraint { apart: scope, ..some },
        });
    }
    (job, cluster(hosts, 2))
}
