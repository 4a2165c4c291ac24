//! `rhomap cut`: where a graph is weakest.

use std::collections::HashSet;
use std::process::ExitCode;

use rhomap::analysis::{self, CutOptions, Vertex};
use rhomap::spectral::Laplacian;
use rhomap::{Result, report};

use super::args::{AnalysisOutput, GraphArgs, choice, remark};

#[derive(clap::Args)]
pub struct Args {
    /// Also find the minimum cut between this vertex and --target
    #[arg(short, long, value_name = "VERTEX", requires = "target")]
    source: Option<String>,
    /// The other end of the s-t cut
    #[arg(short, long, value_name = "VERTEX", requires = "source")]
    target: Option<String>,
    /// The Fiedler vector's operator
    #[arg(long, value_parser = choice::<Laplacian>(), default_value_t = CutOptions::default().laplacian)]
    laplacian: Laplacian,
    #[command(flatten)]
    output: AnalysisOutput,
    #[command(flatten)]
    graph: GraphArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let graph = self.graph.load()?;
        let mut options = CutOptions::default();
        options.laplacian = self.laplacian;
        if let (Some(source), Some(target)) = (&self.source, &self.target) {
            options.between = Some([Vertex::find(&graph, source)?, Vertex::find(&graph, target)?]);
        }
        let cuts = analysis::cuts(&graph, &options)?;
        remark(cuts.components, "the Fiedler vector sets the heaviest against the others", cuts.converged);
        let picture = || {
            let side: HashSet<_> = cuts.st.as_ref().unwrap_or(&cuts.sweep).side.iter().collect();
            let sides = (0..graph.task_count()).map(|i| u32::from(side.contains(&Vertex::of(&graph, i))));
            Ok((analysis::layout(&graph), sides.collect()))
        };
        self.output.emit(&graph, &cuts, |_| report::analysis::cuts(&cuts), picture)
    }
}
