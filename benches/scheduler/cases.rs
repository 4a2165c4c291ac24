//! The jobs and machines that are measured.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
pub use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rhomap::formats::tasks::{ReadOptions, read};
use rhomap::graph::Pattern;
use rhomap::machine::{Costs, Host, HostShape, Network, Switch, Wire};
use rhomap::{Job, Machine, Options, Preset, Result, TaskGraph};

pub fn options(preset: Preset) -> Options {
    let mut options = Options::default();
    options.preset = preset;
    options
}

/// A built-in pattern, `geometric:N` for random points joined to those near them, or a file.
pub fn job(name: &str) -> Result<Job> {
    if let Some(points) = name.strip_prefix("geometric:").and_then(|count| count.parse().ok()) {
        return geometric(points).map(Job::from);
    }
    match name.parse::<Pattern>() {
        Ok(pattern) => pattern.graph().map(Job::from),
        Err(_) => read(Path::new(name), &ReadOptions::default()),
    }
}

pub fn short(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

fn geometric(count: usize) -> Result<TaskGraph> {
    let mut random = Random::seed_from_u64(0);
    let points = (0..count)
        .map(|_| [random.random::<f64>(), random.random()])
        .sorted_by(|a, b| a[0].total_cmp(&b[0]))
        .collect_vec();
    let (reach, mut pairs) = ((4.0 / count as f64).sqrt(), Vec::new());
    for (a, [x, y]) in (0..).zip(&points) {
        let later = (a + 1..).zip(&points[a as usize + 1..]).take_while(|(_, point)| point[0] - x < reach);
        let near = later.filter(|(_, point)| (point[0] - x).hypot(point[1] - y) < reach);
        pairs.extend(near.map(|(b, _)| (a, b, f64::from(random.random_range(1..10u32)))));
    }
    TaskGraph::from_pairs(count, pairs)
}

pub fn hosts(count: usize, shape: HostShape) -> Vec<Host> {
    let shape = Arc::new(shape);
    (0..count).map(|index| Host::new(format!("n{index}"), shape.clone())).collect()
}

/// Leaf switches under one spine, or with more than 32 of them, under pods of 16.
pub fn tree(mut hosts: Vec<Host>, hosts_per_leaf: usize) -> Result<Machine> {
    let leaves = hosts.len().div_ceil(hosts_per_leaf) as u32;
    let pods = if leaves > 32 { leaves.div_ceil(16) } else { 0 };
    let parents = (0..leaves).map(|leaf| Some(leaves + if pods > 0 { 1 + leaf / 16 } else { 0 }));
    let parents = parents.chain([None]).chain((0..pods).map(|_| Some(leaves)));
    let switches = parents.enumerate().map(|(index, parent)| Switch {
        name: format!("s{index}"),
        parent,
        uplink: Wire::default(),
    });
    hosts.iter_mut().enumerate().for_each(|(index, host)| host.attachment = (index / hosts_per_leaf) as u32);
    Machine::new(hosts, Network::Switches(switches.collect()), Costs::default())
}

/// The result, and the least of some runs' milliseconds.
pub fn timed<T>(runs: usize, work: impl Fn() -> Result<T>) -> Result<(T, f64)> {
    let once = || {
        let start = Instant::now();
        work().map(|result| (result, start.elapsed().as_secs_f64() * 1e3))
    };
    (1..runs).try_fold(once()?, |(result, least), _| Ok((result, least.min(once()?.1))))
}
