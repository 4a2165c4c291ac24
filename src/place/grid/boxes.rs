//! The best nested boxes for an even tree, found by a search over the ways to divide the axes.

use itertools::Itertools;

use super::GridStart;
use super::lattice::{Lattice, all_sums};
use super::seats::{Block, Seating};
use super::shape::{NEAR_IDEAL, cut_and_ideal};
use super::stencil::Stencil;

/// The shapes kept at each step. Grids of up to three dimensions seldom have as many, so their search is exact.
const BEAM: usize = 64;

/// All blocks at one depth of an even tree.
#[derive(Clone, Copy, PartialEq)]
struct Tier {
    seats: usize,
    distance: f64,
}

/// The sides of the boxes from the whole grid down, and the cost for each cell that they save.
#[derive(Clone)]
struct Nest {
    outer: Vec<Vec<usize>>,
    sides: Vec<usize>,
    saved: f64,
}

/// `None` if the tree is uneven.
pub(super) fn place(lattice: &Lattice, stencil: &Stencil, seating: &Seating) -> Option<GridStart> {
    let tiers = std::iter::successors(Some(&seating.root), |block| block.children.first());
    let tiers = tiers.map(|block| Tier { seats: block.seats, distance: block.distance }).collect_vec();
    if !is_even(&seating.root, &tiers) {
        return None;
    }
    let nest = best_nest(lattice, stencil, &tiers)?;
    let (mut cost, mut ideal_cost) = (0.0, 0.0);
    for (sides, (outer, inner)) in nest[1..].iter().zip(tiers.iter().tuple_windows()) {
        let (cut, ideal) = cut_and_ideal(lattice, stencil, sides);
        cost += (outer.distance - inner.distance).abs() * cut;
        ideal_cost += (outer.distance - inner.distance).abs() * ideal;
    }
    let mut slots = vec![0; seating.slots.len()];
    for (cell, &slot) in cells_by_seat(lattice, &nest).into_iter().zip(&seating.slots) {
        slots[lattice.tasks[cell as usize] as usize] = slot;
    }
    Some(GridStart { slots, compact: cost <= NEAR_IDEAL * ideal_cost })
}

fn is_even(block: &Block, tiers: &[Tier]) -> bool {
    tiers.first() == Some(&Tier { seats: block.seats, distance: block.distance })
        && block.children.is_empty() == (tiers.len() == 1)
        && block.children.iter().all(|child| is_even(child, &tiers[1..]))
}

/// The sides of a box at each tier. Each prime factor of a fan-out divides one axis.
fn best_nest(lattice: &Lattice, stencil: &Stencil, tiers: &[Tier]) -> Option<Vec<Vec<usize>>> {
    let mut nests = vec![Nest { outer: Vec::new(), sides: lattice.lengths(), saved: 0.0 }];
    for (outer, inner) in tiers.iter().tuple_windows() {
        let saved_with = |sides: &[usize]| (outer.distance - inner.distance) * stencil.kept_per_cell(sides);
        // Each shape is `(sides, the nest that it is cut from, what both save)`.
        let mut shapes = nests.iter().map(|nest| (nest.sides.clone(), nest, nest.saved)).collect_vec();
        for prime in prime_factors(outer.seats / inner.seats) {
            let mut divided = Vec::new();
            for (sides, nest, _) in &shapes {
                for axis in sides.iter().positions(|side| side.is_multiple_of(prime)) {
                    let mut sides = sides.clone();
                    sides[axis] /= prime;
                    divided.push((sides, *nest));
                }
            }
            divided.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.saved.total_cmp(&a.1.saved)));
            divided.dedup_by(|a, b| a.0 == b.0);
            let scored = divided.into_iter().map(|(sides, nest)| (saved_with(&sides), sides, nest));
            shapes = scored.map(|(saved, sides, nest)| (sides, nest, nest.saved + saved)).collect();
            shapes.sort_by(|a, b| b.2.total_cmp(&a.2));
            shapes.truncate(BEAM);
        }
        let deeper = shapes.into_iter().map(|(sides, nest, saved)| Nest { outer: nest.all_sides(), sides, saved });
        nests = deeper.collect();
    }
    nests.first().map(Nest::all_sides)
}

impl Nest {
    fn all_sides(&self) -> Vec<Vec<usize>> {
        self.outer.iter().chain([&self.sides]).cloned().collect()
    }
}

fn prime_factors(mut number: usize) -> Vec<usize> {
    let mut factors = Vec::new();
    while let Some(factor) = (2..=number).find(|&factor| number.is_multiple_of(factor)) {
        factors.push(factor);
        number /= factor;
    }
    factors
}

/// The cells, with those of each box next to each other.
fn cells_by_seat(lattice: &Lattice, nest: &[Vec<usize>]) -> Vec<u32> {
    let cell = vec![1; lattice.axes.len()];
    let inside_out = std::iter::once(&cell).chain(nest.iter().rev());
    let digits = inside_out.tuple_windows().flat_map(|(inner, outer)| itertools::izip!(&lattice.axes, inner, outer));
    let digits = digits.filter(|(_, inner, outer)| inner < outer);
    all_sums(digits.map(|(axis, &inner, &outer)| (0..outer).step_by(inner).map(|at| (at * axis.stride) as u32)))
}
