//! `rhomap centrality`: which ranks are hubs.

use std::process::ExitCode;

use rhomap::analysis::{self, CentralityOptions, Score};
use rhomap::{Result, report};

use super::args::{AnalysisOutput, GraphArgs, SeedArgs, choice, remark};

#[derive(clap::Args)]
pub struct Args {
    /// Compute only these scores
    #[arg(long, value_name = "SCORES", value_delimiter = ',', value_parser = choice::<Score>())]
    only: Vec<Score>,
    /// Give closeness as 1 / the sum of distances, and betweenness as a number of pairs
    #[arg(long)]
    raw: bool,
    /// PageRank's chance of following an edge
    #[arg(long, value_name = "CHANCE", default_value_t = CentralityOptions::default().damping)]
    damping: f64,
    /// Let PageRank follow the traffic's direction
    #[arg(long, conflicts_with = "unweighted")]
    directed: bool,
    /// Estimate closeness and betweenness from N sources [default: all, unless the graph is very large]
    #[arg(long, value_name = "N")]
    samples: Option<usize>,
    #[command(flatten)]
    random: SeedArgs,
    #[command(flatten)]
    output: AnalysisOutput,
    #[command(flatten)]
    graph: GraphArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let graph = self.graph.load()?;
        let mut options = CentralityOptions::default();
        (options.raw, options.damping, options.directed) = (self.raw, self.damping, self.directed);
        (options.only, options.samples, options.seed) = (self.only, self.samples, self.random.seed);
        let found = analysis::centrality(&graph, &options)?;
        remark(
            found.components,
            "paths stay within each, and the eigenvector is 0 outside the leading one",
            found.converged,
        );
        if let Some(samples) = found.samples {
            tracing::warn!(
                "closeness and betweenness are estimated from {samples} sources; --samples sets their number"
            );
        }
        let scores = found.scores().last().map(|(_, scores)| scores).unwrap_or_default();
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        let picture =
            || Ok((analysis::layout(&graph), scores.iter().map(|&score| u32::from(score > 1.5 * mean)).collect()));
        self.output.emit(&graph, &found, |top| report::analysis::centrality(&found, top), picture)
    }
}
