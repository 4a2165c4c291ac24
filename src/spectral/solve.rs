//! The lowest eigenpairs of any pencil, one component at a time.

use super::pencil::Pencil;
use super::{dense, lobpcg};

/// A component with no more vertices is solved densely.
const DENSE: usize = 64;

/// When to stop iterating.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Effort {
    /// The residual to reach, as a share of the eigenvalue.
    pub tolerance: f64,
    /// Weighs the residual by the inverse, so that ripple counts as little as it changes a vector's shape.
    pub ignores_ripple: bool,
    pub iterations: usize,
}

impl Effort {
    pub const fn exact(tolerance: f64) -> Self {
        Self { tolerance, ignores_ripple: false, iterations: 3000 }
    }

    pub const fn rough(tolerance: f64) -> Self {
        Self { ignores_ripple: true, ..Self::exact(tolerance) }
    }
}

/// Ascending eigenvalues, and vectors f that are orthonormal under the masses.
#[derive(Debug, Clone, Default)]
pub(crate) struct Solution {
    pub values: Vec<f64>,
    pub vectors: Vec<Vec<f64>>,
    pub components: usize,
    pub converged: bool,
    pub iterations: usize,
}

/// The `count` lowest pairs; `count` is at most the number of vertices.
///
/// With no potential, the first vector is constant and the next ones set one component against the lighter ones.
pub(crate) fn lowest(pencil: &Pencil, count: usize, effort: Effort) -> Solution {
    let components = pencil.components();
    let mut found = Solution { components: components.len(), converged: true, ..Solution::default() };
    if !pencil.has_potential() {
        found.vectors = null_space(pencil, &components, count);
        found.values = vec![0.0; found.vectors.len()];
    }
    let missing = count - found.values.len();
    if missing == 0 {
        return found;
    }
    let keep_ground = pencil.has_potential();
    let parts = pencil.map_components(&components, |part| connected(part, missing, keep_ground, effort));
    let mut pairs = Vec::new();
    for (part, members) in parts.iter().zip(&components) {
        found.converged &= part.converged;
        found.iterations = found.iterations.max(part.iterations);
        pairs.extend(part.values.iter().zip(&part.vectors).map(|(&value, vector)| (value, vector, members)));
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (value, entries, members) in pairs.into_iter().take(missing) {
        let mut vector = vec![0.0; pencil.len()];
        members.iter().zip(entries).for_each(|(&i, &entry)| vector[i as usize] = entry);
        found.values.push(value);
        found.vectors.push(vector);
    }
    found
}

/// Up to `count` pairs of a connected pencil. A constant ground state is among them only if asked for.
fn connected(pencil: &Pencil, count: usize, keep_ground: bool, effort: Effort) -> Solution {
    let (n, is_constant) = (pencil.len(), !pencil.has_potential());
    let count = count.min(n - usize::from(is_constant));
    let mut found = if count == 0 {
        Solution { converged: true, ..Solution::default() }
    } else if n <= DENSE.max(8 * lobpcg::block_size(count)) {
        let failed =
            || Solution { values: vec![0.0; count], vectors: vec![vec![0.0; n]; count], ..Solution::default() };
        dense::lowest(pencil, count).unwrap_or_else(failed)
    } else {
        lobpcg::lowest(pencil, count, effort)
    };
    if is_constant && keep_ground {
        found.values.insert(0, 0.0);
        found.vectors.insert(0, vec![1.0 / pencil.mass.iter().sum::<f64>().sqrt(); n]);
    }
    found
}

/// Up to `count` orthonormal vectors that are constant on each component.
fn null_space(pencil: &Pencil, components: &[Vec<u32>], count: usize) -> Vec<Vec<f64>> {
    let mass = |members: &[u32]| members.iter().map(|&i| pencil.mass[i as usize]).sum::<f64>();
    let mut by_mass: Vec<_> = components.iter().map(|members| (mass(members), members)).collect();
    by_mass.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mass_from = |first: usize| by_mass[first..].iter().map(|(mass, _)| mass).sum::<f64>();
    let mut vectors = vec![vec![1.0 / mass_from(0).sqrt(); pencil.len()]];
    for first in 0..count.min(components.len()).saturating_sub(1) {
        let (own, rest) = (by_mass[first].0, mass_from(first + 1));
        let mut vector = vec![0.0; pencil.len()];
        for (index, (_, members)) in by_mass[first..].iter().enumerate() {
            let entry = if index == 0 { (rest / own).sqrt() } else { -(own / rest).sqrt() } / (own + rest).sqrt();
            members.iter().for_each(|&i| vector[i as usize] = entry);
        }
        vectors.push(vector);
    }
    vectors.truncate(count);
    vectors
}
