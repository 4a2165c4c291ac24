//! Graphs and checks that the tests share.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rhomap::TaskGraph;

pub fn weighted(pairs: &[(u32, u32, f64)], loads: &[f64]) -> TaskGraph {
    TaskGraph::from_pairs(loads.len(), pairs.iter().copied()).unwrap().with_loads(loads.into()).unwrap()
}

pub fn torus_pairs(width: u32, height: u32) -> Vec<(u32, u32, f64)> {
    let right = |i: u32| (i, i / width * width + (i + 1) % width, 1.0);
    (0..width * height).flat_map(|i| [right(i), (i, (i + width) % (width * height), 1.0)]).collect()
}

pub fn torus(width: u32, height: u32) -> TaskGraph {
    TaskGraph::from_pairs((width * height) as usize, torus_pairs(width, height)).unwrap()
}

/// Whole weights and loads from 1 to 5.
pub fn random(vertices: u32, pairs: usize, seed: u64) -> TaskGraph {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = |limit: u32| random.random_range(0..limit);
    let pairs: Vec<_> = (0..pairs).map(|_| (below(vertices), below(vertices), f64::from(1 + below(5)))).collect();
    weighted(&pairs, &(0..vertices).map(|_| f64::from(1 + below(5))).collect::<Vec<_>>())
}

#[track_caller]
pub fn assert_near(found: &[f64], expected: &[f64], within: f64) {
    let near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= within);
    assert!(near, "{found:?} is not {expected:?}");
}

/// Unit edges between vertices that count from 1, as textbooks draw them.
pub fn from_one(vertices: usize, pairs: &[(u32, u32)]) -> TaskGraph {
    TaskGraph::from_pairs(vertices, pairs.iter().map(|&(a, b)| (a - 1, b - 1, 1.0))).unwrap()
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
