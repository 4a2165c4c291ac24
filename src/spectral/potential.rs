//! The potential that makes ρ the ground state of L_p.

use crate::TaskGraph;

/// pᵢ = Σⱼ wᵢⱼ (ρⱼ − ρᵢ) / ρᵢ, so that L_p ρ = 0. Every ρ must be positive.
pub fn potential(graph: &TaskGraph, rho: &[f64]) -> Vec<f64> {
    let at =
        |i: usize| graph.neighbours(i).fold(0.0, |sum, (j, weight)| sum + weight * (rho[j as usize] - rho[i])) / rho[i];
    (0..graph.task_count()).map(at).collect()
}
