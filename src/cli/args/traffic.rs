//! The arguments that name a job's traffic and loads.

use std::path::PathBuf;

use rhomap::formats::tasks::{self, Format, ReadOptions};
use rhomap::graph::{Measure, Pattern};
use rhomap::{Error, Job, Result};

use super::choice;

#[derive(clap::Args)]
#[command(next_help_heading = "Tasks")]
pub struct TrafficArgs {
    /// The traffic or job file, a folder of Open MPI profiles, or - for standard input
    #[arg(value_name = "TASKS", required_unless_present = "pattern", help_heading = None)]
    tasks: Option<PathBuf>,
    /// Built-in traffic in place of TASKS
    ///
    /// stencil:XxY[xZ][,periodic][,corners], ring:N, rowcol:RxC, alltoall:N, allreduce:N or star:N, each with an
    /// optional ,bytes=B for the size of one message.
    #[arg(long, conflicts_with_all = ["tasks", "tasks_format"])]
    pattern: Option<Pattern>,
    /// The format of TASKS [default: by its extension, or else its content]
    #[arg(long, value_name = "FORMAT", value_parser = choice::<Format>())]
    tasks_format: Option<Format>,
    /// Each task's load: one number a line, or task,load
    #[arg(long, value_name = "FILE")]
    loads: Option<PathBuf>,
    /// What counts as traffic [default: bytes]
    #[arg(long, value_parser = choice::<Measure>())]
    weight: Option<Measure>,
    /// The number of ranks, if the last ones have no traffic
    #[arg(long, value_name = "N")]
    ranks: Option<usize>,
}

impl TrafficArgs {
    pub fn load(&self) -> Result<Job> {
        let mut options = ReadOptions::default();
        options.format = self.tasks_format;
        options.loads = self.loads.clone();
        options.weight = self.weight;
        options.ranks = self.ranks;
        match (&self.tasks, &self.pattern) {
            (Some(path), _) if !path.exists() && path.to_string_lossy().parse::<Pattern>().is_ok() => {
                Err(Error::invalid(format!("{} is no file; for a pattern, put --pattern before it", path.display())))
            }
            (Some(path), _) => tasks::read(path, &options),
            (None, Some(pattern)) => tasks::generate(pattern, &options),
            (None, None) => Err(Error::invalid("give TASKS or --pattern")),
        }
    }
}
