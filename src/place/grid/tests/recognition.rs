//! Which graphs are taken for grids, and whether the cells are right.

use std::collections::HashSet;

use itertools::Itertools;
use rand::RngExt;

use super::super::detect;
use super::{Pairs, by_kind, random, shuffled, stencil};

/// Checks that the cells that are one step apart are exactly the faces, in several numberings.
fn assert_found(axes: &[i32], pairs: &Pairs) {
    for seed in 0..3 {
        let lattice = detect::lattice(&shuffled(pairs, seed)).unwrap_or_else(|| panic!("{axes:?} was not found"));
        let mut found = HashSet::new();
        for (cell, axis) in (0..lattice.tasks.len()).cartesian_product(&lattice.axes) {
            let at = axis.coordinate(cell);
            if axis.is_ring || at + 1 < axis.length {
                let next = cell - at * axis.stride + (at + 1) % axis.length * axis.stride;
                let (a, b) = (lattice.tasks[cell], lattice.tasks[next]);
                found.insert((a.min(b), a.max(b)));
            }
        }
        let faces = shuffled(&stencil(axes, by_kind(&[1.0])), seed);
        assert!(found == faces.pairs().map(|(a, b, _)| (a, b)).collect(), "{axes:?} has wrong cells");
    }
}

#[test]
fn every_small_product_of_paths_and_rings_is_found() {
    let kinds = [2, 3, 4, 6, -3, -4, -5];
    for axes in (1..=3).flat_map(|count| kinds.into_iter().combinations_with_replacement(count)) {
        assert_found(&axes, &stencil(&axes, by_kind(&[1.0])));
    }
    for axes in [&[2; 8][..], &[-4, -4, -4, -6], &[3, -3, 2, 5, -4], &[-500]] {
        assert_found(axes, &stencil(axes, by_kind(&[1.0])));
    }
}

#[test]
fn edge_and_corner_neighbours_are_told_from_faces() {
    for weights in [&[16.0, 4.0, 1.0][..], &[16.0, 4.0], &[1.0, 1.0, 1.0], &[1.0, 1.0]] {
        for axes in [&[7, 5][..], &[-6, -9], &[-4, 6], &[5, 4, 6], &[-6, -5, -7], &[-4, 5, -8]] {
            assert_found(axes, &stencil(axes, by_kind(weights)));
        }
    }
    for axes in [&[2, 2, 2][..], &[-3, -3, -3], &[-4, -4, -4], &[2, -3, 4], &[-4, 3, -5, 3]] {
        assert_found(axes, &stencil(axes, by_kind(&[64.0, 16.0, 4.0, 1.0])));
    }
}

#[test]
fn a_light_axis_is_found_under_heavier_diagonals() {
    let thickness = [2.0, 3.0, 40.0];
    let halo = |step: &[i32]| step.iter().zip(thickness).filter(|&(&by, _)| by != 0).map(|(_, t)| 1.0 / t).product();
    assert_found(&[6, -5, -6], &stencil(&[6, -5, -6], halo));
}

#[test]
fn noise_and_light_collectives_do_not_hide_a_grid() {
    let mut random = random(7);
    for (weights, noise) in [(&[1000.0][..], 0.9), (&[1600.0, 400.0, 100.0], 0.3), (&[1000.0, 1000.0, 1000.0], 0.1)] {
        for axes in [&[-8, -8, -4][..], &[8, 4, 8], &[16, -16]] {
            let mut pairs = stencil(axes, |step| by_kind(weights)(step) * (1.0 + random.random_range(-noise..noise)));
            assert_found(axes, &pairs);
            pairs.extend((1..256).map(|rank| (0, rank, 1.0)));
            pairs.extend((0..256).cartesian_product(0..8).map(|(rank, bit)| (rank, rank ^ (1 << bit), 1.0)));
            assert_found(axes, &pairs);
            pairs.extend((0..256).tuple_combinations().map(|(a, b)| (a, b, 0.1)));
            assert_found(axes, &pairs);
        }
    }
}

#[test]
fn other_graphs_are_refused() {
    let mut random = random(3);
    let holed = stencil(&[9, 9], by_kind(&[1.0])).into_iter().filter(|&(a, b, _)| a != 80 && b != 80).collect();
    let others: [Pairs; 6] = [
        (1..200).map(|leaf| (0, leaf, 1.0)).collect(),
        (1..255).map(|child| ((child - 1) / 2, child, 1.0)).collect(),
        (0..200).tuple_combinations().map(|(a, b)| (a, b, 1.0)).collect(),
        (0..1500).map(|edge| (edge % 500, random.random_range(0..500), random.random_range(1.0..9.0))).collect(),
        (0..60).map(|task| (task, task / 30 * 30 + (task + 1) % 30, 1.0)).collect(),
        holed,
    ];
    for (index, pairs) in others.iter().enumerate() {
        assert!(detect::lattice(&shuffled(pairs, 1)).is_none(), "graph {index}");
    }
}
