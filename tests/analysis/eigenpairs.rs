//! The operators and the eigensolver, against published values, closed forms and dense solves.

use std::f64::consts::TAU;

use rhomap::spectral::{Laplacian, Operator, potential};
use rhomap::{TaskGraph, with_threads};

use crate::graphs::{assert_near, random, torus, torus_pairs, weighted};

const ALL: [Laplacian; 5] =
    [Laplacian::Literal, Laplacian::Compensated, Laplacian::Plain, Laplacian::Symmetric, Laplacian::RandomWalk];

fn check_golden(graph: &TaskGraph, p: &[f64], lambda: &[f64], phi: &[f64], mu: f64) {
    assert_near(&potential(graph, graph.loads()), p, 1e-6);
    let literal = Operator::new(graph, Laplacian::Literal).unwrap();
    for operator in [literal, Operator::with_potential(graph, &potential(graph, graph.loads())).unwrap()] {
        let found = operator.eigenpairs(10, 1e-8).unwrap();
        assert_near(&found.values, lambda, 1e-6);
        assert_near(&found.vectors[1], phi, 1e-6);
    }
    let compensated = Operator::new(graph, Laplacian::Compensated).unwrap().eigenpairs(2, 1e-8).unwrap();
    assert_near(&compensated.values, &[0.0, mu], 1e-6);
}

#[test]
fn golden_values() {
    check_golden(
        &weighted(&[(0, 1, 1.0), (1, 2, 1.0)], &[1.0, 2.0, 3.0]),
        &[1.0, 0.0, -0.333333],
        &[0.0, 1.451416, 3.215250],
        &[0.747514, 0.410074, -0.522554],
        0.565741,
    );
    check_golden(
        &weighted(&[(0, 1, 3.0), (1, 2, 1.0), (2, 3, 2.0), (0, 3, 1.0)], &[1.0, 4.0, 2.0, 3.0]),
        &[11.0, -2.75, 2.0, -1.333333],
        &[0.0, 1.189591, 6.021419, 15.705657],
        &[0.085427, 0.637852, -0.217748, -0.733780],
        0.732817,
    );
    let pairs = [(0, 1, 2.0), (0, 2, 3.0), (1, 2, 2.0), (2, 3, 1.0), (3, 4, 4.0), (3, 5, 1.0), (4, 5, 2.0)];
    check_golden(
        &weighted(&pairs, &[4.0, 1.0, 1.0, 2.0, 3.0, 1.0]),
        &[-3.75, 6.0, 10.0, 1.0, -2.666667, 5.0],
        &[0.0, 0.216889, 8.560568, 9.516946, 10.221885, 17.067046],
        &[0.633375, 0.153195, 0.115986, -0.375899, -0.614863, -0.206296],
        0.266297,
    );
}

#[test]
fn only_phi_over_rho_is_monotone_on_a_path() {
    let path = weighted(&[(0, 1, 1.0), (1, 2, 1.0)], &[1.0, 3.0, 3.0]);
    let phi = &Operator::new(&path, Laplacian::Literal).unwrap().eigenpairs(2, 1e-8).unwrap().vectors[1];
    assert!(!phi.is_sorted() && !phi.iter().rev().is_sorted());
    assert!(phi.iter().zip(path.loads()).map(|(phi, rho)| phi / rho).rev().is_sorted());
}

/// Checks the lowest pairs against the operator's own matrix, and returns their values.
fn checked_values(operator: &Operator, count: usize) -> Vec<f64> {
    let (found, matrix) = (operator.eigenpairs(count, 1e-9).unwrap(), operator.matrix());
    assert!(found.converged);
    for (value, vector) in found.values.iter().zip(&found.vectors) {
        let image: Vec<f64> = matrix.outer_iterator().map(|row| row.iter().map(|(j, a)| a * vector[j]).sum()).collect();
        assert_near(&image, &vector.iter().map(|entry| value * entry).collect::<Vec<_>>(), 1e-7);
    }
    found.values
}

#[test]
fn tori_have_their_first_eigenvalue_four_times() {
    for side in [8, 20] {
        let first = 2.0 - 2.0 * (TAU / f64::from(side)).cos();
        let values = checked_values(&Operator::new(&torus(side, side), Laplacian::Literal).unwrap(), 6);
        assert_near(&values, &[0.0, first, first, first, first, 2.0 * first], 1e-10);
    }
}

#[test]
fn sparse_solves_match_dense_ones() {
    // The first graph has several components.
    for graph in [random(100, 170, 1), random(90, 500, 2)] {
        let supplied =
            Operator::with_potential(&graph, &graph.loads().iter().map(|load| load - 3.0).collect::<Vec<_>>());
        for operator in ALL.map(|laplacian| Operator::new(&graph, laplacian)).into_iter().chain([supplied]) {
            let operator = operator.unwrap();
            assert_near(&checked_values(&operator, 7), &checked_values(&operator, 100)[..7], 1e-9);
        }
    }
}

