//! Seeded random jobs and machines.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use rhomap::machine::{Costs, Host, HostShape, Link, Network, Switch, Wire};
use rhomap::{Machine, Options, Preset, TaskGraph};

pub fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 200, ..Config::default() }
}

pub fn options(preset: Preset) -> Options {
    let mut options = Options::default();
    options.preset = preset;
    options
}

/// Graphs with isolated tasks, and weights and loads that may be zero, fractional or past 32 bits.
pub fn graphs(tasks: RangeInclusive<u32>) -> impl Strategy<Value = TaskGraph> {
    let weights = select(vec![vec![1.0], vec![1.0, 2.0, 7.0, 30.0], vec![0.0, 0.5, 2.5], vec![1.0, 1e9, 5e12]]);
    let loads =
        select(vec![vec![1.0], vec![1.0], vec![1.0, 2.0], vec![0.0, 1.0, 3.0, 10.0], vec![0.3, 1.1, 2.7], vec![0.0]]);
    (tasks, weights, loads).prop_flat_map(|(tasks, weights, loads)| {
        (vec((0..tasks, 0..tasks, select(weights)), 0..=4 * tasks as usize), vec(select(loads), tasks as usize))
            .prop_map(|(pairs, loads)| TaskGraph::from_pairs(loads.len(), pairs).unwrap().with_loads(loads).unwrap())
    })
}

/// Uneven trees, tori, meshes, link graphs and matrices, with mixed speeds.
pub fn machines(hosts: RangeInclusive<usize>, sockets: u32, cores: u32) -> impl Strategy<Value = Machine> {
    let speeds = select(vec![vec![1.0], vec![1.0, 2.0], vec![1.0, 1.6, 2.5]]);
    let shapes =
        speeds.prop_flat_map(move |speeds| vec((1..=sockets, 1..=cores, select(speeds), 0..6u32), hosts.clone()));
    (shapes, select(networks())).prop_map(|(shapes, network)| {
        let host = |(index, (sockets, cores, speed, attachment))| {
            let mut host = Host::new(format!("h{index}"), HostShape::uniform(sockets, cores, speed));
            host.attachment = attachment;
            host
        };
        Machine::new(shapes.into_iter().enumerate().map(host).collect(), network, Costs::default()).unwrap()
    })
}

/// Each has six switches or routers.
fn networks() -> Vec<Network> {
    let wire = Wire::default();
    let switch = |(index, parent)| Switch { name: format!("s{index}"), parent, uplink: wire };
    let link = |(a, b, hops)| Link { ends: [a, b], hops, wire };
    let apart =
        |cell: usize| if cell / 6 == cell % 6 { 0.0 } else { (15 + (cell / 6 + 1) * (cell % 6 + 1) * 7 % 23) as f64 };
    vec![
        Network::Switches(
            [None, Some(0), Some(0), Some(1), Some(1), Some(2)].into_iter().enumerate().map(switch).collect(),
        ),
        Network::Grid { dims: vec![3, 2], wraps: true, wire },
        Network::Grid { dims: vec![6], wraps: false, wire },
        Network::Links {
            routers: (0..6).map(|router| format!("r{router}")).collect(),
            links: [(0, 1, 1.0), (1, 2, 1.0), (0, 2, 1.0), (2, 3, 3.0), (3, 4, 1.0), (3, 5, 1.0)].map(link).into(),
        },
        Network::Matrix { size: 6, distances: (0..36).map(apart).collect() },
    ]
}

/// Points in the unit square, each tied to those near it: a mesh that is no grid.
pub fn scattered_mesh(tasks: u32) -> TaskGraph {
    let point = |task: u32| [0.754_877_666, 0.569_840_291].map(|step: f64| (f64::from(task) * step).fract());
    let side = (f64::from(tasks) / 3.0).sqrt().ceil();
    let mut cells = std::collections::BTreeMap::<_, Vec<u32>>::new();
    for task in 0..tasks {
        for shift in [0.0, 0.5] {
            cells.entry((shift > 0.0, point(task).map(|at| (at * side + shift) as u32))).or_default().push(task);
        }
    }
    let pairs = cells.values().flat_map(|cell| cell.iter().flat_map(move |&a| cell.iter().map(move |&b| (a, b, 0.5))));
    TaskGraph::from_pairs(tasks as usize, pairs).unwrap()
}

pub fn cluster(hosts: usize, sockets: u32, cores: u32) -> Machine {
    Machine::flat(
        (0..hosts).map(|host| Host::new(format!("h{host}"), HostShape::uniform(sockets, cores, 1.0))).collect(),
    )
    .unwrap()
}
