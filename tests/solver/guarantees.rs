//! What holds for every plan.

use proptest::prelude::*;
use proptest::sample::select;
use rhomap::{Job, Machine, Options, Preset, Start, TaskGraph, plan};

use crate::cases::{cluster, config, graphs, machines, options, scattered_mesh};
use crate::judge::{Rule, brute_force, cost};

fn check(graph: &TaskGraph, machine: &Machine, options: &Options) -> f64 {
    let plan = plan(&Job::from(graph.clone()), machine, options).unwrap();
    let (slots, report) = (&plan.placement.slots, &plan.report);
    let rule = Rule::new(graph, machine, options.imbalance);
    assert_eq!(slots.len(), graph.task_count());
    assert!(rule.admits(slots), "{slots:?} breaks the balance rule");
    assert!((cost(graph, machine, slots) - report.cost).abs() <= 1e-12 * report.cost);
    let block: Vec<u32> = (0..slots.len() as u32).collect();
    if slots.len() <= machine.slot_count() && rule.admits(&block) {
        assert!(report.cost <= cost(graph, machine, &block) * (1.0 + 1e-12));
    }
    for order in [report.block, report.cyclic].iter().filter(|order| order.valid) {
        assert!(report.cost <= order.cost);
    }
    report.cost
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn plans_are_valid_rightly_costed_and_never_dearer_than_the_launcher(
        graph in graphs(1..=120),
        machine in machines(1..=10, 2, 6),
        preset in select(vec![Preset::Fast, Preset::Fast, Preset::Fast, Preset::Default]),
        start in select(vec![Start::Compensated, Start::Literal, Start::Plain, Start::None]),
        imbalance in select(vec![0.0, 0.03, 0.03, 1.0]),
    ) {
        let mut options = options(preset);
        (options.start, options.imbalance) = (start, imbalance);
        check(&graph, &machine, &options);
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn strong_finds_the_optimum_of_tiny_cases(graph in graphs(1..=6), machine in machines(1..=4, 1, 2)) {
        let options = options(Preset::Strong);
        let optimum = brute_force(&graph, &machine, &Rule::new(&graph, &machine, options.imbalance), &mut Vec::new());
        prop_assert!(check(&graph, &machine, &options) <= optimum * (1.0 + 1e-6));
    }

    #[test]
    fn a_cancelled_call_returns_a_valid_plan(graph in graphs(1..=300), machine in machines(1..=10, 2, 6)) {
        let options = options(Preset::Strong);
        options.stop.cancel();
        check(&graph, &machine, &options);
    }
}

#[test]
fn the_plan_is_the_same_at_any_thread_count() {
    for (tasks, preset) in [(60_000, Preset::Fast), (1_500, Preset::Default), (48, Preset::Strong)] {
        let (job, machine) = (Job::from(scattered_mesh(tasks)), cluster(6, 2, 4));
        let plans = [1, 2, 5].map(|threads| {
            let mut options = options(preset);
            options.threads = threads;
            plan(&job, &machine, &options).unwrap()
        });
        assert!(plans[0] == plans[1] && plans[0] == plans[2], "{tasks} tasks, {preset}");
    }
}
