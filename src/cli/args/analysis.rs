//! What the four commands that analyse a graph share.

use std::process::ExitCode;

use rhomap::{Error, Result, TaskGraph, analysis, report};
use serde::Serialize;
use strum::{EnumMessage, EnumString, VariantNames};
use tracing::warn;

use super::FormatArgs;
use super::traffic::TrafficArgs;

#[derive(clap::Args)]
pub struct GraphArgs {
    #[command(flatten)]
    pub tasks: TrafficArgs,
    /// Give every edge a weight of 1
    #[arg(long, help_heading = "Tasks")]
    unweighted: bool,
}

impl GraphArgs {
    pub fn load(&self) -> Result<TaskGraph> {
        self.weigh(self.tasks.load()?.graph)
    }

    pub fn weigh(&self, graph: TaskGraph) -> Result<TaskGraph> {
        if self.unweighted { analysis::unweighted(&graph) } else { Ok(graph) }
    }
}

#[derive(Clone, Copy, Default, PartialEq, EnumString, EnumMessage, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Format {
    /// The figures, for people
    #[default]
    Table,
    /// Everything
    Json,
    /// The spectral layout, coloured by the result
    Svg,
}

#[derive(clap::Args)]
pub struct AnalysisOutput {
    #[command(flatten)]
    output: FormatArgs<Format>,
    /// The most rows in a table
    #[arg(long, value_name = "N", default_value_t = 40, help_heading = "Output")]
    top: usize,
}

impl AnalysisOutput {
    /// `table` is given the most rows. `picture` gives each vertex's place and colour.
    pub fn emit(
        &self,
        graph: &TaskGraph,
        result: &impl Serialize,
        table: impl FnOnce(usize) -> String,
        picture: impl FnOnce() -> Result<(Vec<[f64; 2]>, Vec<u32>)>,
    ) -> Result<ExitCode> {
        self.output.to.write(match self.output.format() {
            Format::Table => table(self.top),
            Format::Json => serde_json::to_string(result).map_err(Error::invalid)? + "\n",
            Format::Svg => picture().map(|(places, groups)| report::html::layout_svg(graph, &places, &groups))?,
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Says what follows from several components, and whether the solver fell short.
pub fn remark(components: usize, consequence: &str, converged: bool) {
    if components > 1 {
        warn!("the graph is disconnected, with {components} components: {consequence}");
    }
    if !converged {
        warn!("the solver has not converged, so these figures are approximate");
    }
}
