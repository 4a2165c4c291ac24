//! The table and the summary.

use rhomap::machine::{Host, HostShape};
use rhomap::report::{summary, table};
use rhomap::text::{amount, ranges};
use rhomap::{Job, Machine, Options, TaskGraph, evaluate, plan};

use crate::support::{assert_has, read};

/// Hosts of two cores at these speeds.
fn machine(speeds: &[f64]) -> Machine {
    let host = |(index, &speed)| Host::new(format!("n{index}"), HostShape::uniform(1, 2, speed));
    Machine::flat(speeds.iter().enumerate().map(host).collect()).unwrap()
}

fn summary_for(loads: &[f64], speeds: &[f64]) -> String {
    let job = Job::from(TaskGraph::from_pairs(loads.len(), []).unwrap().with_loads(loads.into()).unwrap());
    summary(&job, &machine(speeds), &plan(&job, &machine(speeds), &Options::default()).unwrap())
}

fn table_for(graph: TaskGraph, speeds: &[f64], slots: Vec<u32>) -> String {
    let (job, machine) = (Job::from(graph), machine(speeds));
    table(&job, &machine, &evaluate(&job, &machine, slots.into(), &Options::default()).unwrap())
}

#[test]
fn the_table_has_ranks_levels_and_savings() {
    let graph = read("t.csv", "0,2,5000,3\n2,1,1000,4\n1,3,5000,5\n").unwrap();
    let text = table_for(graph, &[1.0, 1.0], vec![0, 2, 1, 3]);
    let words = text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    assert_has(&words, "n0 0 0-1 1 2 0,2\nn1 0 0-1 1 2 1,3\n");
    assert_has(&words, "cut (bytes) messages cost share\nsocket 10,000 8 10,000 33.3%\n");
    assert_has(&words, "block 220,000 in the launcher's order: this placement saves 86.4%");
    assert_has(&words, "cyclic 30,000 in the launcher's order: this placement costs the same");
}

#[test]
fn the_summary_explains_what_the_balance_rule_did() {
    let slow = summary_for(&[1.0, 1.0], &[1.0, 1.0, 2.0]);
    assert_has(&slow, "rules out 4 slower slots; a larger --imbalance");
    assert_has(&slow, "2 hosts: n0,n1");
    assert_has(&summary_for(&[1.0], &[1.0; 20]), "19 hosts: n[1-19]");
    assert_has(&summary_for(&[1.5, 1.5, 1.5], &[1.0]), "the limit was raised");
    assert!(!summary_for(&[1.0, 1.0], &[1.0]).contains("note"));
}

#[test]
fn a_huge_table_is_shortened_and_names_stay_text() {
    let text = table_for(TaskGraph::from_pairs(2000, []).unwrap(), &[1.0; 1000], (0..2000).collect());
    assert!(text.lines().count() < 60);
    assert_has(&text, "968 rows are left out");
    assert_has(&text, "1998-1999");

    let graph = TaskGraph::from_pairs(1, []).unwrap().with_names(vec!["a\u{1b}[2J\nb".into()]).unwrap();
    assert_has(&table_for(graph, &[1.0], vec![0]), r"a\u{1b}[2J\nb");
}

#[test]
fn numbers_and_ranges_are_short() {
    let numbers = [0.0, 0.5, 100.0, 12.345, 999.99, 1234567.0, -1200.0, 2e18, f64::INFINITY].map(amount);
    assert_eq!(numbers, ["0", "0.5", "100", "12.35", "1,000", "1,234,567", "-1,200", "2.000e18", "inf"]);
    assert_eq!(ranges([0, 1, 2, 7, 4, 5]), "0-2,7,4-5");
}
