//! Replanning after each kind of change.

use itertools::Itertools;
use rand::SeedableRng;
use rhomap::limits::Constraint;
use rhomap::planning::{Migration, Previous, Replan, replan};
use rhomap::{Error, Job, Machine, Options, Plan, Result, evaluate, plan};

use crate::cases::{Random, all, cluster, fast, hosts, job, random_graph, shape};

fn machine(count: usize) -> Machine {
    cluster(hosts(vec![shape(2, 4, 0, &[0, 0, 1, 1]); count]), 4)
}

/// Checks that the result is valid, and that its list of moves is the difference of the placements.
fn mended(job: &Job, (running, then): (&Plan, &Machine), now: &Machine, migration: Migration) -> Result<Replan> {
    let replan = replan(job, now, &Previous::new(running, then, now), &migration, &fast())?;
    let spot =
        |machine: &Machine, slot: u32| (machine.hosts()[machine.host_of(slot)].name.clone(), machine.slot(slot).core);
    let spots = running
        .placement
        .slots
        .iter()
        .zip(&replan.plan.placement.slots)
        .map(|(&from, &to)| (spot(then, from), spot(now, to)));
    let listed = replan
        .moves
        .iter()
        .map(|step| (step.task, ((step.from.host.clone(), step.from.core), (step.to.host.clone(), step.to.core))));
    assert_eq!(listed.collect_vec(), (0..).zip(spots).filter(|(_, (from, to))| from != to).collect_vec());
    assert_eq!(evaluate(job, now, replan.plan.placement.clone(), &fast())?.report.breaches, [""; 0]);
    Ok(replan)
}

fn at_most(moves: usize) -> Migration {
    Migration { max_moves: Some(moves), cost: None }
}

fn at_price(cost: f64) -> Migration {
    Migration { max_moves: None, cost: Some(cost) }
}

#[test]
fn a_host_that_joins_shared_cores_takes_whole_regions() {
    let (job, then, now) = (job("stencil:60x50", []), machine(3), machine(4));
    let (running, fresh) = (plan(&job, &then, &fast()).unwrap(), plan(&job, &now, &fast()).unwrap());
    let replan = mended(&job, (&running, &then), &now, at_most(1900)).unwrap();
    assert!(replan.moves.len() <= 1900);
    assert!(replan.plan.report.cost < 1.5 * fresh.report.cost, "{} {}", replan.plan.report.cost, fresh.report.cost);
}

#[test]
fn with_nothing_changed_nothing_moves_even_for_free() {
    let (job, machine) = (Job::from(random_graph(&mut Random::seed_from_u64(1), 40)), machine(6));
    let poor = evaluate(&job, &machine, (0..40).collect_vec().into(), &Options::default()).unwrap();
    for migration in [Migration::default(), at_most(10), at_price(0.0)] {
        assert_eq!(mended(&job, (&poor, &machine), &machine, migration).unwrap().moves, []);
    }
}

#[test]
fn a_failed_host_moves_only_its_own_tasks() {
    let (job, then) = (job("stencil:4x6", []), machine(4));
    let running = plan(&job, &then, &fast()).unwrap();
    let now = then.part([0, 2, 3]).unwrap();
    let replan = mended(&job, (&running, &then), &now, Migration::default()).unwrap();
    assert!(replan.moves.iter().all(|step| step.forced && step.from.host == "n1" && step.to.host == "n3"));
    assert_eq!((replan.moves.len(), replan.forced_moves, replan.plan.report.cost), (8, 8, running.report.cost));

    let error = mended(&job, (&running, &then), &now, at_most(5)).unwrap_err();
    assert!(matches!(&error, Error::Infeasible(why) if why.contains("8 tasks must move") && why.ends_with("3 short")));
}

#[test]
fn a_slow_host_is_left_for_a_spare_one() {
    let (job, then) = (job("stencil:4x6", []), machine(4));
    let mut hosts = then.hosts().to_vec();
    std::sync::Arc::make_mut(&mut hosts[0].shape).slots.iter_mut().for_each(|slot| slot.speed = 0.5);
    let replan = mended(
        &job,
        (&plan(&job, &then, &fast()).unwrap(), &then),
        &then.with_hosts(hosts).unwrap(),
        Migration::default(),
    );
    assert_eq!(replan.unwrap().moves.iter().map(|step| &step.from.host).collect_vec(), ["n0"; 8]);
}

#[test]
fn a_new_host_takes_its_share_of_shared_cores() {
    let (job, then, now) = (job("stencil:24x24", []), machine(2), machine(3));
    let running = plan(&job, &then, &fast()).unwrap();
    let fewest = mended(&job, (&running, &then), &now, at_price(1e30)).unwrap();
    assert_eq!((fewest.moves.len(), fewest.forced_moves), (192, 192));
    let more = mended(&job, (&running, &then), &now, at_most(340)).unwrap();
    assert!(
        more.plan.report.cost < 0.7 * fewest.plan.report.cost,
        "{} {}",
        more.plan.report.cost,
        fewest.plan.report.cost
    );
}

#[test]
fn new_traffic_is_followed_as_far_as_moves_are_allowed() {
    let (old, machine) = (job("stencil:6x8", []), machine(6));
    let running = plan(&old, &machine, &fast()).unwrap();
    let new = Job::from(random_graph(&mut Random::seed_from_u64(2), 48));
    let costs = [0, 4, 16, 48].map(|most| {
        let replan = mended(&new, (&running, &machine), &machine, at_most(most)).unwrap();
        assert!(replan.moves.len() <= most);
        replan.plan.report.cost
    });
    assert!(costs.is_sorted_by(|a, b| a > b), "{costs:?}");
    let priced = mended(&new, (&running, &machine), &machine, at_price(100.0)).unwrap();
    assert!(!priced.moves.is_empty() && priced.plan.report.cost + 100.0 * (priced.moves.len() as f64) < costs[0]);
    assert_eq!(mended(&new, (&running, &machine), &machine, at_price(1e9)).unwrap().moves, []);
}

#[test]
fn tasks_that_stay_keep_their_cores_and_gpus() {
    let (job, then) = (job("ring:10", [Constraint { cpus: Some(2), gpus: Some(1), ..all() }]), machine(4));
    let mut running = plan(&job, &then, &fast()).unwrap();
    running.placement.gpus.iter_mut().for_each(|gpus| gpus[0] ^= 1);
    let mut hosts = then.hosts().to_vec();
    hosts[0].reserved_cores = vec![1];
    let replan = mended(&job, (&running, &then), &then.with_hosts(hosts).unwrap(), at_price(1e30)).unwrap();
    let seat =
        |plan: &Plan, task: usize| (plan.placement.slots_of(task).collect_vec(), plan.placement.gpus[task].clone());
    let changed = (0..10).filter(|&task| seat(&running, task) != seat(&replan.plan, task)).collect_vec();
    assert_eq!(changed.iter().map(|&task| running.placement.slots[task]).collect_vec(), [0]);
}

#[test]
fn new_tasks_are_placed_without_counting_as_moves() {
    let machine = machine(2);
    let running = plan(&job("ring:10", []), &machine, &fast()).unwrap();
    let grown = mended(&job("ring:14", []), (&running, &machine), &machine, at_most(0)).unwrap();
    assert_eq!((grown.plan.placement.slots.len(), grown.moves.len()), (14, 0));
}
