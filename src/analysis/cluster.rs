//! Spectral clustering: k-means on the rows of the lowest eigenvectors.

use std::collections::HashMap;
use std::hash::Hash;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tracing::info_span;

use super::{Vertex, kmeans};
use crate::spectral::{Effort, Laplacian, Operator};
use crate::{Error, Result, TaskGraph};

/// Gives eigenvalues to about three digits, and vectors closer than k-means can tell.
const EFFORT: Effort = Effort::rough(0.03);
/// Stretches the axes that tell components apart, or k-means may join two of them to divide a third further.
const APART: f64 = 100.0;

/// What [`cluster`] computes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ClusterOptions {
    /// The number of clusters; by default from the eigengap.
    pub k: Option<usize>,
    /// The largest k that the eigengap may choose in a connected graph.
    pub max_k: usize,
    /// The eigenvectors to use after the first; by default k − 1.
    pub dimensions: Option<usize>,
    /// The operator; by default the compensated L_p if loads differ and are positive, and else L_rw.
    pub laplacian: Option<Laplacian>,
    /// Each vertex's known class, to score the clusters against.
    pub labels: Option<Vec<String>>,
    /// The same seed gives the same clusters.
    pub seed: u64,
}

impl Default for ClusterOptions {
    fn default() -> Self {
        Self { k: None, max_k: 20, dimensions: None, laplacian: None, labels: None, seed: 0 }
    }
}

/// A graph's clusters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clustering {
    /// The operator.
    pub laplacian: Laplacian,
    /// The number of clusters. It is under the number asked for if fewer vertices can be told apart.
    pub k: usize,
    /// The eigenvectors used after the first.
    pub dimensions: usize,
    /// The vertices, in the order of `labels`.
    pub vertices: Vec<Vertex>,
    /// Each vertex's cluster. Clusters count from 0 in order of appearance.
    pub labels: Vec<u32>,
    /// The vertices in each cluster.
    pub sizes: Vec<usize>,
    /// The weight of the edges between clusters.
    pub cut: f64,
    /// The adjusted Rand index against the known classes, if any were given.
    pub ari: Option<f64>,
    /// The lowest eigenvalues.
    pub eigenvalues: Vec<f64>,
    /// The number of connected components.
    pub components: usize,
    /// Whether the eigenvectors have converged.
    pub converged: bool,
}

/// Clusters the vertices. If there are k components or more, the k − 1 largest are clusters, and the rest one more.
///
/// # Errors
/// [`Error::Invalid`] for a k, a number of dimensions or labels that do not fit the graph, or past the limit of
/// [`Operator::eigenpairs`].
pub fn cluster(graph: &TaskGraph, options: &ClusterOptions) -> Result<Clustering> {
    let _phase = info_span!("cluster").entered();
    let (n, loads) = (graph.task_count(), graph.loads());
    options.check(n)?;
    let is_weighted = !loads.iter().all_equal() && !loads.contains(&0.0);
    let laplacian =
        options.laplacian.unwrap_or(if is_weighted { Laplacian::Compensated } else { Laplacian::RandomWalk });
    let operator = Operator::new(graph, laplacian)?;
    let mut components = operator.pencil().components();
    let most = options.k.unwrap_or(options.max_k.min(n / 2).max(components.len()));
    let (labels, dimensions, eigenvalues, converged) = if most <= components.len() {
        components.sort_by_key(|members| std::cmp::Reverse(members.len()));
        let mut labels = vec![0; n];
        for (label, members) in components.iter().enumerate() {
            members.iter().for_each(|&i| labels[i as usize] = label.min(most - 1) as u32);
        }
        (labels, most - 1, vec![0.0; most], true)
    } else {
        let for_k = if options.k.is_some() { options.dimensions.unwrap_or(most - 1) } else { most };
        let found = operator.modes(1 + for_k.max(options.dimensions.unwrap_or(0)), EFFORT)?;
        let k = options.k.unwrap_or_else(|| eigengap(&found.values[..=most]).max(components.len()));
        let dimensions = options.dimensions.unwrap_or(k - 1);
        let points = embedding(&found.vectors[..=dimensions], laplacian, components.len());
        let weights = if laplacian.uses_loads() { loads.into() } else { vec![1.0; n] };
        (kmeans::labels(&points, &weights, k, options.seed), dimensions, found.values, found.converged)
    };
    let (labels, sizes) = renumbered(&labels);
    Ok(Clustering {
        laplacian,
        k: sizes.len(),
        dimensions,
        vertices: Vertex::all(graph),
        cut: graph
            .pairs()
            .filter(|&(a, b, _)| labels[a as usize] != labels[b as usize])
            .fold(0.0, |sum, pair| sum + pair.2),
        ari: options.labels.as_ref().map(|known| adjusted_rand_index(known, &labels)).transpose()?,
        labels,
        sizes,
        eigenvalues,
        components: components.len(),
        converged,
    })
}

