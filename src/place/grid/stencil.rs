//! The mean traffic at each offset of a grid, from which the traffic inside any box follows.

use itertools::Itertools;

use super::lattice::{Axis, Lattice};
use crate::TaskGraph;
use crate::random::scattered;

/// Cells are sampled until this many edges are seen.
const SAMPLED_EDGES: usize = 2048;
const FEWEST_SAMPLES: usize = 32;
const MOST_OFFSETS: usize = 48;
/// The share of the traffic by which a regular stencil may differ from its means.
const MOST_DEVIATION: f64 = 0.15;

/// Pairs of cells that are so many steps apart along each axis, in either direction.
struct Offset {
    steps: Vec<usize>,
    mean: f64,
}

pub(super) struct Stencil {
    axes: Vec<Axis>,
    offsets: Vec<Offset>,
    /// For each axis, the traffic through one cell's worth of a cut across it.
    pub crossing: Vec<f64>,
    /// Whether the means describe nearly all the traffic, and that is between cells that touch.
    pub is_regular: bool,
}

impl Stencil {
    pub fn measure(graph: &TaskGraph, lattice: &Lattice) -> Self {
        let (axes, count) = (lattice.axes.clone(), lattice.tasks.len());
        let samples = (SAMPLED_EDGES * count / (2 * graph.pair_count())).max(FEWEST_SAMPLES).min(count);
        let cells = (1..=samples).map(|sample| scattered(sample, count)).collect_vec();
        let edges = edges_by_offset(graph, lattice, &cells);
        let total = |edges: &[(u32, f64)]| edges.iter().map(|edge| edge.1).sum::<f64>();
        let kinds = edges.chunk_by(|a, b| a.0 == b.0).map(|kind| (total(kind), kind));
        let coordinates =
            cells.iter().flat_map(|&cell| axes.iter().map(move |axis| axis.coordinate(cell))).collect_vec();
        let (mut offsets, mut deviation) = (Vec::new(), total(&edges));
        for (sum, kind) in kinds.k_largest_by(MOST_OFFSETS, |a, b| a.0.total_cmp(&b.0)) {
            let steps = axes.iter().map(|axis| axis.coordinate(kind[0].0 as usize)).collect_vec();
            let partners_of = |cell: &[usize]| -> usize {
                axes.iter().zip(cell).zip(&steps).map(|((axis, &at), &steps)| partners(axis, at, steps)).product()
            };
            let mean = sum / coordinates.chunks(axes.len()).map(partners_of).sum::<usize>() as f64;
            if steps.iter().all(|&steps| steps <= 1) {
                deviation += kind.iter().map(|edge| (edge.1 - mean).abs()).sum::<f64>() - sum;
            }
            offsets.push(Offset { steps, mean });
        }
        let crossing = (0..axes.len()).map(|axis| {
            let crossing = offsets.iter().map(|Offset { steps, mean }| {
                let directions = steps.iter().filter(|&&steps| steps > 0).count() as i32;
                mean * steps[axis] as f64 * 2f64.powi(directions - 1)
            });
            // Never 0, so that it can divide.
            crossing.sum::<f64>().max(offsets[0].mean * 1e-9).max(1e-200)
        });
        Self { crossing: crossing.collect(), is_regular: deviation <= MOST_DEVIATION * total(&edges), axes, offsets }
    }

    /// The traffic inside a box with these sides, for each of its cells.
    pub fn kept_per_cell(&self, sides: &[usize]) -> f64 {
        let partners_inside = |((axis, &side), &steps): ((&Axis, &usize), &usize)| match steps {
            0 => 1.0,
            _ if axis.is_ring && side == axis.length => partners(axis, 0, steps) as f64,
            _ => (2 * side.saturating_sub(steps)) as f64 / side as f64,
        };
        let kept =
            |offset: &Offset| self.axes.iter().zip(sides).zip(&offset.steps).map(partners_inside).product::<f64>();
        self.offsets.iter().map(|offset| offset.mean * kept(offset)).sum::<f64>() / 2.0
    }
}

/// The edges of `cells` in order of offset, which is numbered like a cell.
fn edges_by_offset(graph: &TaskGraph, lattice: &Lattice, cells: &[usize]) -> Vec<(u32, f64)> {
    let mut cell_of = vec![0u32; lattice.tasks.len()];
    (0..).zip(&lattice.tasks).for_each(|(cell, &task)| cell_of[task as usize] = cell);
    let mut edges = Vec::new();
    for &cell in cells {
        edges.extend(graph.neighbours(lattice.tasks[cell] as usize).map(|(task, weight)| {
            let other = cell_of[task as usize] as usize;
            let along = |axis: &Axis| axis.steps(axis.coordinate(cell), axis.coordinate(other)) * axis.stride;
            (lattice.axes.iter().map(along).sum::<usize>() as u32, weight)
        }));
    }
    edges.sort_by_key(|edge| edge.0);
    edges
}

/// The number of coordinates that are `steps` from `at`.
fn partners(axis: &Axis, at: usize, steps: usize) -> usize {
    match steps {
        0 => 1,
        _ if axis.is_ring => 2 - usize::from(2 * steps == axis.length),
        _ => usize::from(at >= steps) + usize::from(at + steps < axis.length),
    }
}
