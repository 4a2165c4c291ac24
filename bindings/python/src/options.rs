//! The settings of a call, and quantities with units.

use pyo3::prelude::*;
use rhomap::formats::choice;
use rhomap::formats::units::Dimension;

use crate::call::OrRaise;

/// Ends a search early, which then returns its best valid plan.
#[pyclass(frozen, module = "rhomap")]
#[derive(Default)]
pub struct Stop(rhomap::Stop);

#[pymethods]
impl Stop {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Ends every call that was or will be given this object. Any thread may call it.
    fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether it was cancelled, or a call that had it was interrupted.
    #[getter]
    fn is_cancelled(&self) -> bool {
        self.0.is_due()
    }
}

#[pyclass(frozen)]
pub struct Options(pub rhomap::Options);

#[pymethods]
impl Options {
    #[new]
    #[pyo3(signature = (
        *, preset=None, objective=None, imbalance=None, spread=false, seed=0, laplacian=None, floor_effort=None,
        threads=0, deadline=None, stop=None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn new(
        preset: Option<&str>,
        objective: Option<&str>,
        imbalance: Option<f64>,
        spread: bool,
        seed: u64,
        laplacian: Option<&str>,
        floor_effort: Option<u32>,
        threads: usize,
        #[pyo3(from_py_with = seconds)] deadline: Option<f64>,
        stop: Option<&Stop>,
    ) -> PyResult<Self> {
        let mut options = rhomap::Options::default();
        options.preset = preset.map_or(Ok(options.preset), |name| choice("preset", name)).or_raise()?;
        options.objective = objective.map_or(Ok(options.objective), |name| choice("objective", name)).or_raise()?;
        options.start = laplacian.map_or(Ok(options.start), |name| choice("laplacian", name)).or_raise()?;
        options.imbalance = imbalance.unwrap_or(options.imbalance);
        options.max_imbalance = imbalance.unwrap_or(options.max_imbalance);
        options.floor_effort = floor_effort.map_or(options.floor_effort, f64::from);
        (options.spread, options.seed, options.threads) = (spread, seed, threads);
        let stop = stop.map(|stop| stop.0.clone()).unwrap_or_default();
        options.stop = stop.after(deadline.unwrap_or(f64::INFINITY)).or_raise()?;
        Ok(Self(options))
    }
}

#[pyfunction]
pub fn bytes_in(key: &str, text: &str) -> PyResult<f64> {
    Dimension::Bytes.parse(key, text).or_raise()
}

/// A number of seconds, or text with a unit.
pub fn seconds(time: &Bound<PyAny>) -> PyResult<Option<f64>> {
    match time.extract::<&str>() {
        Ok(text) => Dimension::Time.parse("the time", text).map(Some).or_raise(),
        Err(_) => time.extract(),
    }
}