impl ClusterOptions {
    fn check(&self, n: usize) -> Result<()> {
        let within = |what: &str, value: Option<usize>, most: usize| match value {
            Some(value) if !(1..=most).contains(&value) => {
                Err(Error::invalid(format!("{what} is {value}, but with {n} vertices must be from 1 to {most}")))
            }
            _ => Ok(()),
        };
        within("k", self.k, n)?;
        within("the number of dimensions", self.dimensions, n - 1)?;
        within("the largest k", Some(self.max_k.min(n)), n)?;
        check_lengths(self.labels.as_ref().map_or(n, Vec::len), n)
    }
}

/// The number of eigenvalues, at least 2, under the largest product of the absolute and the relative gap.
///
/// The absolute gap alone drifts to the top of the range, and the relative one to the first weak link.
fn eigengap(values: &[f64]) -> usize {
    let score = |k: usize| (values[k] - values[k - 1]) / values[k].sqrt().max(f64::MIN_POSITIVE);
    (2..values.len()).rev().max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or(1)
}

/// One list for each coordinate. Under L_sym the points go on the unit sphere, where the ground state cancels.
fn embedding(modes: &[Vec<f64>], laplacian: Laplacian, components: usize) -> Vec<Vec<f64>> {
    if laplacian != Laplacian::Symmetric {
        let mut axes = modes[1..].to_vec();
        axes.iter_mut().take(components - 1).flatten().for_each(|entry| *entry *= APART);
        return axes;
    }
    let lengths =
        (0..modes[0].len()).map(|i| modes.iter().map(|mode| mode[i] * mode[i]).sum::<f64>().sqrt()).collect_vec();
    modes.iter().map(|mode| mode.iter().zip(&lengths).map(|(entry, length)| entry / length).collect()).collect()
}

/// The labels as numbers in order of appearance, and how often each appears.
fn renumbered<T: Hash + Eq>(labels: &[T]) -> (Vec<u32>, Vec<usize>) {
    let (mut numbers, mut sizes) = (HashMap::new(), Vec::new());
    let mut number = |label| {
        let number = *numbers.entry(label).or_insert(sizes.len());
        sizes.resize(numbers.len(), 0);
        sizes[number] += 1;
        number as u32
    };
    (labels.iter().map(&mut number).collect(), sizes)
}

fn check_lengths(labels: usize, vertices: usize) -> Result<()> {
    if labels == vertices {
        Ok(())
    } else {
        Err(Error::invalid(format!("{labels} labels were given for {vertices} vertices")))
    }
}

/// Hubert and Arabie's agreement of two labellings: 1 if they group alike, and about 0 by chance.
///
/// # Errors
/// [`Error::Invalid`] if their lengths differ.
pub fn adjusted_rand_index<A: Hash + Eq, B: Hash + Eq>(known: &[A], found: &[B]) -> Result<f64> {
    check_lengths(known.len(), found.len())?;
    let pairs = |sizes: &[usize]| sizes.iter().map(|&size| size * size.saturating_sub(1) / 2).sum::<usize>() as f64;
    let ((known, known_sizes), (found, found_sizes)) = (renumbered(known), renumbered(found));
    let both = pairs(&renumbered(&known.iter().zip(&found).collect_vec()).1);
    let (in_known, in_found) = (pairs(&known_sizes), pairs(&found_sizes));
    if both == in_known && both == in_found {
        return Ok(1.0);
    }
    let by_chance = in_known * in_found / pairs(&[known.len()]);
    Ok((both - by_chance) / ((in_known + in_found) / 2.0 - by_chance))
}
