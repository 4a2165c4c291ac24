//! A graph's weights, potential, lowest eigenvalues, Fiedler vector and Cheeger bounds.

use serde::{Deserialize, Serialize};
use tracing::info_span;

use super::Vertex;
use crate::spectral::sweep::{ascending, best_ratio};
use crate::spectral::{Effort, Laplacian, Operator, potential};
use crate::{Error, Result, TaskGraph};

/// What [`spectrum`] computes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SpectrumOptions {
    /// The operator, with the graph's loads as ρ.
    pub laplacian: Laplacian,
    /// If given, the operator is L + diag(potential) instead.
    pub potential: Option<Vec<f64>>,
    /// The number of eigenvalues, the first included.
    pub count: usize,
    /// The residual to reach, as a share of each eigenvalue.
    pub tolerance: f64,
}

impl Default for SpectrumOptions {
    fn default() -> Self {
        Self { laplacian: Laplacian::Literal, potential: None, count: 8, tolerance: 1e-8 }
    }
}

impl SpectrumOptions {
    /// The operator that these options name.
    pub fn operator(&self, graph: &TaskGraph) -> Result<Operator> {
        match &self.potential {
            Some(potential) => Operator::with_potential(graph, potential),
            None => Operator::new(graph, self.laplacian),
        }
    }
}

/// The low end of an operator's spectrum.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spectrum {
    /// The operator; `None` for a supplied potential.
    pub laplacian: Option<Laplacian>,
    /// The vertices, in the order of the lists below.
    pub vertices: Vec<Vertex>,
    /// The vertex weights: loads, ones for L, degrees for L_sym and L_rw, or a supplied potential's ground state.
    pub rho: Vec<f64>,
    /// What the operator adds to the Laplacian of its own edge weights, which is its row sums.
    pub potential: Vec<f64>,
    /// Ascending, with repeats.
    pub eigenvalues: Vec<f64>,
    /// The second eigenvector, of length 1; empty for a single vertex.
    pub fiedler: Vec<f64>,
    /// The number of connected components.
    pub components: usize,
    /// Whether the eigenvalues met the tolerance. If not, they are too high.
    pub converged: bool,
    /// `None` for a supplied potential, a single vertex, or eigenvalues that have not converged.
    pub cheeger: Option<Cheeger>,
}

/// `lower` ≤ the least ratio of any cut ≤ `sweep` ≤ `upper`.
///
/// The ratio is cut ÷ the lighter side's ρ. For the literal L_p, edges weigh wᵢⱼρᵢρⱼ and vertices ρᵢ².
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Cheeger {
    /// λ₁ ÷ 2.
    pub lower: f64,
    /// The best ratio among the thresholds of the Fiedler vector ÷ the ground state.
    pub sweep: f64,
    /// √(2 λ₁ × the operator's largest diagonal entry).
    pub upper: f64,
}

/// The lowest eigenvalues and the Fiedler vector.
///
/// # Errors
/// [`Error::Invalid`] for a load of zero, a bad potential, or a request past the limit of [`Operator::eigenpairs`].
pub fn spectrum(graph: &TaskGraph, options: &SpectrumOptions) -> Result<Spectrum> {
    let _phase = info_span!("spectrum").entered();
    if options.count == 0 {
        return Err(Error::invalid("the number of eigenvalues must be at least 1"));
    }
    let operator = options.operator(graph)?;
    let found = operator.modes(options.count.max(2), Effort::exact(options.tolerance))?;
    let (n, pencil) = (graph.task_count(), operator.pencil());
    let laplacian = Some(options.laplacian).filter(|_| options.potential.is_none());
    let rho = match laplacian {
        Some(Laplacian::Literal | Laplacian::Compensated) => graph.loads().into(),
        Some(Laplacian::Plain) => vec![1.0; n],
        Some(Laplacian::Symmetric | Laplacian::RandomWalk) => (0..n).map(|i| graph.degree(i)).collect(),
        None => found.vectors[0].iter().map(|entry| entry.abs()).collect(),
    };
    let potential = match laplacian {
        Some(Laplacian::Literal) => potential(graph, &rho),
        Some(Laplacian::Plain | Laplacian::RandomWalk) => vec![0.0; n],
        Some(Laplacian::Compensated | Laplacian::Symmetric) => compensated_potential(graph, &rho),
        None => options.potential.clone().unwrap_or_default(),
    };
    let cheeger = found.vectors.get(1).filter(|_| laplacian.is_some() && found.converged).map(|mode| Cheeger {
        lower: found.values[1] / 2.0,
        sweep: operator.scale() * best_ratio(pencil, &ascending(mode)).1,
        upper: (2.0 * found.values[1]).sqrt() * (operator.scale() * pencil.top()).sqrt(),
    });
    Ok(Spectrum {
        laplacian,
        vertices: Vertex::all(graph),
        rho,
        potential,
        fiedler: found.vectors.get(1).map(|mode| operator.eigenvector(mode)).unwrap_or_default(),
        eigenvalues: found.values.into_iter().take(options.count).collect(),
        components: found.components,
        converged: found.converged,
        cheeger,
    })
}

/// The potential for √ρ on the weights wᵢⱼ ÷ √(ρᵢρⱼ).
fn compensated_potential(graph: &TaskGraph, rho: &[f64]) -> Vec<f64> {
    let at = |i: usize| {
        let edges = graph.neighbours(i).filter(|edge| edge.1 > 0.0);
        edges.fold(0.0, |sum, (j, weight)| sum + weight / rho[i] * (1.0 - (rho[i] / rho[j as usize]).sqrt()))
    };
    (0..rho.len()).map(at).collect()
}
