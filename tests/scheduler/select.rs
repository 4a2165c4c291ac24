//! Choosing hosts on fragmented clusters.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rhomap::limits::Constraint;
use rhomap::machine::{Costs, Network, Wire};
use rhomap::planning::select;
use rhomap::{Error, Machine, evaluate, plan};

use crate::cases::{Random, all, cluster, fast, hosts, job, shape, tasks};
use crate::judge::{fault, free_slots};

fn fragmented(seed: u64) -> Machine {
    let (mut hosts, random) = (hosts(vec![shape(2, 4, 0, &[]); 48]), &mut Random::seed_from_u64(seed));
    for host in &mut hosts {
        host.drained = random.random_bool(0.3);
        host.reserved_cores = (0..random.random_range(-4..8)).map(|core: i32| core as u32).collect();
    }
    cluster(hosts, 8)
}

#[test]
fn it_is_never_dearer_than_planning_on_what_a_scheduler_picks() {
    let (job, mut savings) = (job("stencil:6x6", []), Vec::new());
    for seed in 0..12 {
        let machine = fragmented(seed);
        let selection = select(&job, &machine, &fast()).unwrap();
        let scored = evaluate(&job, &machine, selection.plan.placement.clone(), &fast()).unwrap();
        assert_eq!((scored.report.cost, scored.report.breaches), (selection.plan.report.cost, vec![]));

        let (mut first_fit, mut left) = (Vec::new(), 36);
        for host in (0..48).filter(|&host| !free_slots(&machine, host).is_empty()) {
            first_fit.extend((left > 0).then_some(host));
            left -= free_slots(&machine, host).len() as i32;
        }
        let named =
            |names: &[String]| (0..48).filter(|&host| names.contains(&machine.hosts()[host].name)).collect_vec();
        let cost_on = |hosts: Vec<usize>| plan(&job, &machine.part(hosts).unwrap(), &fast()).unwrap().report.cost;
        assert_eq!(selection.first_fit.cost, cost_on(first_fit));
        assert_eq!(selection.best_fit.cost, cost_on(named(&selection.best_fit.hosts)));
        assert!(scored.report.cost <= selection.first_fit.cost.min(selection.best_fit.cost));

        let by_leaf = (0..6).map(|leaf| (0..8).map(|host| free_slots(&machine, 8 * leaf + host).len()).sum::<usize>());
        let fewest = (1..).find(|&count| by_leaf.clone().k_largest(count).sum::<usize>() >= 36).unwrap();
        assert_eq!(selection.best_fit.switches, fewest);
        savings.push(selection.best_fit.saving);
    }
    assert!(savings.iter().filter(|&&saving| saving > 0.01).count() >= 3, "{savings:?}");
}

#[test]
fn whole_hosts_beat_crumbs_on_a_fuller_switch() {
    let mut hosts = hosts(vec![shape(1, 8, 0, &[]); 16]);
    hosts[..8].iter_mut().for_each(|host| host.reserved_cores = (0..6).collect());
    let selection = select(&job("alltoall:16", []), &cluster(hosts, 8), &fast()).unwrap();
    assert_eq!((selection.hosts.len(), selection.best_fit.hosts.len()), (2, 8));
}

#[test]
fn on_a_torus_the_hosts_are_near_each_other() {
    let mut hosts = hosts(vec![shape(1, 2, 0, &[]); 64]);
    (0..).zip(&mut hosts).for_each(|(router, host)| host.attachment = router);
    let torus = Network::Grid { dims: vec![8, 8], wraps: true, wire: Wire::default() };
    let selection =
        select(&job("alltoall:16", []), &Machine::new(hosts, torus, Costs::default()).unwrap(), &fast()).unwrap();
    assert!(selection.first_fit.saving > 0.1, "{selection:?}");
}

#[test]
fn constraints_decide_where_the_job_goes() {
    let machine = cluster(hosts((0..16).map(|host| shape(2, 2, 0, if host == 13 { &[0] } else { &[] }))), 4);
    let job = job("ring:6", [Constraint { cpus: Some(2), ..all() }, Constraint { gpus: Some(1), ..tasks([3]) }]);
    let selection = select(&job, &machine, &fast()).unwrap();
    assert_eq!(fault(&job, &machine, &selection.plan.placement), None);
    assert_eq!((selection.hosts.len(), selection.switches), (3, 1));
}

#[test]
fn heavy_tasks_get_fast_hosts() {
    let mut quick = shape(1, 2, 0, &[]);
    quick.slots.iter_mut().for_each(|slot| slot.speed = 2.0);
    let machine = cluster(hosts([shape(1, 4, 0, &[]), shape(1, 4, 0, &[]), quick]), 3);
    let mut job = job("ring:4", []);
    job.graph = job.graph.with_loads(vec![2.0, 1.0, 1.0, 1.0]).unwrap();
    assert_eq!(select(&job, &machine, &fast()).unwrap().plan.report.balance.finish, 1.0);
}

#[test]
fn too_few_free_cores_are_not_shared() {
    let error = select(&job("ring:9", []), &cluster(hosts(vec![shape(1, 4, 0, &[]); 2]), 2), &fast()).unwrap_err();
    assert!(matches!(&error, Error::Infeasible(why) if why.ends_with("8 are free: 1 short")), "{error}");
}
