//! Seeded jobs under every kind of constraint at once.

use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rhomap::planning::{Migration, Previous, replan, select};
use rhomap::{Error, Options, Stop, evaluate, objective, plan};

use crate::cases::{Random, fast, random_case};
use crate::judge::{all_valid, fault, finish};

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

#[test]
fn a_small_job_is_placed_exactly_if_brute_force_can_place_it() {
    let (mut placed, mut optimal, mut refused) = (0, 0, 0);
    // The last has a wide task pinned to a core, and fast hosts.
    for seed in seeds(100).chain([2554]) {
        let (job, machine) = random_case(seed, 3, 4);
        let valid = all_valid(&job, &machine);
        match plan(&job, &machine, &fast()) {
            Ok(plan) => {
                assert_eq!(fault(&job, &machine, &plan.placement), None, "seed {seed}");
                assert_eq!(plan.report.breaches, [""; 0], "seed {seed}");
                let earliest = valid.iter().map(|slots| finish(&job, &machine, slots)).fold(f64::INFINITY, f64::min);
                if plan.report.balance.most_tasks_on_a_slot == 1 {
                    assert!(finish(&job, &machine, &plan.placement.slots) <= 1.031 * earliest, "seed {seed}");
                }
                let balanced = valid.iter().filter(|slots| finish(&job, &machine, slots) <= plan.report.balance.limit);
                placed += 1;
                optimal += usize::from(
                    balanced.into_iter().all(|slots| objective::cost(&job.graph, &machine, slots) >= plan.report.cost),
                );
            }
            Err(Error::Infeasible(proof)) => {
                assert_eq!(valid.first(), None, "seed {seed}: {proof}");
                refused += 1;
            }
            Err(other) => panic!("seed {seed}: {other}"),
        }
    }
    assert!(
        refused > 10 && placed > 25 && optimal * 10 >= placed * 7,
        "{refused} refused, {optimal} of {placed} optimal"
    );
}

#[test]
fn eval_finds_a_breach_exactly_if_the_judge_does() {
    let mut breached = 0;
    for seed in seeds(80) {
        let (job, machine) = random_case(seed, 4, 4);
        let Ok(plan) = plan(&job, &machine, &fast()) else { continue };
        let (mut slots, random) = (plan.placement.slots, &mut Random::seed_from_u64(seed));
        slots[0] = random.random_range(0..machine.slot_count() as u32);
        let scored = evaluate(&job, &machine, slots.into(), &fast()).unwrap();
        let is_late = scored.report.balance.finish > scored.report.balance.limit * (1.0 + 1e-9);
        let is_wrong = is_late || fault(&job, &machine, &scored.placement).is_some();
        assert_eq!(!scored.report.breaches.is_empty(), is_wrong, "seed {seed}: {:?}", scored.report.breaches);
        breached += usize::from(is_wrong);
    }
    assert!(breached > 10);
}

#[test]
fn no_command_breaks_a_constraint() {
    let mut stopped = Options::default();
    stopped.stop = Stop::default().with_deadline(Instant::now());
    let mut placed = 0;
    for seed in seeds(25) {
        let (job, machine) = random_case(seed, 10, 8);
        let Ok(first) = plan(&job, &machine, &fast()) else { continue };
        placed += 1;
        let orders = [first.report.block, first.report.cyclic];
        assert!(orders.iter().all(|order| !order.valid || first.report.cost <= order.cost), "seed {seed}");
        let mut plans = vec![first.clone()];
        match plan(&job, &machine, &stopped) {
            Ok(hurried) => plans.push(hurried),
            Err(error) => assert!(matches!(error, Error::NoneFound(_)), "seed {seed}: {error}"),
        }
        plans.extend(select(&job, &machine, &fast()).map(|selection| selection.plan));
        for plan in plans {
            assert_eq!((fault(&job, &machine, &plan.placement), plan.report.breaches), (None, vec![]), "seed {seed}");
        }

        let again =
            replan(&job, &machine, &Previous::new(&first, &machine, &machine), &Migration::default(), &fast()).unwrap();
        assert_eq!(again.plan.placement, first.placement, "seed {seed}");
        let mut hosts = machine.hosts().to_vec();
        hosts[machine.host_of(first.placement.slots[0])].drained = true;
        let after = machine.with_hosts(hosts).unwrap();
        match replan(&job, &after, &Previous::new(&first, &machine, &after), &Migration::default(), &fast()) {
            Ok(mended) => assert_eq!(
                (fault(&job, &after, &mended.plan.placement), mended.plan.report.breaches),
                (None, vec![]),
                "seed {seed}"
            ),
            Err(_) => assert!(plan(&job, &after, &fast()).is_err(), "seed {seed}"),
        }
    }
    assert!(placed > 8);
}
