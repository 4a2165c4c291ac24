//! Capacity studies.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use rhomap::formats::{Source, choice, study, write_output};
use rhomap::planning::study::StudyReport;
use rhomap::report::{self, StudyFormat};
use rhomap::{Result, planning};

use crate::call::{OrRaise, run};
use crate::options::Options;

#[pyclass(frozen)]
pub struct Study(StudyReport);

fn sweep(
    py: Python,
    all: bool,
    given: &Options,
    read: impl FnOnce() -> Result<planning::study::Study> + Send + 'static,
) -> PyResult<Study> {
    let options = given.0.clone();
    run(py, options.threads, &given.0.stop, move || {
        let mut study = read()?;
        study.skip &= !all;
        planning::capacity(&study, &options).map(Study)
    })
}

#[pymethods]
impl Study {
    #[staticmethod]
    fn of_file(py: Python, path: PathBuf, all: bool, options: &Options) -> PyResult<Self> {
        sweep(py, all, options, move || study::read(&path))
    }

    #[staticmethod]
    fn of_dict(py: Python, tables: &Bound<PyAny>, all: bool, options: &Options) -> PyResult<Self> {
        // As text, it meets the same reader and the same checks as a file.
        let text = crate::call::from_dict::<toml::Table>(tables)?.to_string();
        sweep(py, all, options, || study::parse(&Source::new("the study", text), Path::new("")))
    }

    fn report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize::pythonize(py, &self.0)?)
    }

    fn summary(&self) -> String {
        report::study_summary(&self.0)
    }

    fn text(&self, py: Python, format: &str) -> PyResult<String> {
        let written = py.detach(|| choice::<StudyFormat>("format", format)?.write(&self.0)).or_raise()?;
        Ok(String::from_utf8(written)?)
    }

    fn write(&self, py: Python, path: PathBuf, format: Option<&str>) -> PyResult<()> {
        let format = format.map_or(Ok(StudyFormat::of(&path)), |name| choice("format", name)).or_raise()?;
        py.detach(|| write_output(&path, &format.write(&self.0)?)).or_raise()
    }
}
