//! Where a graph is weakest: splits of the Fiedler vector, and exact minimum cuts.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tracing::info_span;

use super::{Vertex, flow};
use crate::spectral::sweep::{ascending, best_ratio, members};
use crate::spectral::{Effort, Laplacian, Operator, Pencil};
use crate::{Error, Result, TaskGraph, parallel};

const TOLERANCE: f64 = 1e-8;

/// What [`cuts`] computes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CutOptions {
    /// The operator of the Fiedler vector. Loads weigh the sides only under the literal and the compensated one.
    pub laplacian: Laplacian,
    /// The indices of two vertices to separate.
    pub between: Option<[usize; 2]>,
}

impl Default for CutOptions {
    fn default() -> Self {
        Self { laplacian: Laplacian::Compensated, between: None }
    }
}

/// A division of the vertices in two.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cut {
    /// The weight of the edges between the sides.
    pub cut: f64,
    /// The isoperimetric ratio: `cut` ÷ the lighter side's load.
    pub ratio: f64,
    /// The number of vertices in `side`, and of the others.
    pub sizes: [usize; 2],
    /// The side with fewer vertices, or the source's side.
    pub side: Vec<Vertex>,
}

/// The cuts of one graph. The first four are thresholds of the Fiedler vector ÷ the ground state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cuts {
    /// At zero.
    pub sign: Cut,
    /// At half the load.
    pub median: Cut,
    /// At the largest gap between values.
    pub gap: Cut,
    /// At the least isoperimetric ratio.
    pub sweep: Cut,
    /// The global minimum cut.
    pub minimum: Cut,
    /// The minimum s–t cut, if one was asked for.
    pub st: Option<Cut>,
    /// The eigenvalue of the Fiedler vector.
    pub fiedler_value: f64,
    /// The number of connected components.
    pub components: usize,
    /// Whether the Fiedler vector has converged.
    pub converged: bool,
}

/// The four Fiedler splits, the global minimum cut, and the minimum s–t cut if asked for.
///
/// # Errors
/// [`Error::Invalid`] for a single vertex, a load of zero, or ends that are not two vertices.
pub fn cuts(graph: &TaskGraph, options: &CutOptions) -> Result<Cuts> {
    let _phase = info_span!("cuts").entered();
    let operator = Operator::new(graph, options.laplacian)?;
    let n = graph.task_count();
    let masses = if options.laplacian.uses_loads() { graph.loads().into() } else { vec![1.0; n] };
    let cutter = Cutter::new(graph, masses)?;
    let st = options.between.map(|ends| cutter.between(ends)).transpose()?;
    let (found, minimum) = parallel::join(|| operator.modes(2, Effort::exact(TOLERANCE)), || cutter.minimum());
    let found = found?;
    let (mode, order) = (&found.vectors[1], ascending(&found.vectors[1]));
    let value = |at: usize| mode[order[at] as usize];
    let noise = TOLERANCE * value(n - 1).min(-value(0));
    let negative = order.partition_point(|&i| mode[i as usize] < -noise);
    let gap = (1..n).max_by(|&a, &b| (value(a) - value(a - 1)).total_cmp(&(value(b) - value(b - 1))));
    let mass = &cutter.pencil.mass;
    let past_half = order.iter().scan(-mass.iter().sum::<f64>() / 2.0, |past, &i| {
        *past += mass[i as usize];
        Some(past.abs())
    });
    let half = past_half.position_min_by(f64::total_cmp).map(|last| last + 1);
    let lowest = |count: Option<usize>| cutter.smaller(members(n, &order[..count.unwrap_or(1).clamp(1, n - 1)]));
    Ok(Cuts {
        sign: lowest(Some(negative)),
        median: lowest(half),
        gap: lowest(gap),
        sweep: lowest(Some(best_ratio(&cutter.pencil, &order).0)),
        minimum,
        st,
        fiedler_value: found.values[1],
        components: found.components,
        converged: found.converged,
    })
}

struct Cutter<'a> {
    graph: &'a TaskGraph,
    pencil: Pencil,
}

impl<'a> Cutter<'a> {
    fn new(graph: &'a TaskGraph, masses: Vec<f64>) -> Result<Self> {
        if graph.task_count() < 2 {
            return Err(Error::invalid("a cut needs at least two vertices"));
        }
        Ok(Self { graph, pencil: Pencil::of(graph, masses) })
    }

    fn minimum(&self) -> Cut {
        self.smaller(members(self.pencil.len(), &flow::minimum_side(&self.pencil)))
    }

    fn between(&self, [source, target]: [usize; 2]) -> Result<Cut> {
        let n = self.pencil.len();
        if source == target || source.max(target) >= n {
            return Err(Error::invalid(format!("the source and the target must be two of the {n} vertices")));
        }
        Ok(self.measure(&members(n, &flow::source_side(&self.pencil, source, target))))
    }

    /// Describes the side with fewer vertices; of equal sides, the first vertex's.
    fn smaller(&self, mut inside: Vec<bool>) -> Cut {
        let count = inside.iter().filter(|&&inside| inside).count();
        if 2 * count + usize::from(!inside[0]) > inside.len() {
            inside.iter_mut().for_each(|inside| *inside = !*inside);
        }
        self.measure(&inside)
    }

    fn measure(&self, inside: &[bool]) -> Cut {
        let vertices = |side: bool| inside.iter().positions(move |&inside| inside == side);
        let mass = |side: bool| vertices(side).map(|i| self.pencil.mass[i]).sum::<f64>();
        let side = vertices(true).map(|i| Vertex::of(self.graph, i)).collect_vec();
        let cut = self.pencil.cut(inside);
        Cut { cut, ratio: cut / mass(true).min(mass(false)), sizes: [side.len(), inside.len() - side.len()], side }
    }
}
