//! Small cases whose right answer is plain.

use rhomap::machine::{Host, HostShape};
use rhomap::{Job, Machine, Plan, Preset, TaskGraph};

use crate::cases::{cluster, options, scattered_mesh};

/// The plans of all presets.
fn plans(graph: TaskGraph, machine: &Machine) -> [Plan; 3] {
    let job = Job::from(graph);
    [Preset::Fast, Preset::Default, Preset::Strong].map(|preset| rhomap::plan(&job, machine, &options(preset)).unwrap())
}

fn between_hosts(plan: &Plan) -> f64 {
    plan.report.levels.iter().filter(|level| level.name.starts_with("switch")).map(|level| level.cut).sum()
}

#[test]
fn one_task_takes_the_one_core() {
    for plan in plans(TaskGraph::from_pairs(1, []).unwrap(), &cluster(1, 1, 1)) {
        assert_eq!((plan.placement.slots, plan.report.cost), (vec![0], 0.0));
    }
}

#[test]
fn only_the_light_edges_cross_hosts() {
    let cases = [([5e9, 1e9, 5e9, 1e9], 2e9), ([5.0, 0.0, 5.0, 0.0], 0.0), ([2.5, 0.5, 2.5, 0.0], 0.5)];
    for (weights, cut) in cases {
        let ring = [(0, 2), (2, 1), (1, 3), (3, 0)].into_iter().zip(weights).map(|((a, b), weight)| (a, b, weight));
        for plan in plans(TaskGraph::from_pairs(4, ring).unwrap(), &cluster(2, 1, 2)) {
            assert_eq!(between_hosts(&plan), cut);
            assert_eq!(plan.placement.slots, [0, 2, 1, 3]);
        }
    }
}

#[test]
fn heavy_tasks_take_the_fast_cores() {
    let mut shape = HostShape::uniform(1, 4, 1.0);
    shape.slots[..2].iter_mut().for_each(|slot| slot.speed = 2.0);
    let graph =
        TaskGraph::from_pairs(4, [(0, 1, 1.0), (2, 3, 1.0)]).unwrap().with_loads(vec![1.0, 2.0, 1.0, 2.0]).unwrap();
    for plan in plans(graph, &Machine::flat(vec![Host::new("hybrid", shape)]).unwrap()) {
        assert_eq!((plan.placement.slots, plan.report.balance.finish), (vec![2, 0, 3, 1], 1.0));
    }
}

#[test]
fn interleaved_cliques_each_get_a_host() {
    let pairs = (0..48).flat_map(|a| (0..a).filter(move |b| a % 6 == b % 6).map(move |b| (a, b, 1.0)));
    for plan in plans(TaskGraph::from_pairs(48, pairs).unwrap(), &cluster(9, 2, 4)) {
        assert_eq!(between_hosts(&plan), 0.0);
    }
}

#[test]
fn tasks_pack_from_the_first_host_with_ranks_ascending_in_a_socket() {
    for plan in plans(scattered_mesh(64), &cluster(10, 2, 8)) {
        let mut task_on = [usize::MAX; 64];
        plan.placement.slots.iter().enumerate().for_each(|(task, &slot)| task_on[slot as usize] = task);
        assert_eq!(task_on[0], 0);
        assert!(task_on.chunks(8).all(|socket| socket.is_sorted()));
    }
}
