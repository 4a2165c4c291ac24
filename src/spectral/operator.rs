//! The operators of a graph, and their lowest eigenpairs.

use serde::{Deserialize, Serialize};
use sprs::{CsMat, TriMat};
use strum::{Display, EnumString, VariantNames};

use super::certify;
use super::pencil::Pencil;
use super::solve::{self, Effort, Solution};
use crate::{Error, Result, TaskGraph};

/// The most entries, vertices × vectors, that one call may ask for.
pub const MAX_EIGENVECTOR_ENTRIES: usize = 1 << 25;

/// A Laplacian of a graph with weights A, degrees D and loads ρ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[serde(rename_all = "kebab-case")]
pub enum Laplacian {
    /// L_p = D − A + diag(p), with the potential p that makes ρ its ground state.
    Literal,
    /// L_p for √ρ and the weights wᵢⱼ ÷ √(ρᵢρⱼ). Its spectrum is that of L x = μ diag(ρ) x.
    #[strum(to_string = "compensated", serialize = "vertex-weighted", serialize = "weighted")]
    #[serde(alias = "vertex-weighted")]
    Compensated,
    /// L = D − A.
    #[strum(to_string = "plain", serialize = "unnormalised", serialize = "unnormalized", serialize = "l")]
    #[serde(alias = "unnormalised", alias = "unnormalized")]
    Plain,
    /// L_sym = D^-½ L D^-½.
    #[strum(to_string = "symmetric", serialize = "sym", serialize = "l_sym")]
    Symmetric,
    /// L_rw = D⁻¹ L.
    #[strum(to_string = "random-walk", serialize = "random_walk", serialize = "rw", serialize = "l_rw")]
    RandomWalk,
}

impl Laplacian {
    /// Whether loads weigh the vertices.
    pub fn uses_loads(self) -> bool {
        matches!(self, Self::Literal | Self::Compensated)
    }
}

/// A [`Laplacian`] of one graph, or L plus any potential.
///
/// ```
/// use rhomap::TaskGraph;
/// use rhomap::spectral::{Laplacian, Operator};
///
/// let path = TaskGraph::from_pairs(3, [(0, 1, 1.0), (1, 2, 1.0)])?.with_loads(vec![1.0, 2.0, 3.0])?;
/// let found = Operator::new(&path, Laplacian::Literal)?.eigenpairs(2, 1e-8)?;
/// assert!((found.values[1] - 1.451416).abs() < 1e-6);
/// # Ok::<(), rhomap::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Operator {
    /// Scaled so that its largest weight and mass are at most 1.
    pencil: Pencil,
    /// An eigenvalue is `offset` + `scale` × the pencil's.
    scale: f64,
    offset: f64,
    is_symmetric: bool,
}

/// The lowest eigenvalues of an [`Operator`], and their vectors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Eigenpairs {
    /// Ascending, with repeats.
    pub values: Vec<f64>,
    /// Each of length 1, with its first entry that is not zero positive.
    pub vectors: Vec<Vec<f64>>,
    /// The number of connected components.
    pub components: usize,
    /// Whether every pair met the tolerance, or the limit of double precision. If not, the values are too high.
    pub converged: bool,
    /// The iterations taken; 0 for a dense solve.
    pub iterations: usize,
}

impl Operator {
    /// A Laplacian, with the graph's loads as ρ.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the Laplacian uses ρ and a load is zero.
    pub fn new(graph: &TaskGraph, laplacian: Laplacian) -> Result<Self> {
        let heaviest = largest(graph.loads().iter().copied());
        match graph.loads().iter().position(|&load| load <= heaviest * 1e-50).filter(|_| laplacian.uses_loads()) {
            None => Ok(Self::of_checked(graph, laplacian)),
            Some(task) => Err(Error::invalid(format!(
                "the {laplacian} Laplacian needs positive loads, but that of {} is {:?}; the plain one ignores loads",
                graph.name(task),
                graph.loads()[task]
            ))),
        }
    }

    /// As [`Self::new`], where the loads are known to be positive or to be ignored.
    pub(crate) fn of_checked(graph: &TaskGraph, laplacian: Laplacian) -> Self {
        let (n, heaviest) = (graph.task_count(), largest(graph.loads().iter().copied()));
        let rho = graph.loads().iter().map(|load| load / heaviest);
        let unit = largest((0..n).flat_map(|i| graph.row(i).1).copied());
        let degree = |i| Some(graph.degree(i) / unit).filter(|&sum| sum > 0.0).unwrap_or(1.0);
        let (factor, mass, scale) = match laplacian {
            Laplacian::Literal => (rho.clone().collect(), rho.map(|rho| rho * rho).collect(), unit),
            Laplacian::Compensated => (vec![1.0; n], rho.collect(), unit / heaviest),
            Laplacian::Plain => (vec![1.0; n], vec![1.0; n], unit),
            Laplacian::Symmetric | Laplacian::RandomWalk => (vec![1.0; n], (0..n).map(degree).collect(), 1.0),
        };
        let factor = &factor;
        let row = |i| graph.neighbours(i).map(move |(j, weight)| (j, weight / unit * (factor[i] * factor[j as usize])));
        let pencil = Pencil::new(mass, vec![0.0; n], row);
        Self { pencil, scale, offset: 0.0, is_symmetric: laplacian != Laplacian::RandomWalk }
    }

