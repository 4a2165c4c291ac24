//! Jobs that are cut to fill a machine exactly, so that a valid placement exists but greedy packing misses it.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rhomap::limits::{Constraint, Scope};
use rhomap::{Job, Machine, plan};

use crate::cases::{GIB, Random, cluster, fast, hosts, random_graph, shape, tasks};
use crate::judge::fault;

/// `total` in `count` random positive parts.
fn cut(random: &mut Random, total: u32, count: usize) -> Vec<u32> {
    let mut marks = (1..total).collect_vec();
    marks.shuffle(random);
    let marks = marks[..count - 1].iter().copied().chain([0, total]).sorted();
    marks.tuple_windows().map(|(start, end)| end - start).collect()
}

/// `describe` gets each host's number and the shuffled tasks that are meant for it.
fn planted(
    host_count: usize,
    per_host: usize,
    mut describe: impl FnMut(&mut Random, usize, &[u32]) -> Vec<Constraint>,
) -> Job {
    let random = &mut Random::seed_from_u64(host_count as u64);
    let mut job = Job::from(random_graph(random, host_count * per_host));
    let mut all = (0..job.graph.task_count() as u32).collect_vec();
    all.shuffle(random);
    job.constraints = all.chunks(per_host).enumerate().flat_map(|(host, own)| describe(random, host, own)).collect();
    job
}

#[track_caller]
fn assert_placed(job: &Job, machine: &Machine) {
    let plan = plan(job, machine, &fast()).unwrap_or_else(|error| panic!("{} hosts: {error}", machine.hosts().len()));
    assert_eq!(fault(job, machine, &plan.placement), None);
}

#[test]
fn every_core_and_every_byte() {
    for count in [3, 8, 16] {
        let job = planted(count, 4, |random, _, own| {
            let sized =
                |(&task, size): (&u32, u32)| Constraint { memory: Some(u64::from(size) * GIB), ..tasks([task]) };
            own.iter().zip(cut(random, 64, 4)).map(sized).collect()
        });
        assert_placed(&job, &cluster(hosts(vec![shape(1, 4, 64, &[]); count]), 4));
    }
}

#[test]
fn tasks_of_many_widths_on_every_core() {
    for count in [3, 8, 24] {
        let job = planted(count, 3, |random, _, own| {
            own.iter()
                .zip(cut(random, 16, 3))
                .map(|(&task, cpus)| Constraint { cpus: Some(cpus), ..tasks([task]) })
                .collect()
        });
        assert_placed(&job, &cluster(hosts(vec![shape(2, 8, 0, &[]); count]), 4));
    }
}

#[test]
fn groups_together_and_apart_on_every_core() {
    for count in [3, 8, 24] {
        let mut leaders = Vec::new();
        let mut job = planted(count, 12, |random, _, mut own| {
            leaders.push(own[0]);
            let group = |size: u32| Constraint {
                together: Some(Scope::Host),
                ..tasks(own.split_off(..size as usize).unwrap().to_vec())
            };
            cut(random, 12, 3).into_iter().map(group).collect()
        });
        job.constraints.push(Constraint { apart: Some(Scope::Host), ..tasks(leaders) });
        assert_placed(&job, &cluster(hosts(vec![shape(2, 6, 0, &[]); count]), 4));
    }
}

#[test]
fn each_task_has_a_choice_of_two_hosts() {
    let count = 40;
    let job = planted(count, 2, |random, host, own| {
        let choice = |&task: &u32| Constraint {
            hosts: [host, random.random_range(0..count)].map(|host| format!("n{host}")).into(),
            ..tasks([task])
        };
        own.iter().map(choice).collect()
    });
    assert_placed(&job, &cluster(hosts(vec![shape(1, 2, 0, &[]); count]), 4));
}

#[test]
fn tasks_that_share_cores_fill_the_memory() {
    let job = planted(6, 20, |random, _, own| {
        let sized = |(&task, size): (&u32, u32)| Constraint { memory: Some(u64::from(size) * GIB), ..tasks([task]) };
        own.iter().zip(cut(random, 200, 20)).map(sized).collect()
    });
    assert_placed(&job, &cluster(hosts(vec![shape(1, 4, 200, &[]); 6]), 3));
}
