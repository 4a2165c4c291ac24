//! A graph from a table of features, in which like rows are joined by heavy edges.

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
use tracing::info_span;

use super::nearest::Tree;
use crate::graph::check_size;
use crate::{Error, Result, TaskGraph, parallel};

/// The most pairs in a similarity graph, which a full one reaches past 8,192 rows.
pub const MAX_SIMILAR_PAIRS: usize = 1 << 25;
/// The least Gaussian weight between nearest neighbours, so that an outlier stays attached.
const FAINTEST: f64 = 1e-8;
const ROWS_PER_TASK: usize = 1024;

/// Rows of numbers, such as each node's benchmark results.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    values: Vec<f64>,
    columns: usize,
    names: Option<Vec<String>>,
}

impl Features {
    /// From `values` row by row, and each row's name.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless the values are finite and fill whole rows.
    pub fn new(values: Vec<f64>, columns: usize, names: Option<Vec<String>>) -> Result<Self> {
        if columns == 0 || values.is_empty() || !values.len().is_multiple_of(columns) {
            return Err(Error::invalid(format!("{} features do not fill rows of {columns}", values.len())));
        }
        check_size(values.len() / columns, 0)?;
        match values.iter().position(|value| !(0.0..1e100).contains(&value.abs())) {
            Some(at) => Err(Error::invalid(format!("row {} has a feature of {:?}", at / columns + 1, values[at]))),
            None => Ok(Self { values, columns, names }),
        }
    }

    /// The points to compare: each column over its root mean square if `scaled`, and each row of length 1 if `unit`.
    fn points(&self, scaled: bool, unit: bool) -> Vec<f64> {
        let mut points = self.values.clone();
        for column in (0..self.columns).filter(|_| scaled) {
            let length = length(points[column..].iter().step_by(self.columns)) / (self.rows() as f64).sqrt();
            points[column..].iter_mut().step_by(self.columns).for_each(|value| *value /= length);
        }
        for row in points.chunks_mut(self.columns).filter(|_| unit) {
            let length = length(row.iter());
            row.iter_mut().for_each(|value| *value /= length);
        }
        points
    }

    fn rows(&self) -> usize {
        self.values.len() / self.columns
    }
}

fn length<'a>(values: impl Iterator<Item = &'a f64>) -> f64 {
    values.map(|value| value * value).sum::<f64>().sqrt().max(1e-150)
}

/// How alike two rows are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Similarity {
    /// exp(−distance² ÷ 2σ²).
    Gaussian,
    /// The cosine of their angle, if it is positive. Their distance is 1 − cosine.
    Cosine,
}

/// Which rows are joined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Neighbourhood {
    /// Those of which either is among the other's nearest.
    #[strum(to_string = "nearest", serialize = "knn", serialize = "k-nearest")]
    #[serde(alias = "knn")]
    Nearest,
    /// Those nearer than ε, each with a weight of 1.
    Epsilon,
    /// All.
    Full,
}

/// What [`similarity_graph`] builds.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SimilarityOptions {
    /// The weight of an edge.
    pub similarity: Similarity,
    /// Which rows are joined; by default the nearest, or those within `epsilon` if it is given.
    pub graph: Option<Neighbourhood>,
    /// How many rows are a row's nearest.
    pub neighbours: usize,
    /// By default the default σ, or more if a row would be left alone.
    pub epsilon: Option<f64>,
    /// By default twice the distance within which nine rows in ten have two others.
    pub sigma: Option<f64>,
    /// Whether each column is divided by its root mean square; by default, unless ε or σ is given.
    pub scaled: Option<bool>,
}

impl Default for SimilarityOptions {
    fn default() -> Self {
        Self { similarity: Similarity::Gaussian, graph: None, neighbours: 10, epsilon: None, sigma: None, scaled: None }
    }
}