#[test]
fn a_rank_that_talks_to_all_does_not_stall_the_solver() {
    let pairs = torus_pairs(60, 5).into_iter().chain((0..300).map(|i| (i, 300, 50.0)));
    let operator = Operator::new(&TaskGraph::from_pairs(301, pairs).unwrap(), Laplacian::Plain).unwrap();
    let first = 52.0 - 2.0 * (TAU / 60.0).cos();
    assert_near(&checked_values(&operator, 3), &[0.0, first, first], 1e-9);
}

#[test]
fn light_switches_over_many_like_hosts_do_not_spoil_the_solver() {
    // As a machine's graph: a top switch, 14 pods of 6 leaves, and 12 hosts on each leaf.
    let pods = (1..15).map(|pod| (0, pod, 1.0 / 100.0));
    let leaves = (0..84).map(|leaf| (1 + leaf / 6, 15 + leaf, 1.0 / 50.0));
    let hosts = (0..1008).map(|host| (15 + host / 12, 99 + host, 1.0 / 20.0));
    let pairs: Vec<_> = pods.chain(leaves).chain(hosts).collect();
    let graph = weighted(&pairs, &[vec![0.01; 99], vec![1.0; 1008]].concat());
    let found = Operator::new(&graph, Laplacian::Literal).unwrap().eigenpairs(8, 1e-8).unwrap();
    // The hosts of a pod swing together, on three springs in series.
    let expected = 1.0 / (72.0 * (100.0 / 1e-4 + 50.0 / 6e-4 + 20.0 / 0.72));
    assert!(found.converged && found.iterations < 40, "{} iterations", found.iterations);
    assert_near(&found.values[1..], &[expected; 7], 1e-4 * expected);
}

#[test]
fn a_start_from_coarse_levels_misses_no_eigenvalue() {
    // The lowest vector lives on one vertex, which no coarse level has.
    let pairs = torus_pairs(40, 30).into_iter().chain([(0, 1200, 1e-4)]);
    let operator = Operator::new(&TaskGraph::from_pairs(1201, pairs).unwrap(), Laplacian::Plain).unwrap();
    let first = 2.0 - 2.0 * (TAU / 40.0).cos();
    assert_near(&operator.eigenpairs(4, 1e-3).unwrap().values, &[0.0, 1e-4, first, first], 1e-6);
    let plain = Operator::new(&torus(40, 30), Laplacian::Plain).unwrap();
    assert_near(&plain.eigenpairs(3, 1e-3).unwrap().values, &[0.0, first, first], 1e-6);
}

#[test]
fn each_component_gives_a_zero() {
    let graph = weighted(&[(0, 1, 1.0), (2, 3, 2.0), (3, 4, 0.0)], &[1.0; 5]);
    assert_near(
        &checked_values(&Operator::new(&graph, Laplacian::Plain).unwrap(), 5),
        &[0.0, 0.0, 0.0, 2.0, 4.0],
        1e-12,
    );
    assert_near(
        &checked_values(&Operator::new(&graph, Laplacian::Symmetric).unwrap(), 4),
        &[0.0, 0.0, 0.0, 2.0],
        1e-12,
    );
}

#[test]
fn threads_change_nothing() {
    let operator = Operator::new(&torus(21, 12), Laplacian::Plain).unwrap();
    assert_eq!(with_threads(3, || operator.eigenpairs(6, 1e-3)).unwrap(), operator.eigenpairs(6, 1e-3).unwrap());
}

#[test]
fn bad_requests_are_refused() {
    let weightless = weighted(&[(0, 1, 1.0)], &[1.0, 0.0]);
    assert!(Operator::new(&weightless, Laplacian::Literal).unwrap_err().to_string().contains("positive"));
    assert!(Operator::with_potential(&weightless, &[0.0, f64::NAN]).is_err());
    let large = Operator::new(&TaskGraph::from_pairs(10_000, []).unwrap(), Laplacian::Plain).unwrap();
    assert!(large.eigenpairs(10_000, 1e-8).unwrap_err().to_string().contains("limit"));
}

#[test]
fn an_eigenvalue_repeated_more_often_than_a_panel_is_wide_is_found_each_time() {
    // Seven equal legs on one vertex swing against each other in six ways, as a path that is held at one end does.
    let legs = (1..=140u32).map(|i| (i, i.saturating_sub(7), 1.0));
    let operator = Operator::new(&TaskGraph::from_pairs(141, legs).unwrap(), Laplacian::Plain).unwrap();
    assert_near(&checked_values(&operator, 8)[1..7], &[2.0 - 2.0 * (TAU / 82.0).cos(); 6], 1e-10);
}

#[test]
fn a_loose_tolerance_uses_the_multigrid_and_agrees() {
    let operator = Operator::new(&torus(30, 16), Laplacian::Plain).unwrap();
    let rough = operator.eigenpairs(4, 1e-3).unwrap();
    assert!(rough.converged && (1..30).contains(&rough.iterations));
    assert_near(&rough.values, &checked_values(&operator, 4), 1e-6);
}
