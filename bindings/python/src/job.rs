//! Jobs: from files, patterns, arrays and other jobs.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rhomap::analysis::{self, Features, SimilarityOptions};
use rhomap::formats::tasks::{self, ReadOptions};
use rhomap::formats::{Source, choice, vertex_table};
use rhomap::limits::Constraint;
use rhomap::{Result, TaskGraph};

use crate::call::{OrRaise, from_dict, run_plain};
use crate::machine::Machine;
use crate::options::seconds;
use crate::traffic::{self, Edges};

#[pyclass]
pub struct Job(pub Arc<rhomap::Job>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Reading {
    format: Option<String>,
    loads: Option<PathBuf>,
    weight: Option<String>,
    ranks: Option<usize>,
}

impl Reading {
    fn options(self) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        options.format = self.format.map(|name| choice("format", &name)).transpose()?;
        options.weight = self.weight.map(|name| choice("weight", &name)).transpose()?;
        (options.loads, options.ranks) = (self.loads, self.ranks);
        Ok(options)
    }
}

/// What goes before a job's own settings.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Changes {
    #[pyo3(from_py_with = copied)]
    loads: Option<Vec<f64>>,
    names: Option<Vec<String>>,
    steps: Option<u64>,
    traffic_steps: Option<u64>,
    #[pyo3(from_py_with = seconds)]
    time_per_load: Option<f64>,
    protocol: Option<String>,
    exchange: Option<String>,
}

fn copied(array: &Bound<PyAny>) -> PyResult<Option<Vec<f64>>> {
    Ok(array.extract::<Option<PyReadonlyArray1<f64>>>()?.map(|array| array.as_array().to_vec()))
}

impl Changes {
    fn apply(self, mut job: rhomap::Job, constraints: Vec<Constraint>) -> Result<rhomap::Job> {
        if let Some(names) = self.names {
            job.graph = job.graph.with_names(names)?;
        }
        if let Some(loads) = self.loads {
            job.graph = job.graph.with_loads(loads)?;
        }
        job.constraints.extend(constraints);
        let timing = &mut job.timing;
        timing.steps = self.steps.unwrap_or(timing.steps);
        timing.traffic_steps = self.traffic_steps.unwrap_or(timing.traffic_steps);
        timing.seconds_per_load = self.time_per_load.unwrap_or(timing.seconds_per_load);
        timing.protocol = self.protocol.map_or(Ok(timing.protocol), |name| choice("protocol", &name))?;
        timing.exchange = self.exchange.map_or(Ok(timing.exchange), |name| choice("exchange", &name))?;
        Ok(job)
    }
}

impl Job {
    fn make(py: Python, threads: usize, make: impl FnOnce() -> Result<rhomap::Job> + Send + 'static) -> PyResult<Self> {
        run_plain(py, threads, make).map(|job| Self(job.into()))
    }

    fn of_graph(
        py: Python,
        threads: usize,
        graph: impl FnOnce() -> Result<TaskGraph> + Send + 'static,
    ) -> PyResult<Self> {
        Self::make(py, threads, || graph().map(Into::into))
    }
}

#[pymethods]
impl Job {
    #[staticmethod]
    fn read(py: Python, path: PathBuf, reading: Reading, threads: usize) -> PyResult<Self> {
        Self::make(py, threads, move || tasks::read(&path, &reading.options()?))
    }

    #[staticmethod]
    fn generate(py: Python, pattern: String, reading: Reading, threads: usize) -> PyResult<Self> {
        Self::make(py, threads, move || tasks::generate(&pattern.parse()?, &reading.options()?))
    }

    #[staticmethod]
    fn from_edges(py: Python, tasks: usize, edges: Edges, meaning: &Bound<PyAny>, threads: usize) -> PyResult<Self> {
        let (flows, meaning) = (edges.flows(py)?, from_dict(meaning)?);
        Self::of_graph(py, threads, move || traffic::graph(tasks, flows, meaning))
    }

    #[staticmethod]
    fn from_features(
        py: Python,
        table: PyReadonlyArray2<f64>,
        options: &Bound<PyAny>,
        threads: usize,
    ) -> PyResult<Self> {
        let (values, columns) = (table.as_array().iter().copied().collect(), table.shape()[1]);
        let options: SimilarityOptions = from_dict(options)?;
        Self::of_graph(py, threads, move || {
            analysis::similarity_graph(&Features::new(values, columns, None)?, &options)
        })
    }

    /// With the column named `labels` as the attribute of that name.
    #[staticmethod]
    fn read_features(
        py: Python,
        path: PathBuf,
        labels: Option<String>,
        options: &Bound<PyAny>,
        threads: usize,
    ) -> PyResult<Self> {
        let options: SimilarityOptions = from_dict(options)?;
        Self::of_graph(py, threads, move || {
            let (features, column) = vertex_table::read_features(&Source::read(&path)?, labels.as_deref())?;
            let graph = analysis::similarity_graph(&features, &options)?;
            match labels.zip(column) {
                Some((name, column)) => graph.with_attribute(name, column),
                None => Ok(graph),
            }
        })
    }

    #[staticmethod]
    fn of_machine(py: Python, machine: &Machine) -> PyResult<Self> {
        let machine = machine.0.clone();
        Self::of_graph(py, 1, move || rhomap::spectral::machine_graph(&machine))
    }

    fn unweighted(&self, py: Python, threads: usize) -> PyResult<Self> {
        let job = self.0.clone();
        Self::of_graph(py, threads, move || analysis::unweighted(&job.graph))
    }

    fn shared(&self) -> Self {
        Self(self.0.clone())
    }

    /// Copies the graph only if another handle shares it. After an error, this handle is of no use.
    fn change(&mut self, py: Python, changes: Changes, constraints: &Bound<PyAny>) -> PyResult<()> {
        let constraints = from_dict(constraints)?;
        let empty = Arc::new(TaskGraph::from_pairs(1, []).or_raise()?.into());
        let job = std::mem::replace(&mut self.0, empty);
        self.0 = py.detach(|| changes.apply(Arc::unwrap_or_clone(job), constraints)).or_raise()?.into();
        Ok(())
    }

    fn task_count(&self) -> usize {
        self.0.graph.task_count()
    }

    fn pair_count(&self) -> usize {
        self.0.graph.pair_count()
    }

    fn names(&self) -> Option<Vec<&str>> {
        self.0.graph.names().map(|names| names.iter().map(String::as_str).collect())
    }

    fn attribute(&self, key: &str) -> Option<Vec<&str>> {
        self.0.graph.attribute(key).map(|values| values.iter().map(String::as_str).collect())
    }
}
