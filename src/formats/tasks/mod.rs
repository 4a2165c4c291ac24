//! Task graphs and jobs, from every format through [`read`].
//!
//! ```
//! use rhomap::formats::Source;
//! use rhomap::formats::tasks::{ReadOptions, parse};
//!
//! let source = Source::new("halo.csv", "source,target,bytes\n0,1,5\n1,0,2\n");
//! let job = parse(&source, &ReadOptions::default())?;
//! assert_eq!(job.graph.pairs().collect::<Vec<_>>(), [(0, 1, 7.0)]);
//! # Ok::<(), rhomap::Error>(())
//! ```

mod adjacency;
mod columns;
mod constraints;
mod cursor;
mod dense;
mod edge_list;
mod flows;
mod format;
mod gml;
mod job_file;
mod loads;
mod matrix_market;
mod metis;
mod names;
mod profiles;
mod scotch;
mod timing;

use std::path::{Path, PathBuf};

use tracing::info_span;

pub use edge_list::write_edge_list;
pub use format::Format;
pub use profiles::read_profiles;
pub(super) use timing::TimingKeys;

use super::Source;
use super::matrix::Matrix;
use super::table::Table;
use crate::graph::{Measure, Pattern};
use crate::{Error, Job, Result, TaskGraph};

/// What a file leaves open, or what is to go before it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format; by default that of the extension, or else of the content.
    pub format: Option<Format>,
    /// A file of loads: one number a line, or the columns `task,load`.
    pub loads: Option<PathBuf>,
    /// What counts as traffic; by default bytes, where there are any.
    pub weight: Option<Measure>,
    /// The number of tasks, for an edge list whose last ranks have no traffic.
    pub ranks: Option<usize>,
}

/// Reads a file, gzipped or not, a folder of Open MPI profiles, or standard input for `-`.
///
/// # Errors
/// [`Error::Io`] if it cannot be read, and [`Error::Parse`] with the file and line if its content is wrong.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Job> {
    let _phase = info_span!("read tasks").entered();
    if path.is_dir() {
        return Traffic::read(path, options)?.into_job(options, &path.display().to_string());
    }
    job(&Source::read(path)?, path, options)
}

/// As [`read`], for content that is in memory. Its name stands for its path.
pub fn parse(source: &Source, options: &ReadOptions) -> Result<Job> {
    job(source, Path::new(source.name()), options)
}

/// As [`read`], for a built-in pattern.
pub fn generate(pattern: &Pattern, options: &ReadOptions) -> Result<Job> {
    let _phase = info_span!("generate tasks").entered();
    Traffic::generate(pattern, options)?.into_job(options, &pattern.to_string())
}

fn job(source: &Source, path: &Path, options: &ReadOptions) -> Result<Job> {
    let format = options.format.unwrap_or_else(|| Format::of(path, source));
    let job = match format {
        Format::Job => job_file::read(source, path.parent().unwrap_or(path), options),
        format => Traffic::parse(source, format, options).and_then(|traffic| traffic.into_job(options, source.name())),
    };
    // A damaged file can look like one of another format.
    let is_guess = options.format.or(Format::of_name(path)).is_none();
    job.map_err(|error| match error {
        Error::Parse { file, line, message } if is_guess && file == source.name() => {
            Error::Parse { file, line, message: format!("{message} (the content was taken for the format {format})") }
        }
        other => other,
    })
}

/// A graph as its format gives it.
struct Traffic {
    graph: TaskGraph,
    /// Whether the format leaves out tasks that have no traffic.
    may_grow: bool,
}

impl Traffic {
    fn read(path: &Path, options: &ReadOptions) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self { graph: read_profiles(path, options.weight.unwrap_or_default())?, may_grow: false });
        }
        let source = Source::read(path)?;
        Self::parse(&source, options.format.unwrap_or_else(|| Format::of(path, &source)), options)
    }

    fn generate(pattern: &Pattern, options: &ReadOptions) -> Result<Self> {
        Ok(Self { graph: pattern.weighed_by(options.weight.unwrap_or_default())?, may_grow: false })
    }

    fn parse(source: &Source, format: Format, options: &ReadOptions) -> Result<Self> {
        let whole = |graph| Self { graph, may_grow: false };
        let edges = |table: &Table| {
            let graph = edge_list::read(source, table, format == Format::Names, options.weight)?;
            Ok(Self { graph, may_grow: true })
        };
        let traffic = match format {
            Format::Metis => metis::read(source).map(whole),
            Format::Scotch => scotch::read(source).map(whole),
            Format::Mtx => matrix_market::read(source).map(whole),
            Format::Csv => {
                let table = Table::expecting(source, |cells| columns::is_header(cells) || Matrix::is_header(cells))?;
                if table.header().is_some_and(columns::is_header) || !dense::is_matrix(source, &table)? {
                    edges(&table)
                } else {
                    dense::graph(Matrix::from_table(source, &table)?).map(whole)
                }
            }
            Format::Edges | Format::Names => edges(&Table::expecting(source, columns::is_header)?),
            Format::Dense => dense::graph(Matrix::read(source)?).map(whole),
            Format::OpenMpi => profiles::read_joined(source, options.weight.unwrap_or_default()).map(whole),
            Format::Gml => gml::read(source, options.weight.unwrap_or_default()).map(whole),
            Format::Job => Err(source.error("a job file cannot be the traffic of another")),
        };
        traffic.map_err(|error| source.blame(error))
    }

    fn into_job(self, options: &ReadOptions, name: &str) -> Result<Job> {
        self.with_ranks(options, name)?.with_loads(options).map(Job::from)
    }

    /// Checks that the traffic is as `options` expects, and adds the silent ranks.
    fn with_ranks(self, options: &ReadOptions, name: &str) -> Result<Self> {
        let fault = |message: String| Error::Parse { file: name.into(), line: None, message };
        let lacks_messages = || self.graph.flows().is_none_or(|flows| flows.iter().all(|flow| flow.messages == 0.0));
        if options.weight == Some(Measure::Messages) && self.graph.pair_count() > 0 && lacks_messages() {
            return Err(fault("there are no message counts to weigh by".into()));
        }
        let (Some(ranks), tasks) = (options.ranks, self.graph.task_count()) else { return Ok(self) };
        if ranks < tasks || ranks > tasks && (!self.may_grow || self.graph.names().is_some()) {
            return Err(fault(format!("the job is said to have {ranks} tasks, but its traffic has {tasks}")));
        }
        Ok(Self { graph: self.graph.padded(ranks).map_err(|error| fault(error.to_string()))?, may_grow: false })
    }

    fn with_loads(self, options: &ReadOptions) -> Result<TaskGraph> {
        match &options.loads {
            Some(path) => loads::apply(self.graph, &Source::read(path)?, self.may_grow),
            None => Ok(self.graph),
        }
    }
}
