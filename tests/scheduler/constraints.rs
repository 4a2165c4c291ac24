//! Each constraint, on a case with a known answer.

use itertools::Itertools;
use rhomap::limits::{Constraint, Scope};
use rhomap::machine::{Costs, Network, Switch, Wire};
use rhomap::{Error, Job, Machine, Options, Placement, evaluate, plan};

use crate::cases::{GIB, all, cluster, fast, hosts, job, planned, shape, tasks};
use crate::support::assert_has;

#[track_caller]
fn placed(job: &Job, machine: &Machine) -> Placement {
    planned(job, machine, &fast()).placement
}

fn runs(placement: &Placement) -> Vec<Vec<u32>> {
    (0..placement.slots.len()).map(|task| placement.slots_of(task).collect()).sorted().collect()
}

fn wide(pattern: &str, cpus: u32) -> Job {
    job(pattern, [Constraint { cpus: Some(cpus), ..all() }])
}

#[test]
fn cores_stay_in_one_numa_node_until_they_cannot() {
    let machine = cluster(hosts(vec![shape(2, 3, 0, &[]); 2]), 2);
    assert_eq!(runs(&placed(&wide("ring:4", 2), &machine)), [[0, 1], [3, 4], [6, 7], [9, 10]]);
    assert_eq!(runs(&placed(&wide("ring:5", 2), &machine)), [[0, 1], [2, 3], [4, 5], [6, 7], [9, 10]]);
    assert_eq!(runs(&placed(&wide("ring:2", 5), &machine)), [[0, 1, 2, 3, 4], [6, 7, 8, 9, 10]]);
}

#[test]
fn cores_are_of_one_kind() {
    let mut hybrid = shape(1, 7, 0, &[]);
    hybrid.slots[..3].iter_mut().for_each(|slot| slot.speed = 2.0);
    assert_eq!(runs(&placed(&wide("ring:3", 2), &cluster(hosts([hybrid]), 1))), [[0, 1], [3, 4], [5, 6]]);
}

#[test]
fn cores_line_up_with_caches_where_that_loses_no_task() {
    let mut cached = shape(1, 12, 0, &[]);
    cached.slots.iter_mut().for_each(|slot| slot.cache = slot.core / 4);
    let mut hosts = hosts([cached]);
    hosts[0].reserved_cores = vec![0];
    assert_eq!(runs(&placed(&wide("ring:2", 4), &cluster(hosts, 1))), [[4, 5, 6, 7], [8, 9, 10, 11]]);
}

#[test]
fn a_grant_counts_tasks_and_not_cores() {
    let mut hosts = hosts(vec![shape(1, 8, 0, &[]); 2]);
    hosts.iter_mut().for_each(|host| host.max_tasks = Some(2));
    assert_eq!(runs(&placed(&wide("ring:4", 3), &cluster(hosts, 2))), [[0, 1, 2], [3, 4, 5], [8, 9, 10], [11, 12, 13]]);
}

#[test]
fn wide_tasks_cost_what_narrow_ones_do_on_a_narrower_machine() {
    let report = |cpus: u32| {
        plan(&wide("stencil:4x4x4", cpus), &cluster(hosts(vec![shape(2, 4 * cpus, 0, &[]); 8]), 4), &fast())
            .unwrap()
            .report
    };
    let (narrow, wide) = (report(1), report(4));
    assert_eq!((wide.cost, wide.block, wide.cyclic), (narrow.cost, narrow.block, narrow.cyclic));
}

#[test]
fn each_task_gets_the_gpu_next_to_it() {
    // The GPUs' numbers run against the sockets'.
    let machine = cluster(hosts(vec![shape(2, 8, 0, &[1, 1, 0, 0]); 2]), 2);
    let alike = job("ring:8", [Constraint { gpus: Some(1), ..all() }]);
    let mixed = job("ring:24", [Constraint { gpus: Some(1), ..tasks(0..8) }]);
    for job in [alike, mixed] {
        let placement = placed(&job, &machine);
        for task in 0..8 {
            assert_eq!(placement.gpus[task][0] / 2, 1 - machine.slot(placement.slots[task]).numa);
        }
    }
}

