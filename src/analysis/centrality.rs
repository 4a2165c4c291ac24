//! Which vertices matter most: degree, closeness, betweenness, eigenvector centrality and PageRank.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
use tracing::info_span;

use super::{Vertex, paths, walks};
use crate::spectral::Pencil;
use crate::{Error, Result, Stop, TaskGraph};

/// The most vertices × (vertices + pairs) for which shortest paths start from every vertex unless asked to.
pub const MAX_EXACT_PATH_WORK: usize = 10_000_000_000;
/// The sources that are sampled past that, if that much work allows them.
const USUAL_SAMPLES: usize = 512;

/// One of the centralities.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Score {
    /// [`Centrality::degree`].
    Degree,
    /// [`Centrality::closeness`].
    Closeness,
    /// [`Centrality::betweenness`].
    Betweenness,
    /// [`Centrality::eigenvector`].
    Eigenvector,
    /// [`Centrality::pagerank`].
    PageRank,
}

/// What [`centrality`] computes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CentralityOptions {
    /// The only scores to compute, whose lists alone are then filled; by default all.
    pub only: Vec<Score>,
    /// Gives closeness as 1 ÷ the sum of distances, and betweenness as a number of pairs.
    pub raw: bool,
    /// PageRank's chance of following an edge.
    pub damping: f64,
    /// Lets PageRank follow the traffic's direction.
    pub directed: bool,
    /// Estimates closeness and betweenness from this many sources; by default only past [`MAX_EXACT_PATH_WORK`].
    pub samples: Option<usize>,
    /// Chooses those sources.
    pub seed: u64,
    /// Ends the search for shortest paths, with an error.
    #[serde(skip)]
    pub stop: Stop,
}

impl Default for CentralityOptions {
    fn default() -> Self {
        Self {
            only: Vec::new(),
            raw: false,
            damping: 0.85,
            directed: false,
            samples: None,
            seed: 0,
            stop: Stop::default(),
        }
    }
}

/// Each vertex's centralities. An edge's length is 1 ÷ its weight, so heavy traffic means near.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Centrality {
    /// The vertices, in the order of the lists below.
    pub vertices: Vec<Vertex>,
    /// The sum of its edges' weights.
    pub degree: Vec<f64>,
    /// 1 ÷ its mean distance to the vertices that it reaches, × the share of the others that it reaches.
    pub closeness: Vec<f64>,
    /// The share of the other pairs' shortest paths that pass through it.
    pub betweenness: Vec<f64>,
    /// Its entry in the weights' leading eigenvector, of length 1. That is 0 outside the leading components.
    pub eigenvector: Vec<f64>,
    /// The share of its time that a random surfer spends there.
    pub pagerank: Vec<f64>,
    /// The number of sources, if closeness and betweenness are estimates.
    pub samples: Option<usize>,
    /// The number of connected components.
    pub components: usize,
    /// Whether the eigenvector and PageRank have converged.
    pub converged: bool,
}

impl Centrality {
    /// The scores that were computed, in the order of the fields.
    pub fn scores(&self) -> impl Iterator<Item = (Score, &[f64])> {
        let names = [Score::Degree, Score::Closeness, Score::Betweenness, Score::Eigenvector, Score::PageRank];
        let lists = [&self.degree, &self.closeness, &self.betweenness, &self.eigenvector, &self.pagerank];
        names.into_iter().zip(lists.map(Vec::as_slice)).filter(|(_, list)| !list.is_empty())
    }
}

/// The five centralities.
///
/// # Errors
/// [`Error::Invalid`] for a bad option, if stopped, or if the shortest paths between two vertices number more than 10⁵⁰⁰.
pub fn centrality(graph: &TaskGraph, options: &CentralityOptions) -> Result<Centrality> {
    let n = graph.task_count();
    if options.samples == Some(0) {
        return Err(Error::invalid("the number of samples must be at least 1"));
    }
    let wants = |score| options.only.is_empty() || options.only.contains(&score);
    let pencil = Pencil::of(graph, vec![1.0; n]);
    let components = pencil.components();
    let mut found = Centrality { vertices: Vertex::all(graph), components: components.len(), ..Centrality::default() };
    let mut converged = [true; 2];
    if wants(Score::Degree) {
        found.degree.clone_from(&pencil.diagonal);
    }
    if wants(Score::PageRank) {
        (found.pagerank, converged[0]) = walks::pagerank(graph, options.damping, options.directed)?;
    }
    if wants(Score::Eigenvector) {
        (found.eigenvector, converged[1]) = walks::eigenvector(graph)?;
    }
    if wants(Score::Closeness) || wants(Score::Betweenness) {
        let affordable = MAX_EXACT_PATH_WORK / (n + graph.pair_count());
        let samples = options.samples.unwrap_or(if affordable >= n { n } else { affordable.clamp(16, USUAL_SAMPLES) });
        let request = paths::Request {
            samples,
            seed: options.seed,
            counts_paths: wants(Score::Betweenness),
            stop: &options.stop,
        };
        found.samples = Some(samples).filter(|_| components.iter().any(|members| members.len() > samples));
        let total: usize = components.iter().map(|members| members.len().min(samples)).sum();
        let _phase = info_span!("shortest paths", total).entered();
        let parts = pencil.map_components(&components, |part| paths::sums(part, request));
        if options.stop.is_due() {
            return Err(Error::invalid("the search for shortest paths was stopped"));
        }
        let [closeness, betweenness] = normalised(n, &components, parts, options.raw);
        if betweenness.iter().any(|value| !value.is_finite()) {
            return Err(Error::invalid("two vertices have more than 1e500 shortest paths, which is past the limit"));
        }
        found.closeness = if wants(Score::Closeness) { closeness } else { Vec::new() };
        found.betweenness = if request.counts_paths { betweenness } else { Vec::new() };
    }
    Ok(Centrality { converged: converged == [true; 2], ..found })
}

/// Closeness and betweenness, from each component's sums of distances and numbers of pairs.
fn normalised(n: usize, components: &[Vec<u32>], parts: Vec<Vec<[f64; 2]>>, raw: bool) -> [Vec<f64>; 2] {
    let others = (n - 1) as f64;
    let (mut closeness, mut betweenness) = (vec![0.0; n], vec![0.0; n]);
    for (members, part) in components.iter().zip(parts).filter(|(members, _)| members.len() > 1) {
        let reached = (members.len() - 1) as f64;
        for (&i, [distances, pairs]) in members.iter().zip(part) {
            closeness[i as usize] = if raw { 1.0 } else { reached * reached / others } / distances;
            betweenness[i as usize] = if raw || n < 3 { pairs } else { 2.0 * pairs / (others * (others - 1.0)) };
        }
    }
    [closeness, betweenness]
}
