//! The projected Donath–Hoffman bound, on certified eigenvalues μ of L x = μ diag(ρ) x.

use super::Sizes;
use super::ladder::Rung;
use crate::TaskGraph;
use crate::spectral::{self, Laplacian, Operator};

/// For each rung, the traffic that must cross between its parts; nothing if `work` cannot prove any eigenvalue.
pub(super) fn cuts(graph: &TaskGraph, sizes: Sizes, rungs: &[Rung], work: f64) -> Vec<f64> {
    // Where each task is alone, the degree bound is exact.
    let is_open = |rung: &&Rung| rung.reach > 1.0 || matches!(sizes, Sizes::Loads(_));
    let count = rungs.iter().filter(is_open).map(|rung| rung.parts.len().saturating_sub(1)).max().unwrap_or(0);
    if count == 0 || work < spectral::least_work(graph.task_count(), graph.task_count() + 2 * graph.pair_count()) {
        return Vec::new();
    }
    let laplacian = if matches!(sizes, Sizes::Alike) { Laplacian::Plain } else { Laplacian::Compensated };
    let floors = Operator::new(graph, laplacian).map(|operator| operator.floors(count, work)).unwrap_or_default();
    rungs.iter().map(|rung| bound(&floors, &rung.parts)).collect()
}

/// ½ Σ μⱼθⱼ, for the eigenvalues θ of diag(g) − ggᵀ ÷ Σg, as each step of μ × the sum of the θ from there on.
///
/// The θ interlace the loads g, and add up to the trace, which bounds those sums without computing them.
fn bound(floors: &[f64], parts: &[f64]) -> f64 {
    let total: f64 = parts.iter().sum();
    let trace: f64 = parts.iter().map(|part| part * (total - part) / total).sum();
    let (mut sum, mut previous, mut larger) = (0.0, 0.0, 0.0);
    for (&floor, part) in floors.iter().zip(parts) {
        sum += (floor - previous) * (trace - larger).max(total - larger - part).max(0.0);
        (previous, larger) = (floor, larger + part);
    }
    sum / 2.0
}