#[test]
fn memory_is_counted_by_numa_node_unless_it_may_spill() {
    let machine = cluster(hosts([shape(2, 4, 8, &[])]), 1);
    let needing = |spill| job("ring:3", [Constraint { memory: Some(5 * GIB), spill: Some(spill), ..all() }]);
    assert_has(
        &plan(&needing(false), &machine, &fast()).unwrap_err().to_string(),
        "1 short, limited by the memory of NUMA nodes",
    );
    assert_eq!(placed(&needing(true), &machine).slots, [0, 1, 2]);
}

#[test]
fn the_job_gathers_around_a_pinned_task() {
    let machine = cluster(hosts(vec![shape(1, 4, 0, &[]); 16]), 4);
    let free = plan(&job("stencil:4x4", []), &machine, &fast()).unwrap();
    let pinned = job("stencil:4x4", [Constraint { hosts: vec!["n9".into()], core: Some(2), ..tasks([5]) }]);
    let plan = plan(&pinned, &machine, &fast()).unwrap();
    assert_eq!((plan.placement.slots[5], plan.report.cost), (38, free.report.cost));
}

#[test]
fn constraints_that_need_slow_cores_delay_the_balance_limit() {
    let mut slow = shape(1, 2, 0, &[0]);
    slow.slots.iter_mut().for_each(|slot| slot.speed = 0.5);
    let machine = cluster(hosts([shape(1, 4, 0, &[]), slow]), 2);
    let plan = plan(&job("ring:3", [Constraint { gpus: Some(1), ..tasks([0]) }]), &machine, &fast()).unwrap();
    assert_eq!((plan.placement.slots[0] / 4, plan.report.balance.earliest_finish), (1, 2.0));
    assert!(plan.report.breaches.is_empty());
}

#[test]
fn spread_holds_wide_and_mixed_tasks_to_their_shares() {
    let (machine, mut options) = (cluster(hosts(vec![shape(2, 8, 0, &[]); 4]), 4), fast());
    options.spread = true;
    for job in [wide("ring:8", 2), job("ring:8", [Constraint { hosts: vec!["n3".into()], ..tasks([0]) }])] {
        let slots = plan(&job, &machine, &options).unwrap().placement.slots;
        assert!(slots.iter().map(|slot| slot / 8).all_unique(), "{slots:?}");
    }
}

#[test]
fn the_job_takes_the_island_that_suits_it() {
    let mut hosts = hosts([shape(1, 4, 0, &[]), shape(1, 4, 0, &[0])]);
    hosts[1].attachment = 1;
    let islands = ["left", "right"].map(|name| Switch { name: name.into(), parent: None, uplink: Wire::default() });
    let machine = Machine::new(hosts, Network::Switches(islands.into()), Costs::default()).unwrap();
    let needing = |gpus| job("ring:3", [Constraint { gpus: Some(gpus), ..tasks([1]) }]);
    assert_eq!(placed(&needing(1), &machine).hosts(&machine).map(|host| &host.name).collect_vec(), ["n1"]);
    assert_has(&plan(&needing(2), &machine, &fast()).unwrap_err().to_string(), "(right: task 1 needs 2 GPUs");
}