/// The similarity graph of the rows, with their names.
///
/// # Errors
/// [`Error::Invalid`] for a bad option, a row of zeros under the cosine, or past [`MAX_SIMILAR_PAIRS`].
pub fn similarity_graph(features: &Features, options: &SimilarityOptions) -> Result<TaskGraph> {
    let _phase = info_span!("similarity").entered();
    let SimilarityOptions { epsilon, sigma, .. } = *options;
    let (n, is_cosine) = (features.rows(), options.similarity == Similarity::Cosine);
    if options.neighbours == 0 || epsilon.into_iter().chain(sigma).any(|length| !(1e-100..1e100).contains(&length)) {
        return Err(Error::invalid("epsilon, sigma and the number of neighbours must be positive"));
    }
    let is_zero = |row: &[f64]| row.iter().all(|&value| value == 0.0);
    if let Some(row) = features.values.chunks(features.columns).position(is_zero).filter(|_| is_cosine) {
        return Err(Error::invalid(format!("row {} is all zeros, so it has no cosine with any other", row + 1)));
    }
    let graph =
        options.graph.unwrap_or(if epsilon.is_some() { Neighbourhood::Epsilon } else { Neighbourhood::Nearest });
    let neighbours = options.neighbours.min(n - 1);
    check_pairs(if graph == Neighbourhood::Full { n * (n - 1) / 2 } else { n * neighbours })?;

    let points = features.points(options.scaled.unwrap_or(epsilon.is_none() && sigma.is_none()), is_cosine);
    let search = Search { tree: Tree::new(&points, features.columns), points: &points, columns: features.columns };
    let nearest = search.nearest(neighbours)?;
    let rows = || nearest.chunks(neighbours.max(1));
    // By the second nearest, so that a class of three has its own width; by a high share, so that loose classes hold.
    let width = 4.0 * quantile(rows().map(|row| row[1.min(row.len() - 1)].2), 0.9);
    let spread = 2.0 * sigma.map_or(width, |sigma| sigma * sigma);
    let weight = |square: f64| if is_cosine { (1.0 - square / 2.0).max(0.0) } else { (-square / spread).exp() };
    let mut pairs = match graph {
        Neighbourhood::Full => search.within(f64::INFINITY)?,
        Neighbourhood::Epsilon => search.within(match epsilon {
            Some(epsilon) if is_cosine => (2.0 * epsilon).sqrt(),
            Some(epsilon) => epsilon,
            None => 1.001 * rows().map(|row| row[0].2).fold(width, f64::max).sqrt(),
        })?,
        Neighbourhood::Nearest => {
            let mut pairs = nearest.iter().map(|&(a, b, square)| (a.min(b), a.max(b), square)).collect_vec();
            pairs.sort_unstable_by_key(|&(a, b, _)| u64::from(a) << 32 | u64::from(b));
            pairs.dedup_by_key(|pair| (pair.0, pair.1));
            pairs
        }
    };
    let faintest = if graph == Neighbourhood::Nearest && !is_cosine { FAINTEST } else { 0.0 };
    pairs.retain_mut(|pair| {
        pair.2 = if graph == Neighbourhood::Epsilon { 1.0 } else { weight(pair.2).max(faintest) };
        // Lighter edges would be lost in the rounding of heavy ones.
        pair.2 > f64::EPSILON
    });
    let graph = TaskGraph::from_pairs(n, pairs.iter().copied())?;
    match &features.names {
        Some(names) => graph.with_names(names.clone()),
        None => Ok(graph),
    }
}

/// The squared distance that this `share` of them is under, or a tiny one if so many rows have twins.
fn quantile(squares: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut squares = squares.collect_vec();
    let at = (share * squares.len() as f64) as usize;
    if squares.is_empty() { 1.0 } else { squares.select_nth_unstable_by(at, f64::total_cmp).1.max(1e-24) }
}

fn check_pairs(pairs: usize) -> Result<()> {
    if pairs <= MAX_SIMILAR_PAIRS {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "the similarity graph would be past the limit of {MAX_SIMILAR_PAIRS} pairs; join only each row's nearest few"
    )))
}

/// Two rows and their squared distance.
type Pair = (u32, u32, f64);

struct Search<'a> {
    tree: Tree,
    points: &'a [f64],
    columns: usize,
}

impl Search<'_> {
    /// Each row with its `count` nearest others, nearest first.
    fn nearest(&self, count: usize) -> Result<Vec<Pair>> {
        self.pairs(|row, point, found| {
            self.tree.nearest(point, count + 1, found);
            found.retain(|other| other.1 != row);
            found.truncate(count);
        })
    }

    /// Each pair nearer than `radius`, once.
    fn within(&self, radius: f64) -> Result<Vec<Pair>> {
        self.pairs(|row, point, found| {
            self.tree.within(point, radius, found);
            found.retain(|other| other.1 > row);
        })
    }

    fn pairs(&self, find: impl Fn(u32, &[f64], &mut Vec<(f64, u32)>) + Sync) -> Result<Vec<Pair>> {
        let total = AtomicUsize::new(0);
        let parts = parallel::map(self.tree.order().chunks(ROWS_PER_TASK), |rows| {
            let (mut pairs, mut found) = (Vec::new(), Vec::new());
            for &row in rows {
                find(row, &self.points[row as usize * self.columns..][..self.columns], &mut found);
                check_pairs(total.fetch_add(found.len(), Ordering::Relaxed) + found.len())?;
                pairs.extend(found.iter().map(|&(square, other)| (row, other, square)));
            }
            Ok(pairs)
        });
        Ok(parts.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }
}
