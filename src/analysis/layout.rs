//! Places in the plane for a graph's vertices: its second and third eigenvectors.

use itertools::Itertools;
use tracing::info_span;

use crate::spectral::{self, Effort, Laplacian, Operator, Pencil};
use crate::{TaskGraph, parallel};

const FOR_THE_EYE: Effort = Effort { iterations: 100, ..Effort::rough(1e-3) };
/// The share of a tile's side that is left empty at each edge.
const MARGIN: f64 = 0.04;

/// Each vertex's place in the unit square, by the eigenvectors of L_rw. Components get tiles of their own.
pub fn layout(graph: &TaskGraph) -> Vec<[f64; 2]> {
    tiled(Operator::of_checked(graph, Laplacian::RandomWalk).pencil())
}

/// As [`layout`], by any operator's eigenvectors, which are divided by the ground state if it is a Laplacian.
pub fn layout_with(operator: &Operator) -> Vec<[f64; 2]> {
    tiled(operator.pencil())
}

/// Gives each component a square with an area by its size, in rows from the largest down.
fn tiled(pencil: &Pencil) -> Vec<[f64; 2]> {
    let _phase = info_span!("layout").entered();
    let mut components = pencil.components();
    components.sort_by_key(|members| std::cmp::Reverse(members.len()));
    let drawings = pencil.map_components(&components, |part| spectral::lowest(part, part.len().min(3), FOR_THE_EYE));
    let drawings =
        parallel::map(drawings, |found| [1, 2].map(|axis| found.vectors.get(axis).map(|mode| stretched(mode))));
    let width = 1.2 * (pencil.len() as f64).sqrt();
    let mut places = vec![[0.0; 2]; pencil.len()];
    let (mut corner, mut row_height, mut extent) = ([0.0; 2], 0.0f64, 0.0f64);
    for (members, axes) in components.iter().zip(drawings) {
        let side = (members.len() as f64).sqrt();
        if corner[0] + side > width {
            (corner, row_height) = ([0.0, corner[1] + row_height], 0.0);
        }
        for (at, &vertex) in members.iter().enumerate() {
            let along = |axis: usize| axes[axis].as_ref().map_or(0.5, |values: &Vec<f64>| values[at]);
            places[vertex as usize] = [0, 1].map(|axis| corner[axis] + side * along(axis));
        }
        (corner[0], row_height) = (corner[0] + side, row_height.max(side));
        extent = extent.max(corner[0]).max(corner[1] + side);
    }
    places.into_iter().map(|place| place.map(|along| along / extent)).collect()
}

/// The values, moved to fill 0..1 but for the margins.
fn stretched(values: &[f64]) -> Vec<f64> {
    let (low, high) = values.iter().copied().minmax().into_option().unwrap_or_default();
    let share = |value: f64| if high > low { (value - low) / (high - low) } else { 0.5 };
    values.iter().map(|&value| MARGIN + (1.0 - 2.0 * MARGIN) * share(value)).collect()
}
