//! The planner's call: a few rough eigenvectors, ready to sweep.

use super::pencil::Pencil;
use super::solve::{self, Effort};
use super::tiny;
use crate::Start;

const ROUGH: Effort = Effort { iterations: 12, ..Effort::exact(0.05) };

/// Up to `count` lowest non-trivial eigenvectors, each divided by the ground state.
///
/// `rows` yields a vertex's symmetric `(neighbour, weight)` pairs, and every ρ is positive. The vectors have equal
/// norms, and on a disconnected graph the first ones are constant on each component.
pub(crate) fn directions<I: Iterator<Item = (u32, f32)>>(
    rho: &[f64],
    rows: impl Fn(usize) -> I,
    start: Start,
    count: usize,
) -> Vec<Vec<f32>> {
    let count = count.min(rho.len().saturating_sub(1));
    let per_heaviest = 1.0 / rho.iter().copied().fold(0.0, f64::max);
    // Each vertex's factor on its edges, and its mass.
    let vertex = |i: usize| {
        let rho = (rho[i] * per_heaviest).max(1e-9);
        match start {
            Start::Literal => (rho, rho * rho),
            Start::Compensated => (1.0, rho),
            Start::Plain | Start::None => (1.0, 1.0),
        }
    };
    match rho.len() {
        _ if count == 0 => Vec::new(),
        n if n > tiny::MAX_VERTICES || count > tiny::MAX_VECTORS => large(n, vertex, rows, count),
        n @ ..=16 => small::<16, I>(n, vertex, rows, count),
        n @ ..=32 => small::<32, I>(n, vertex, rows, count),
        n @ ..=64 => small::<64, I>(n, vertex, rows, count),
        n => small::<{ tiny::MAX_VERTICES }, I>(n, vertex, rows, count),
    }
}

// Not inlined, so that a call on 16 vertices does not set up the stack for 128.
#[inline(never)]
fn small<const N: usize, I: Iterator<Item = (u32, f32)>>(
    n: usize,
    vertex: impl Fn(usize) -> (f64, f64),
    rows: impl Fn(usize) -> I,
    count: usize,
) -> Vec<Vec<f32>> {
    let (mut edges, mut factor, mut mass) = ([[0.0; N]; N], [0.0; N], [0.0; N]);
    for i in 0..n {
        let vertex = vertex(i);
        (factor[i], mass[i]) = (vertex.0 as f32, vertex.1 as f32);
    }
    for (i, row) in edges[..n].iter_mut().enumerate() {
        rows(i).for_each(|(j, weight)| row[j as usize] += weight * (factor[i] * factor[j as usize]));
        row[i] = 0.0;
    }
    tiny::lowest(&mut edges, &mass, n, count)
}

fn large<I: Iterator<Item = (u32, f32)>>(
    n: usize,
    vertex: impl Fn(usize) -> (f64, f64),
    rows: impl Fn(usize) -> I,
    count: usize,
) -> Vec<Vec<f32>> {
    let (factor, mass): (Vec<f64>, Vec<f64>) = (0..n).map(vertex).unzip();
    let factor = &factor;
    let row = |i: usize| rows(i).map(move |(j, weight)| (j, f64::from(weight) * (factor[i] * factor[j as usize])));
    let found = solve::lowest(&Pencil::new(mass, vec![0.0; n], row), count + 1, ROUGH);
    found.vectors[1..].iter().map(|vector| vector.iter().map(|&entry| entry as f32).collect()).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::TaskGraph;
    use crate::spectral::{Laplacian, Operator};

    fn of(graph: &TaskGraph, start: Start, count: usize) -> Vec<Vec<f32>> {
        directions(graph.loads(), |i| graph.neighbours(i).map(|(j, weight)| (j, weight as f32)), start, count)
    }

    /// Checks Rayleigh quotients against the accurate solver, and that the vectors are orthonormal.
    fn check(graph: &TaskGraph, start: Start, laplacian: Laplacian) {
        let operator = Operator::new(graph, laplacian).unwrap();
        let found = of(graph, start, 4);
        assert_eq!(found.len(), 4.min(graph.task_count() - 1));
        let exact = solve::lowest(operator.pencil(), found.len() + 1, Effort::exact(1e-3)).values;
        let pencil = operator.pencil();
        let inner = |a: &[f32], b: &[f32]| (0..a.len()).map(|i| f64::from(a[i] * b[i]) * pencil.mass[i]).sum::<f64>();
        for (index, f) in found.iter().enumerate() {
            let stretch =
                |(&weight, (i, j)): (&f64, (u32, u32))| weight * f64::from(f[i as usize] - f[j as usize]).powi(2);
            let quotient = pencil.edges.iter().map(stretch).sum::<f64>() / 2.0 / inner(f, f);
            let exact = exact[index + 1];
            assert!((quotient - exact).abs() <= 0.05 * exact + 1e-4, "{quotient} for {exact}: {graph:?}");
            for other in found[..index].iter().chain([&vec![1.0; f.len()]]) {
                assert!(inner(f, other).abs() < 0.02 * (inner(f, f) * inner(other, other)).sqrt(), "{graph:?}");
            }
        }
    }

    #[test]
    fn random_graphs_of_every_size_match_the_accurate_solver() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for n in (2..40).chain(2..40).chain([64, 65, 128, 129, 300]) {
            let edge = |_| (random.random_range(0..n), random.random_range(0..n), random.random_range(1..5) as f64);
            let pairs: Vec<_> = (0..2 * n).map(edge).collect();
            let loads = (0..n).map(|_| random.random_range(1..5) as f64).collect();
            let graph = TaskGraph::from_pairs(n as usize, pairs).unwrap().with_loads(loads).unwrap();
            check(&graph, Start::Compensated, Laplacian::Compensated);
            check(&graph, Start::Literal, Laplacian::Literal);
            check(&graph, Start::Plain, Laplacian::Plain);
        }
    }

    #[test]
    fn repeated_eigenvalues_give_independent_vectors() {
        for side in 2..14 {
            let right = move |i: u32| (i, i / side * side + (i + 1) % side, 1.0);
            let torus = (0..side * side).flat_map(|i| [right(i), (i, (i + side) % (side * side), 1.0)]);
            let clique = (0..side).flat_map(|i| (0..i).map(move |j| (i, j, 1.0)));
            for (n, pairs) in [(side * side, torus.collect()), (side, clique.collect()), (side, Vec::new())] {
                check(&TaskGraph::from_pairs(n as usize, pairs).unwrap(), Start::Compensated, Laplacian::Plain);
            }
        }
    }

    #[test]
    fn a_nearly_weightless_vertex_keeps_a_path_in_order() {
        for start in [Start::Literal, Start::Compensated] {
            let path = TaskGraph::from_pairs(7, (0..6).map(|i| (i, i + 1, 1e9))).unwrap();
            let path = path.with_loads(vec![1.0, 3.0, 3.0, 1e-3, 2.0, 1.0, 1.0]).unwrap();
            let f = &of(&path, start, 3)[0];
            assert!(f.is_sorted() || f.iter().rev().is_sorted(), "{f:?}");
        }
    }
}
