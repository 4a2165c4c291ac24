//! `rhomap cluster`: how a job, or a table of features, divides.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rhomap::analysis::{self, ClusterOptions, Neighbourhood, Similarity, SimilarityOptions};
use rhomap::formats::{Source, vertex_table};
use rhomap::spectral::Laplacian;
use rhomap::{Error, Result, TaskGraph, report};

use super::args::{AnalysisOutput, GraphArgs, SeedArgs, choice, remark};

#[derive(clap::Args)]
#[command(mut_arg("tasks", |tasks| tasks.required_unless_present("features")))]
pub struct Args {
    /// The number of clusters [default: from the eigengap]
    #[arg(short, long = "clusters", value_name = "K")]
    k: Option<usize>,
    /// The largest K that the eigengap may choose
    #[arg(long, value_name = "K", default_value_t = ClusterOptions::default().max_k, conflicts_with = "k")]
    max_k: usize,
    /// The eigenvectors to use after the first [default: K - 1]
    #[arg(short, long, value_name = "N")]
    dimensions: Option<usize>,
    /// The operator; compensated and literal weigh vertices [default: compensated if loads differ, or else random-walk]
    #[arg(long, value_parser = choice::<Laplacian>())]
    laplacian: Option<Laplacian>,
    /// Known classes to score against: a GML attribute, a column of the features, or a file
    #[arg(long, value_name = "NAME|FILE")]
    labels: Option<String>,
    #[command(flatten)]
    random: SeedArgs,
    #[command(flatten)]
    output: AnalysisOutput,
    #[command(flatten)]
    graph: GraphArgs,
    /// A table with a row of numbers for each thing to cluster, in place of TASKS
    #[arg(long, value_name = "FILE", conflicts_with_all = ["tasks", "pattern", "loads"], help_heading = "Features")]
    features: Option<PathBuf>,
    #[command(flatten)]
    similarity: SimilarityArgs,
}

#[derive(clap::Args)]
#[group(conflicts_with_all = ["tasks", "pattern"])]
#[command(next_help_heading = "Features")]
struct SimilarityArgs {
    /// How alike two rows are
    #[arg(long, value_parser = choice::<Similarity>(), default_value = "gaussian")]
    similarity: Similarity,
    /// Which rows are joined [default: nearest, or epsilon with --epsilon]
    #[arg(long, value_name = "KIND", value_parser = choice::<Neighbourhood>())]
    graph: Option<Neighbourhood>,
    /// How many rows are a row's nearest
    #[arg(long, alias = "neighbors", value_name = "N", default_value_t = SimilarityOptions::default().neighbours)]
    neighbours: usize,
    /// Join rows nearer than this; under the cosine, their distance is 1 - cosine
    #[arg(long, value_name = "DISTANCE")]
    epsilon: Option<f64>,
    /// The Gaussian's width [default: twice the distance within which nine rows in ten have two others]
    #[arg(long, value_name = "DISTANCE")]
    sigma: Option<f64>,
    /// Divide each column by its root mean square [default: true, unless --epsilon or --sigma is given]
    #[arg(long, value_name = "true|false")]
    scaled: Option<bool>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let (graph, column) = self.load()?;
        let mut options = ClusterOptions::default();
        (options.k, options.max_k, options.dimensions) = (self.k, self.max_k, self.dimensions);
        (options.laplacian, options.seed, options.labels) = (self.laplacian, self.random.seed, column);
        if let Some(path) = self.labels.as_ref().filter(|_| options.labels.is_none()) {
            let unknown =
                |error| Error::invalid(format!("--labels names no attribute, column or readable file: {error}"));
            options.labels = Some(vertex_table::read_labels(&Source::read(Path::new(path)).map_err(unknown)?, &graph)?);
        }
        let found = analysis::cluster(&graph, &options)?;
        let is_merged = found.k < found.components;
        let consequence = if is_merged { "the smallest share one cluster" } else { "each gives an eigenvalue of 0" };
        remark(if self.features.is_none() || is_merged { found.components } else { 1 }, consequence, found.converged);
        let picture = || Ok((analysis::layout(&graph), found.labels.clone()));
        self.output.emit(&graph, &found, |top| report::analysis::clustering(&found, top), picture)
    }

    /// The graph, and the labels if they are in the same file.
    fn load(&self) -> Result<(TaskGraph, Option<Vec<String>>)> {
        let (graph, labels) = if let Some(path) = &self.features {
            let (features, labels) = vertex_table::read_features(&Source::read(path)?, self.labels.as_deref())?;
            (analysis::similarity_graph(&features, &self.similarity.options())?, labels)
        } else {
            let graph = self.graph.tasks.load()?.graph;
            let labels = self.labels.as_ref().and_then(|key| graph.attribute(key)).map(Vec::from);
            (graph, labels)
        };
        Ok((self.graph.weigh(graph)?, labels))
    }
}

impl SimilarityArgs {
    fn options(&self) -> SimilarityOptions {
        let mut options = SimilarityOptions::default();
        (options.similarity, options.graph, options.neighbours) = (self.similarity, self.graph, self.neighbours);
        (options.epsilon, options.sigma, options.scaled) = (self.epsilon, self.sigma, self.scaled);
        options
    }
}