    /// L + diag(`potential`).
    ///
    /// # Errors
    /// [`Error::Invalid`] unless there is one finite number for each vertex.
    pub fn with_potential(graph: &TaskGraph, potential: &[f64]) -> Result<Self> {
        let n = graph.task_count();
        if potential.len() != n {
            return Err(Error::invalid(format!("the potential has {} values for {n} vertices", potential.len())));
        }
        if let Some(i) = potential.iter().position(|value| !(0.0..1e150).contains(&value.abs())) {
            return Err(Error::invalid(format!("the potential of {} is {:?}", graph.name(i), potential[i])));
        }
        let offset = potential.iter().copied().fold(f64::INFINITY, f64::min);
        let scale = largest(graph.pairs().map(|pair| pair.2).chain(potential.iter().map(|value| value - offset)));
        let raised = potential.iter().map(|value| (value - offset) / scale).collect();
        let pencil = Pencil::new(vec![1.0; n], raised, |i| graph.neighbours(i).map(|(j, weight)| (j, weight / scale)));
        Ok(Self { pencil, scale, offset, is_symmetric: true })
    }

    /// The operator itself, in compressed rows.
    pub fn matrix(&self) -> CsMat<f64> {
        let Pencil { mass, diagonal, .. } = &self.pencil;
        let mut matrix = TriMat::new((mass.len(), mass.len()));
        for i in 0..mass.len() {
            matrix.add_triplet(i, i, self.offset + self.scale * diagonal[i] / mass[i]);
            for (j, weight) in self.pencil.row(i) {
                let divisor = if self.is_symmetric { (mass[i] * mass[j]).sqrt() } else { mass[i] };
                matrix.add_triplet(i, j, -self.scale * weight / divisor);
            }
        }
        matrix.to_csr()
    }

    /// The `count` lowest eigenpairs, or all if there are fewer, each to a residual of `tolerance` × its eigenvalue.
    ///
    /// # Errors
    /// [`Error::Invalid`] past [`MAX_EIGENVECTOR_ENTRIES`], or if the tolerance is not between 0 and 1.
    pub fn eigenpairs(&self, count: usize, tolerance: f64) -> Result<Eigenpairs> {
        let mut found = self.modes(count, Effort::exact(tolerance))?;
        found.vectors.iter_mut().for_each(|mode| *mode = self.eigenvector(mode));
        Ok(found)
    }

    /// As [`Self::eigenpairs`], but with the pencil's vectors f: a Laplacian's eigenvectors ÷ its ground state.
    pub(crate) fn modes(&self, count: usize, effort: Effort) -> Result<Eigenpairs> {
        let (n, tolerance) = (self.pencil.len(), effort.tolerance);
        let count = count.min(n);
        if n * count > MAX_EIGENVECTOR_ENTRIES.max(4 * n) {
            return Err(Error::invalid(format!(
                "{count} eigenvectors of {n} vertices are past the limit of {MAX_EIGENVECTOR_ENTRIES} entries"
            )));
        }
        if !(tolerance > 0.0 && tolerance < 1.0) {
            return Err(Error::invalid(format!("the tolerance is {tolerance}, but must be between 0 and 1")));
        }
        let mut found = solve::lowest(&self.pencil, count, effort);
        for mode in &mut found.vectors {
            let noise = 1e-6 * largest(mode.iter().map(|entry| entry.abs()));
            let sign = mode.iter().find(|entry| entry.abs() > noise).map_or(1.0, |entry| entry.signum());
            mode.iter_mut().for_each(|entry| *entry = sign * *entry + 0.0);
        }
        let values = found.values.iter().map(|value| self.offset + self.scale * value).collect();
        let Solution { vectors, components, converged, iterations, .. } = found;
        Ok(Eigenpairs { values, vectors, components, converged, iterations })
    }

    /// The unit eigenvector for one of [`Self::modes`].
    pub(crate) fn eigenvector(&self, mode: &[f64]) -> Vec<f64> {
        let ground = |mass: &f64| if self.is_symmetric { mass.sqrt() } else { 1.0 };
        let vector: Vec<f64> = mode.iter().zip(&self.pencil.mass).map(|(entry, mass)| entry * ground(mass)).collect();
        let length = vector.iter().map(|entry| entry * entry).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        vector.into_iter().map(|entry| entry / length).collect()
    }

    /// Ascending floors under a Laplacian's λ₁, λ₂ and so on: as many of `count` as about `work` nanoseconds prove.
    pub(crate) fn floors(&self, count: usize, work: f64) -> Vec<f64> {
        certify::floors(&self.pencil, count, work).into_iter().flatten().map(|floor| self.scale * floor).collect()
    }

    /// The operator's units, in those of its pencil.
    pub(crate) fn scale(&self) -> f64 {
        self.scale
    }

    pub(crate) fn pencil(&self) -> &Pencil {
        &self.pencil
    }
}

/// The largest of `values`, or 1 if none is positive.
fn largest(values: impl Iterator<Item = f64>) -> f64 {
    Some(values.fold(0.0, f64::max)).filter(|&largest| largest > 0.0).unwrap_or(1.0)
}
