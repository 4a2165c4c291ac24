//! `rhomap spectrum`: ρ, the potential, the lowest eigenvalues and the Fiedler vector of a job or a machine.

use std::path::PathBuf;
use std::process::ExitCode;

use rhomap::analysis::{self, SpectrumOptions};
use rhomap::formats::{Source, vertex_table};
use rhomap::spectral::{Laplacian, machine_graph};
use rhomap::{Result, TaskGraph, report};

use super::args::{AnalysisOutput, GraphArgs, MachineReading, choice, remark};

#[derive(clap::Args)]
#[command(mut_arg("tasks", |tasks| tasks.required_unless_present("machine")))]
pub struct Args {
    /// A machine's link graph in place of TASKS, with capacities as ρ
    #[arg(short, long, conflicts_with_all = ["tasks", "pattern", "loads"], help_heading = "Machine")]
    machine: Option<PathBuf>,
    /// The operator
    #[arg(long, value_parser = choice::<Laplacian>(), default_value_t = SpectrumOptions::default().laplacian)]
    laplacian: Laplacian,
    /// Use L + diag(potential): one number a line, or vertex,potential
    #[arg(long, value_name = "FILE", conflicts_with = "laplacian")]
    potential: Option<PathBuf>,
    /// The number of eigenvalues
    #[arg(short = 'k', long, value_name = "N", default_value_t = SpectrumOptions::default().count)]
    count: usize,
    /// The residual to reach, as a share of each eigenvalue
    #[arg(long, value_name = "SHARE", default_value_t = SpectrumOptions::default().tolerance)]
    tolerance: f64,
    #[command(flatten)]
    output: AnalysisOutput,
    #[command(flatten)]
    reading: MachineReading,
    #[command(flatten)]
    graph: GraphArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let graph = self.load()?;
        let mut options = SpectrumOptions::default();
        (options.laplacian, options.count, options.tolerance) = (self.laplacian, self.count, self.tolerance);
        if let Some(path) = &self.potential {
            options.potential = Some(vertex_table::read_potential(&Source::read(path)?, &graph)?);
        }
        let spectrum = analysis::spectrum(&graph, &options)?;
        remark(spectrum.components, "the spectrum is the union of theirs", spectrum.converged);
        let sides = || (0..graph.task_count()).map(|i| u32::from(spectrum.fiedler.get(i) < Some(&0.0))).collect();
        let picture = || Ok((analysis::layout_with(&options.operator(&graph)?), sides()));
        self.output.emit(&graph, &spectrum, |top| report::analysis::spectrum(&spectrum, top), picture)
    }

    fn load(&self) -> Result<TaskGraph> {
        match &self.machine {
            Some(path) => self.graph.weigh(machine_graph(&self.reading.load(path)?)?),
            None => self.graph.load(),
        }
    }
}
