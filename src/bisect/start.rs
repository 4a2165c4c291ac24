//! The spectral start: sweeps along directions in the span of the lowest eigenvectors of L_p.

use multiversion::multiversion;

use super::{Halves, Window};
use crate::graph::work::WorkGraph;
use crate::random::Random;
use crate::{Start, spectral};

/// Repeated eigenvalues make any one eigenvector arbitrary, so directions are sought among several.
const EIGENVECTORS: usize = 3;
/// The least ρ, relative to the mean: the potential divides by it.
const LEAST_RHO: f64 = 1e-3;

/// The best split along each of `count` directions.
pub(super) fn splits(
    graph: &WorkGraph,
    pulls: &[f32],
    window: Window,
    start: Start,
    count: usize,
    random: &mut Random,
) -> Vec<Halves> {
    let basis = if start == Start::None { Vec::new() } else { eigenvectors(graph, start) };
    let degrees: Vec<f32> =
        (0..graph.len()).map(|vertex| graph.edges(vertex).iter().map(|edge| edge.weight).sum()).collect();
    let mut orders: Vec<Vec<u32>> = (0..count)
        .map(|index| match basis.get(index) {
            _ if basis.is_empty() => grown(graph, random),
            Some(eigenvector) => ascending(eigenvector),
            None => ascending(&blend(&basis, &basis.iter().map(|_| random.signed()).collect::<Vec<_>>())),
        })
        .collect();
    if pulls.iter().any(|&pull| pull != 0.0) {
        orders.push(ascending(&diffused(graph, pulls, &degrees)));
    }
    orders.iter().map(|order| sweep(graph, pulls, &degrees, window, order)).collect()
}

fn eigenvectors(graph: &WorkGraph, start: Start) -> Vec<Vec<f32>> {
    let mean = (graph.total_size() / graph.len() as f64).max(f64::MIN_POSITIVE);
    let rho: Vec<f64> = graph.sizes.iter().map(|size| (size / mean).max(LEAST_RHO)).collect();
    let row = |vertex: usize| graph.edges(vertex).iter().map(|edge| (edge.to, edge.weight));
    spectral::directions(&rho, row, start, EIGENVECTORS)
}

#[multiversion(targets = "simd")]
fn blend(basis: &[Vec<f32>], shares: &[f32]) -> Vec<f32> {
    let mut direction = vec![0.0; basis[0].len()];
    for (vector, share) in basis.iter().zip(shares) {
        direction.iter_mut().zip(vector).for_each(|(sum, value)| *sum += share * value);
    }
    direction
}

/// The pulls, spread inwards from the vertices that feel them.
fn diffused(graph: &WorkGraph, pulls: &[f32], degrees: &[f32]) -> Vec<f32> {
    let mut values = vec![0.0; graph.len()];
    for vertex in (0..graph.len()).cycle().take(6 * graph.len()) {
        let around: f32 = graph.edges(vertex).iter().map(|edge| edge.weight * values[edge.to as usize]).sum();
        values[vertex] = (around + pulls[vertex]) / (degrees[vertex] + pulls[vertex].abs() + f32::MIN_POSITIVE);
    }
    values
}

fn ascending(values: &[f32]) -> Vec<u32> {
    // Flipping bits makes floats sort as integers.
    let key = |(vertex, value): (u64, &f32)| {
        u64::from(value.to_bits() ^ ((value.to_bits() as i32 >> 31) as u32 | 1 << 31)) << 32 | vertex
    };
    let mut keys: Vec<u64> = (0..).zip(values).map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32).collect()
}

/// Breadth first from random vertices.
fn grown(graph: &WorkGraph, random: &mut Random) -> Vec<u32> {
    let (mut order, mut seen) = (Vec::new(), vec![false; graph.len()]);
    for root in random.permutation(graph.len()) {
        let mut visited = order.len();
        order.extend((!std::mem::replace(&mut seen[root as usize], true)).then_some(root));
        while let Some(&vertex) = order.get(visited) {
            let around = graph.edges(vertex as usize).iter().map(|edge| edge.to);
            order.extend(around.filter(|&next| !std::mem::replace(&mut seen[next as usize], true)));
            visited += 1;
        }
    }
    order
}

/// The best split of `order` into a head and a tail, with either on the first side.
#[multiversion(targets = "simd")]
fn sweep(graph: &WorkGraph, pulls: &[f32], degrees: &[f32], window: Window, order: &[u32]) -> Halves {
    let (total_size, total_pull) = (graph.total_size(), f64::from(pulls.iter().sum::<f32>()));
    let mut in_head = vec![0f32; graph.len()];
    let (mut size, mut cut, mut pull) = (0.0, 0.0, 0.0);
    let mut best = (window.score(0.0, 0.0), 0, 1.0);
    for (length, &vertex) in (1..).zip(order) {
        let vertex = vertex as usize;
        let (blocks, rest) = graph.edges(vertex).as_chunks::<8>();
        let mut lanes = [0f32; 8];
        for block in blocks {
            lanes.iter_mut().zip(block).for_each(|(lane, edge)| *lane += edge.weight * in_head[edge.to as usize]);
        }
        let to_head =
            lanes.iter().sum::<f32>() + rest.iter().map(|edge| edge.weight * in_head[edge.to as usize]).sum::<f32>();
        in_head[vertex] = 1.0;
        cut += f64::from(degrees[vertex] - 2.0 * to_head);
        size += graph.sizes[vertex];
        pull += f64::from(pulls[vertex]);
        for (first_size, first_pull, sign) in [(size, pull, 1.0), (total_size - size, total_pull - pull, -1.0)] {
            let score = window.score(first_size, cut - first_pull);
            if score < best.0 {
                best = (score, length, sign);
            }
        }
    }
    let (score, length, head_sign) = best;
    let mut signs = vec![-head_sign; graph.len()];
    order[..length].iter().for_each(|&vertex| signs[vertex as usize] = head_sign);
    Halves { signs, score }
}