#[test]
fn a_proof_names_the_constraint_and_the_shortfall() {
    let mut hosts = hosts(vec![shape(1, 4, 16, &[0]); 4]);
    (hosts[0].features, hosts[0].reserved_cores, hosts[3].drained) = (vec!["x".into()], vec![3], true);
    let machine = cluster(hosts, 2);
    let on = |host: &str| vec![host.to_string()];
    let together = |members| Constraint { together: Some(Scope::Host), ..tasks(members) };
    let cases = [
        (
            vec![Constraint { cpus: Some(2), ..all() }],
            "the tasks need 18 cores, but the usable hosts have 11 cores: 7 cores short",
        ),
        (
            vec![Constraint { cpus: Some(5), ..tasks([1]) }],
            "task 1 needs 5 cores, but the usable hosts each have at most 4 cores",
        ),
        (
            vec![Constraint { memory: Some(6 * GIB), ..all() }],
            "54 GiB of memory, but the usable hosts have 48 GiB of memory: 6 GiB of memory short",
        ),
        (vec![Constraint { memory: Some(9 * GIB), ..tasks(0..4) }], "hold 3 such: 1 short, limited by memory"),
        (
            vec![Constraint { gpus: Some(1), ..tasks(0..5) }],
            "need 5 GPUs, but the usable hosts have 3 GPUs: 2 GPUs short",
        ),
        (vec![Constraint { features: on("x"), ..tasks(0..4) }], "with feature \"x\" have 3 cores: 1 core short"),
        (
            vec![Constraint { features: on("y"), ..tasks([2]) }],
            "task 2 needs a host with feature \"y\", but there is none",
        ),
        (vec![Constraint { hosts: on("n3"), ..tasks([2]) }], "pin to n3 allows, but each such host is drained"),
        (vec![Constraint { hosts: on("n7"), ..tasks([2]) }], "pinned to n7, but the machine has no such host"),
        (vec![Constraint { hosts: on("n0"), core: Some(3), ..tasks([2]) }], "pinned core 3"),
        (vec![Constraint { hosts: on("n1"), core: Some(0), ..tasks([2, 3]) }], "holds 1: 1 short"),
        (
            vec![together(0..3), together(2..5)],
            "together on one host and need 5 cores, but each that they may use has at most 4",
        ),
        (
            vec![Constraint { apart: Some(Scope::Switch), ..tasks(0..3) }],
            "a leaf switch each, but the usable hosts offer 2: 1 short",
        ),
        (vec![together(0..2), Constraint { apart: Some(Scope::Host), ..tasks(0..3) }], "both together and apart"),
        (
            vec![together(0..4), together(4..8), Constraint { cpus: Some(2), hosts: on("n1"), ..tasks([8]) }],
            "every packing was tried",
        ),
    ];
    for (constraints, expected) in cases {
        let error = plan(&job("ring:9", constraints), &machine, &fast()).unwrap_err();
        assert!(matches!(error, Error::Infeasible(_)), "{error}");
        assert_has(&error.to_string(), expected);
    }
}

#[test]
fn a_search_that_merely_fails_says_so() {
    // A long ring of odd length cannot alternate between two hosts, which no count shows.
    let apart = (0..101).map(|task| Constraint { apart: Some(Scope::Host), ..tasks([task, (task + 1) % 101]) });
    let options = fast();
    options.stop.cancel();
    let error = plan(&job("ring:101", apart), &cluster(hosts(vec![shape(1, 60, 0, &[]); 2]), 2), &options).unwrap_err();
    assert!(matches!(error, Error::NoneFound(_)), "{error}");
    assert_has(&error.to_string(), "apart from task");
}

#[test]
fn eval_tells_of_slots_that_are_not_free() {
    let mut hosts = hosts(vec![shape(1, 4, 0, &[]); 3]);
    (hosts[0].reserved_cores, hosts[1].drained, hosts[2].max_tasks) = (vec![0], true, Some(1));
    let breaches = |slots: [u32; 4]| {
        evaluate(&job("ring:4", []), &cluster(hosts.clone(), 3), slots.to_vec().into(), &fast())
            .unwrap()
            .report
            .breaches
    };
    let expected = [
        "task 0: on a reserved core of host n0",
        "task 1: host n1 is drained",
        "host n2 has 2 tasks, but is granted 1",
    ];
    assert_eq!(breaches([0, 4, 8, 9]), expected);
    assert_eq!(breaches([1, 2, 3, 11]), [""; 0]);
}

#[test]
fn threads_do_not_change_the_plan() {
    let machine = cluster(hosts(vec![shape(2, 4, 8, &[0, 1]); 8]), 4);
    let job = job(
        "stencil:6x8",
        [
            Constraint { memory: Some(3 * GIB), gpus: Some(1), ..tasks(10..20) },
            Constraint { together: Some(Scope::Socket), ..tasks([0, 47]) },
        ],
    );
    let with = |threads| {
        let mut options = Options::default();
        options.threads = threads;
        plan(&job, &machine, &options).unwrap()
    };
    assert_eq!(with(1), with(3));
}
