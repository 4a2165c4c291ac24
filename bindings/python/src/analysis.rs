//! The analysis of a graph. Options come as dicts and results go as dicts, both through serde.

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rhomap::formats::choice;
use rhomap::spectral::Laplacian;
use rhomap::{Result, TaskGraph, analysis, report};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::call::{OrRaise, from_dict, run_plain};
use crate::job::Job;

type Found<'py> = PyResult<Bound<'py, PyAny>>;

#[derive(FromPyObject)]
pub struct Request<'py>(PyRef<'py, Job>, Bound<'py, PyDict>, usize);

impl<'py> Request<'py> {
    fn answer<O, T>(self, call: fn(&TaskGraph, &O) -> Result<T>) -> Found<'py>
    where
        O: DeserializeOwned + Send + 'static,
        T: Serialize + Send + 'static,
    {
        let Self(job, options, threads) = self;
        // Serde knows none of the other spellings that the command line takes.
        if let Some(name) = options.get_item("laplacian")? {
            let laplacian: Laplacian = choice("laplacian", name.extract()?).or_raise()?;
            options.set_item("laplacian", laplacian.to_string())?;
        }
        let (py, job, options) = (job.py(), job.0.clone(), from_dict(&options)?);
        Ok(pythonize::pythonize(py, &run_plain(py, threads, move || call(&job.graph, &options))?)?)
    }
}

#[pyfunction]
pub fn spectrum(request: Request) -> Found {
    request.answer(analysis::spectrum)
}

#[pyfunction]
pub fn cuts(request: Request) -> Found {
    request.answer(analysis::cuts)
}

#[pyfunction]
pub fn cluster(request: Request) -> Found {
    request.answer(analysis::cluster)
}

#[pyfunction]
pub fn centrality(request: Request) -> Found {
    request.answer(analysis::centrality)
}

#[pyfunction]
pub fn layout<'py>(py: Python<'py>, job: &Job, threads: usize) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let job = job.0.clone();
    let points = run_plain(py, threads, move || Ok(analysis::layout(&job.graph)))?;
    let shape = [points.len(), 2];
    PyArray1::from_vec(py, points.into_flattened()).reshape(shape)
}

#[pyfunction]
pub fn layout_svg(py: Python, job: &Job, groups: Vec<u32>, threads: usize) -> PyResult<String> {
    let job = job.0.clone();
    run_plain(py, threads, move || Ok(report::html::layout_svg(&job.graph, &analysis::layout(&job.graph), &groups)))
}

#[pyfunction]
pub fn adjusted_rand_index(py: Python, known: Vec<u32>, found: Vec<u32>) -> PyResult<f64> {
    py.detach(|| analysis::adjusted_rand_index(&known, &found)).or_raise()
}
