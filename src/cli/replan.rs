//! `rhomap replan`: mends a running plan with few moves.

use std::path::PathBuf;
use std::process::ExitCode;

use rhomap::Result;
use rhomap::formats::Source;
use rhomap::formats::plan::read_previous;
use rhomap::planning::{Migration, replan};
use rhomap::report::Answer;

use super::args::PlanningArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The running plan: JSON, a rankfile, or a map in this machine's slot numbers
    #[arg(long, value_name = "FILE")]
    previous: PathBuf,
    /// The most tasks that may move, those that must included
    #[arg(long, value_name = "N")]
    max_moves: Option<usize>,
    /// What moving one task costs, in the plan's units [default: 0.4 of the cost per task; 0 with --max-moves]
    #[arg(long, value_name = "COST")]
    migration_cost: Option<f64>,
    #[command(flatten)]
    planning: PlanningArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let machine = self.planning.machine.load()?;
        let migration = Migration { max_moves: self.max_moves, cost: self.migration_cost };
        self.planning.answer(&machine, |job, options| {
            let previous = read_previous(&Source::read(&self.previous)?, &job.graph, &machine)?;
            replan(job, &machine, &previous, &migration, options).map(Answer::Replan)
        })
    }
}
