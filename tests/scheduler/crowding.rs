//! Jobs that run out of something other than cores, and whose tasks differ.

use itertools::Itertools;
use rhomap::limits::{Constraint, Scope};
use rhomap::{Job, Machine, Options};

use crate::cases::{GIB, all, cluster, fast, hosts, job, planned, shape, tasks};

/// Its rows are longer than a switch, so the launcher's order is dear.
const GRID: &str = "stencil:8x32";

/// Hosts of 16 cores, 16 GiB and 4 GPUs.
fn machine(count: usize, granted: Option<u32>) -> Machine {
    let mut hosts = hosts(vec![shape(2, 8, 8, &[0, 0, 1, 1]); count]);
    hosts.iter_mut().for_each(|host| host.max_tasks = granted);
    cluster(hosts, 4)
}

fn spread() -> Options {
    let mut options = fast();
    options.spread = true;
    options
}

/// Of [`GRID`] in dominoes on sockets, squares of 2 × 2 on hosts and squares of 4 × 4 on switches, at the default costs.
fn cost_in_squares() -> f64 {
    let [all, leaving_hosts, leaving_switches] = [7 * 32 + 8 * 31, 3 * 32 + 8 * 15, 32 + 8 * 7].map(f64::from);
    let inside = all - leaving_hosts;
    2.0 * (inside / 2.0 + 4.0 * inside / 2.0 + 20.0 * (leaving_hosts - leaving_switches) + 50.0 * leaving_switches)
}

#[test]
fn one_special_task_hardly_changes_the_cost() {
    let four_to_a_host = [
        (Constraint { gpus: Some(1), ..all() }, machine(68, None), fast()),
        (Constraint { memory: Some(3 * GIB), ..all() }, machine(68, None), fast()),
        (Constraint { cpus: Some(3), ..all() }, machine(68, None), fast()),
        (all(), machine(68, Some(4)), fast()),
        (all(), machine(64, None), spread()),
    ];
    for (usual, machine, options) in four_to_a_host {
        let pinned = Constraint { hosts: vec!["n9".into()], ..tasks([0]) };
        for special in [pinned, Constraint { memory: Some(4 * GIB), ..tasks([0]) }] {
            let cost = planned(&job(GRID, [usual.clone(), special.clone()]), &machine, &options).report.cost;
            assert!(cost <= 1.05 * cost_in_squares(), "{cost}: {usual:?}, {special:?}");
        }
    }
}

#[test]
fn a_checkerboard_of_needs_costs_no_more_than_squares() {
    let black = || tasks((0..256).filter(|task| (task / 32 + task % 32) % 2 == 0));
    let memories = [Constraint { memory: Some(GIB), ..all() }, Constraint { memory: Some(7 * GIB), ..black() }];
    for constraints in [vec![Constraint { gpus: Some(2), ..black() }], memories.into()] {
        let cost = planned(&job(GRID, constraints), &machine(64, None), &fast()).report.cost;
        assert!(cost <= 1.15 * cost_in_squares(), "{cost} against {}", cost_in_squares());
    }
}

#[test]
fn a_ring_with_every_task_on_its_own_socket_crosses_each_border_once() {
    // Steps of 37 visit all 128 tasks, in an order that is not the launcher's.
    let ring = rhomap::TaskGraph::from_pairs(128, (0..128).map(|task| (task, (task + 37) % 128, 1.0))).unwrap();
    let mut job = Job::from(ring);
    job.constraints.push(Constraint { apart: Some(Scope::Socket), ..all() });
    assert_eq!(planned(&job, &machine(64, None), &fast()).report.cost, 64.0 * 4.0 + 48.0 * 20.0 + 16.0 * 50.0);
}

#[test]
fn one_wide_task_does_not_loosen_every_share() {
    let (job, machine) = (job("ring:61", [Constraint { cpus: Some(4), ..tasks([0]) }]), machine(8, None));
    let placement = planned(&job, &machine, &spread()).placement;
    let taken = (0..61).flat_map(|task| placement.slots_of(task)).counts_by(|slot| machine.host_of(slot));
    assert_eq!(taken.into_values().collect_vec(), [8; 8]);
}
