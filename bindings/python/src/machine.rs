//! Machines: loaded once, and never changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pyo3::prelude::*;
use rhomap::Result;
use rhomap::formats::machine::{self, Loaded, ReadOptions};
use rhomap::formats::{Source, choice, hostlist};

use crate::call::{OrRaise, run_plain, warn};

#[pyclass(frozen)]
pub struct Machine(pub Arc<rhomap::Machine>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Reading {
    format: Option<String>,
    hosts: Option<String>,
    exclude: Option<String>,
    threads_per_core: Option<u32>,
    only_free: bool,
}

impl Reading {
    fn load(self, py: Python, read: impl FnOnce(&ReadOptions) -> Result<Loaded> + Send + 'static) -> PyResult<Machine> {
        let mut options = ReadOptions::default();
        options.format = self.format.map(|name| choice("format", &name)).transpose().or_raise()?;
        (options.hosts, options.exclude, options.threads_per_core) = (self.hosts, self.exclude, self.threads_per_core);
        options.only_free = self.only_free;
        let loaded = run_plain(py, 0, move || read(&options))?;
        warn(py, loaded.notes)?;
        Ok(Machine(loaded.machine.into()))
    }
}

#[pymethods]
impl Machine {
    #[staticmethod]
    fn read(py: Python, path: PathBuf, reading: Reading) -> PyResult<Self> {
        reading.load(py, move |options| machine::read(&path, options))
    }

    #[staticmethod]
    fn parse(py: Python, text: String, reading: Reading) -> PyResult<Self> {
        reading.load(py, |options| machine::parse(&Source::new("the machine's text", text), Path::new(""), options))
    }

    #[staticmethod]
    fn allocation(py: Python, program: Option<PathBuf>, reading: Reading) -> PyResult<Self> {
        reading.load(py, move |options| rhomap::launch::allocation(program.as_deref(), options))
    }

    fn subset(&self, py: Python, hosts: Option<&str>, exclude: Option<&str>) -> PyResult<Self> {
        Ok(Self(py.detach(|| machine::subset(&self.0, hosts, exclude)).or_raise()?.into()))
    }

    fn without_slots(&self, py: Python, slots: numpy::PyReadonlyArray1<u32>) -> PyResult<Self> {
        let slots = slots.as_array().to_vec();
        Ok(Self(py.detach(|| self.0.without_slots(&slots)).or_raise()?.into()))
    }

    fn host_names(&self) -> Vec<&str> {
        self.0.hosts().iter().map(|host| host.name.as_str()).collect()
    }

    fn slot_count(&self) -> usize {
        self.0.slot_count()
    }

    fn distance(&self, a: u32, b: u32) -> PyResult<f64> {
        self.0.check_slot(a.max(b)).map(|_| self.0.distance(a, b)).or_raise()
    }

    fn drawing(&self, py: Python) -> String {
        py.detach(|| rhomap::report::machine(&self.0))
    }
}

#[pyfunction]
pub fn expand_hostlist(list: &str) -> PyResult<Vec<String>> {
    hostlist::expand(list).or_raise()
}
