//! The calls that make a plan, and what can be read from one.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pythonize::pythonize;
use rhomap::formats::plan::{StoredPlan, read_previous};
use rhomap::formats::{Source, choice, placement, write_output};
use rhomap::planning::{self, Migration, Previous};
use rhomap::report::{Answer, PlanFormat};
use rhomap::{Error, Placement, Result};

use crate::call::{run, run_plain};
use crate::job::Job;
use crate::machine::Machine;
use crate::options::Options;

#[pyclass(frozen)]
pub struct Plan(Arc<Planned>);

struct Planned {
    job: Arc<rhomap::Job>,
    machine: Arc<rhomap::Machine>,
    options: rhomap::Options,
    answer: Answer,
}

/// What every call is about.
#[derive(FromPyObject)]
struct Request<'py>(PyRef<'py, Job>, PyRef<'py, Machine>, PyRef<'py, Options>);

impl Request<'_> {
    fn answer(
        self,
        call: impl FnOnce(&rhomap::Job, &rhomap::Machine, &rhomap::Options) -> Result<Answer> + Send + 'static,
    ) -> PyResult<Plan> {
        let Self(job, machine, given) = &self;
        let (job, machine, options) = (job.0.clone(), machine.0.clone(), given.0.clone());
        run(given.py(), options.threads, &given.0.stop, || {
            let answer = call(&job, &machine, &options)?;
            Ok(Plan(Arc::new(Planned { job, machine, options, answer })))
        })
    }
}

/// A placement that exists already.
#[derive(FromPyObject)]
enum Given<'py> {
    Plan(PyRef<'py, Plan>),
    Slots(PyReadonlyArray1<'py, u32>),
    File(PathBuf),
}

/// The same, for another thread.
enum Known {
    Plan(Arc<Planned>),
    Slots(Placement),
    File(PathBuf),
}

impl From<Given<'_>> for Known {
    fn from(given: Given) -> Self {
        match given {
            Given::Plan(plan) => Self::Plan(plan.0.clone()),
            Given::Slots(slots) => Self::Slots(slots.as_array().to_vec().into()),
            Given::File(path) => Self::File(path),
        }
    }
}

impl Known {
    /// A plan is matched by the names of hosts and tasks, as it would be from a file.
    fn placement(self, job: &rhomap::Job, machine: &rhomap::Machine) -> Result<Placement> {
        match self {
            Self::Plan(known) => {
                let json = rhomap::formats::plan::write_json(&known.job.graph, &known.machine, known.answer.plan())?;
                placement::parse(&Source::new("the plan", json), &job.graph, machine)
            }
            Self::Slots(placement) => Ok(placement),
            Self::File(path) => placement::read(&path, &job.graph, machine),
        }
    }

    fn previous(self, job: &rhomap::Job, machine: &rhomap::Machine) -> Result<Previous> {
        match self {
            Self::Plan(known) => {
                let previous = Previous::new(known.answer.plan(), &known.machine, machine);
                Ok(previous.with_tasks_matched(&known.job.graph, &job.graph))
            }
            Self::Slots(placement) => {
                placement.slots.iter().try_for_each(|&slot| machine.check_slot(slot))?;
                Ok(Previous::of_placement(&placement, machine, machine))
            }
            Self::File(path) => read_previous(&Source::read(&path)?, &job.graph, machine),
        }
    }
}

impl Planned {
    fn placement(&self) -> &Placement {
        &self.answer.plan().placement
    }

    fn written(&self, format: PlanFormat, oversubscribe: bool) -> Result<Vec<u8>> {
        format.write(&self.job, &self.machine, &self.answer, &self.options, oversubscribe)
    }
}

/// A task's host, slots, cores, CPUs and GPUs.
type Seat = (usize, Vec<u32>, Vec<u32>, Vec<u32>, Vec<u32>);

#[pymethods]
impl Plan {
    #[staticmethod]
    fn place(request: Request) -> PyResult<Self> {
        request.answer(|job, machine, options| rhomap::plan(job, machine, options).map(Answer::Plan))
    }

    #[staticmethod]
    fn evaluate(request: Request, placement: Given) -> PyResult<Self> {
        let known = Known::from(placement);
        request.answer(|job, machine, options| {
            rhomap::evaluate(job, machine, known.placement(job, machine)?, options).map(Answer::Plan)
        })
    }

    #[staticmethod]
    fn select(request: Request) -> PyResult<Self> {
        request.answer(|job, machine, options| planning::select(job, machine, options).map(Answer::Selection))
    }

    #[staticmethod]
    fn replan(request: Request, previous: Given, max_moves: Option<usize>, cost: Option<f64>) -> PyResult<Self> {
        let (known, migration) = (Known::from(previous), Migration { max_moves, cost });
        request.answer(move |job, machine, options| {
            planning::replan(job, machine, &known.previous(job, machine)?, &migration, options).map(Answer::Replan)
        })
    }

    fn cost(&self) -> f64 {
        self.0.answer.plan().report.cost
    }

    fn slots<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.0.placement().slots.iter().map(|&slot| slot.into()))
    }

    fn shares<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_vec(py, self.0.placement().shares(&self.0.machine))
    }

    fn seats(&self) -> Vec<Seat> {
        let stored = StoredPlan::new(&self.0.job.graph, &self.0.machine, self.0.placement());
        stored.seats().map(|it| (it.host, it.slots.into(), it.cores.into(), it.cpus.into(), it.gpus.into())).collect()
    }

    fn report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.0.answer.plan().report)?)
    }

    fn further_fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.0.answer)?)
    }

    fn summary(&self) -> String {
        self.0.answer.summary(&self.0.job, &self.0.machine)
    }

    fn text(&self, py: Python, format: String, oversubscribe: bool) -> PyResult<String> {
        let planned = self.0.clone();
        run_plain(py, planned.options.threads, move || {
            String::from_utf8(planned.written(choice("format", &format)?, oversubscribe)?).map_err(Error::invalid)
        })
    }

    fn write(&self, py: Python, path: PathBuf, format: Option<String>, oversubscribe: bool) -> PyResult<()> {
        let (planned, by_extension) = (self.0.clone(), PlanFormat::of(&path));
        let content = run_plain(py, planned.options.threads, move || {
            planned.written(format.map_or(Ok(by_extension), |name| choice("format", &name))?, oversubscribe)
        })?;
        run_plain(py, 1, move || write_output(&path, &content))
    }
}
