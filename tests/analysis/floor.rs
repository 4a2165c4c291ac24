//! The floor against the cheapest of all valid placements.

use itertools::Itertools;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rhomap::machine::{Costs, Host, HostShape, Link, Network, Switch, Wire};
use rhomap::{Job, Machine, Options, Report, TaskGraph, evaluate};

use crate::graphs::{random, seeded, torus};

/// Any kind of network, with mixed hosts, and costs in any order.
fn any_machine(random: &mut Xoshiro256PlusPlus, most_slots: u32) -> Machine {
    let mut below = |limit: u32| random.random_range(0..limit);
    let wire = Wire::default();
    let switch = |(index, parent)| Switch { name: format!("s{index}"), parent, uplink: wire };
    let network = match below(5) {
        0 => Network::one_switch(),
        1 => Network::Switches([None, Some(0), Some(0), Some(1)].into_iter().enumerate().map(switch).collect()),
        2 => Network::Grid { dims: vec![2 + below(3), 1 + below(2)], wraps: below(2) == 0, wire },
        3 => Network::Links {
            routers: (0..4).map(|router| format!("r{router}")).collect(),
            links: (1..4).map(|to| Link { ends: [below(to), to], hops: f64::from(1 + below(3)), wire }).collect(),
        },
        _ => {
            let half = (0..16).map(|_| f64::from(below(9))).collect_vec();
            let entry = |(a, b): (usize, usize)| if a == b { 0.0 } else { half[a.min(b) * 4 + a.max(b)] };
            Network::Matrix { size: 4, distances: (0..4).cartesian_product(0..4).map(entry).collect() }
        }
    };
    let (mut hosts, mut slots) = (Vec::new(), 0);
    while slots < most_slots {
        let cores = 1 + below((most_slots - slots).min(3));
        let sockets = if slots + 2 * cores <= most_slots { 1 + below(2) } else { 1 };
        let mut host =
            Host::new(format!("h{slots}"), HostShape::uniform(sockets, cores, [1.0, 1.0, 2.0][below(3) as usize]));
        host.attachment = below(network.attachment_count() as u32);
        hosts.push(host);
        slots += sockets * cores;
    }
    let [socket, node, leaf, spine, router, hop] = [2, 5, 9, 12, 9, 9].map(|limit| f64::from(below(limit + 1)));
    Machine::new(hosts, network, Costs { socket, node, switch: vec![leaf, spine], router, hop, ..Costs::default() })
        .unwrap()
}

fn report(graph: &TaskGraph, machine: &Machine, slots: Vec<u32>, options: &Options) -> Report {
    evaluate(&Job::from(graph.clone()), machine, slots.into(), options).unwrap().report
}

/// The least cost of placing the tasks after those in `slots`, on what `room` each slot has left.
fn cheapest(graph: &TaskGraph, machine: &Machine, room: &mut [f64], slots: &mut Vec<u32>) -> f64 {
    let task = slots.len();
    let Some(&load) = graph.loads().get(task) else { return 0.0 };
    let mut best = f64::INFINITY;
    for slot in (0..room.len()).filter(|&slot| room[slot] >= load).collect_vec() {
        let placed = graph.neighbours(task).filter(|&(other, _)| (other as usize) < task);
        let cost: f64 =
            placed.map(|(other, weight)| weight * machine.distance(slot as u32, slots[other as usize])).sum();
        let before = room[slot];
        room[slot] = if graph.task_count() <= room.len() { -1.0 } else { before - load };
        slots.push(slot as u32);
        best = best.min(cost + cheapest(graph, machine, room, slots));
        slots.pop();
        room[slot] = before;
    }
    best
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn no_valid_placement_is_under_the_floor(
        (tasks, slots) in prop_oneof![(2u32..7, 5u32..7), (4u32..8, 2u32..4)],
        imbalance in prop_oneof![Just(0.0), Just(0.03), 0.0..2.0],
        scale in prop_oneof![Just(None), Just(Some(1.0)), Just(Some(0.37))],
        effort in prop_oneof![Just(0.0), Just(1.0), Just(100.0)],
        seed: u64,
    ) {
        let machine = any_machine(&mut Xoshiro256PlusPlus::seed_from_u64(seed), slots);
        let graph = random(tasks, (seed % 4 + 1) as usize * tasks as usize, seed);
        let loads = graph.loads().iter().map(|load| scale.map_or(1.0, |scale| scale * (load - (seed % 2) as f64))).collect();
        let graph = graph.with_loads(loads).unwrap();
        let mut options = Options::default();
        (options.imbalance, options.floor_effort) = (imbalance, effort);
        let report = report(&graph, &machine, vec![0; tasks as usize], &options);
        let mut room = (0..slots).map(|slot| machine.slot(slot).speed * report.balance.limit * (1.0 + 1e-11)).collect_vec();
        let best = cheapest(&graph, &machine, &mut room, &mut Vec::new());
        prop_assert!(best.is_finite() && report.lower_bound <= best * (1.0 + 1e-12), "{} > {best}", report.lower_bound);
    }
}

fn flat(hosts: u32, cores: u32) -> Machine {
    Machine::flat((0..hosts).map(|host| Host::new(format!("h{host}"), HostShape::uniform(1, cores, 1.0))).collect())
        .unwrap()
}

#[test]
fn a_ring_in_order_is_optimal_and_dealt_out_is_not() {
    let ring = TaskGraph::from_pairs(64, (0..64).map(|i| (i, (i + 1) % 64, 0.3))).unwrap();
    let in_order = report(&ring, &flat(4, 16), (0..64).collect(), &Options::default());
    assert!(in_order.optimal && in_order.lower_bound == in_order.cost);
    let dealt = report(&ring, &flat(4, 16), (0..64).map(|i| i % 4 * 16 + i / 4).collect(), &Options::default());
    assert!(!dealt.optimal && (dealt.lower_bound - in_order.cost).abs() < 1e-9);
    assert!(!report(&ring, &flat(4, 16), vec![0; 64], &Options::default()).optimal);
}

#[test]
fn a_stencil_on_its_own_torus_is_optimal() {
    let hosts = (0..30).map(|router| {
        let mut host = Host::new(format!("h{router}"), HostShape::uniform(1, 1, 1.0));
        host.attachment = router;
        host
    });
    let network = Network::Grid { dims: vec![6, 5], wraps: true, wire: Wire::default() };
    let machine = Machine::new(hosts.collect(), network, Costs::default()).unwrap();
    assert!(report(&torus(6, 5), &machine, (0..30).collect(), &Options::default()).optimal);
}

#[test]
fn more_effort_proves_eigenvalues_by_inertia_and_then_densely() {
    // A hypercube's μ₁ is 2, which proves that halving it cuts as much as one of its dimensions does.
    let cube =
        TaskGraph::from_pairs(128, (0..128).cartesian_product(0..7).map(|(i, bit)| (i, i ^ 1 << bit, 0.5))).unwrap();
    let floors = [0.0, 8.0, 100.0].map(|effort| {
        let mut options = Options::default();
        (options.floor_effort, options.imbalance) = (effort, 0.0);
        report(&cube, &flat(2, 1), (0..128).map(|i| i / 64).collect(), &options).lower_bound / 20.0
    });
    assert!(floors[0] == 0.0 && (63.0..=64.0).contains(&floors[1]) && floors[2] == 64.0, "{floors:?}");
}
