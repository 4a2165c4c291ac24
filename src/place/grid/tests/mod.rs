//! Grids in shuffled numberings, against known optima. These call the grid start alone, with no search after it.

mod networks;
mod recognition;
mod trees;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::GridStart;
use crate::place::Problem;
use crate::{Machine, Options, TaskGraph};

type Pairs = Vec<(u32, u32, f64)>;

fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// A stencil whose axes are rings where `axes` is negative. `weight` is given a step of -1, 0 or 1 on each axis.
fn stencil(axes: &[i32], mut weight: impl FnMut(&[i32]) -> f64) -> Pairs {
    let steps = axes.iter().map(|_| -1..=1).multi_cartesian_product();
    let steps = steps.filter(|step| step.iter().find(|&&by| by != 0) == Some(&1) && weight(step) > 0.0).collect_vec();
    let mut pairs = Vec::new();
    for (rank, cell) in (0..).zip(axes.iter().map(|axis| 0..axis.abs()).multi_cartesian_product()) {
        for step in &steps {
            let other = itertools::izip!(axes, &cell, step).try_fold(0, |rank, (&axis, at, by)| {
                let at = if axis < 0 { (at + by).rem_euclid(-axis) } else { at + by };
                (0..axis.abs()).contains(&at).then_some(rank * axis.abs() + at)
            });
            pairs.extend(other.map(|other| (rank, other as u32, weight(step))));
        }
    }
    pairs
}

/// The weights of faces, edges and corners.
fn by_kind(weights: &[f64]) -> impl Fn(&[i32]) -> f64 {
    |step| weights.get(step.iter().filter(|&&by| by != 0).count() - 1).copied().unwrap_or(0.0)
}

fn shuffled(pairs: &Pairs, seed: u64) -> TaskGraph {
    let mut names = (0..=pairs.iter().map(|pair| pair.0.max(pair.1)).max().unwrap()).collect_vec();
    names.shuffle(&mut random(seed));
    let renamed = pairs.iter().map(|&(a, b, weight)| (names[a as usize], names[b as usize], weight));
    TaskGraph::from_pairs(names.len(), renamed).unwrap()
}

/// Unit traffic between faces.
fn plain(axes: &[i32]) -> TaskGraph {
    shuffled(&stencil(axes, by_kind(&[1.0])), 1)
}

/// The cost of the grid start, which must be valid, and whether it is compact.
fn placed(graph: &TaskGraph, machine: &Machine) -> (f64, bool) {
    let options = Options::default();
    let problem = Problem::new(graph, machine, &options).unwrap();
    let GridStart { slots, compact } = super::place(&problem).expect("a grid");
    assert!(problem.admits(&slots) && slots.iter().all(|slot| problem.usable.binary_search(slot).is_ok()));
    (problem.cost(&slots), compact)
}
