//! Library calls from Python: without the GIL, open to Ctrl-C, and with errors as exceptions.

use std::panic::resume_unwind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rhomap::{Error, Stop};

pyo3::import_exception!(rhomap._errors, InputError);
pyo3::import_exception!(rhomap._errors, InfeasibleError);
pyo3::import_exception!(rhomap._errors, NoneFoundError);

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(20);
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Runs `work` on a thread of its own, because only the main thread can answer a signal.
///
/// If a handler raises, `stop` is cancelled and the work is left to wind down, which is why it owns its inputs.
pub fn run<T: Send + 'static>(
    py: Python,
    threads: usize,
    stop: &Stop,
    work: impl FnOnce() -> rhomap::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::channel();
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        // Nobody listens after an interrupt.
        drop(sender.send(rhomap::with_threads(threads, || Ok(rhomap::with_notes(work)))));
    })?;
    let (result, notes) = loop {
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(BETWEEN_SIGNAL_CHECKS)) {
            Ok(outcome) => break outcome.or_raise()?,
            Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| stop.cancel())?,
            Err(RecvTimeoutError::Disconnected) => resume_unwind(worker.join().expect_err("it sends unless it panics")),
        }
    };
    warn(py, notes)?;
    result.or_raise()
}

/// As [`run`], for work that no option steers.
pub fn run_plain<T: Send + 'static>(
    py: Python,
    threads: usize,
    work: impl FnOnce() -> rhomap::Result<T> + Send + 'static,
) -> PyResult<T> {
    run(py, threads, &Stop::default(), work)
}

pub fn warn(py: Python, notes: Vec<String>) -> PyResult<()> {
    notes.into_iter().try_for_each(|note| py.import("rhomap._errors")?.call_method1("warn", (note,)).map(drop))
}

/// Options or a constraint from a dict.
pub fn from_dict<T: serde::de::DeserializeOwned>(dict: &Bound<PyAny>) -> PyResult<T> {
    pythonize::depythonize(dict).map_err(|error| InputError::new_err(error.to_string()))
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for rhomap::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| {
            let message = error.to_string();
            match error {
                Error::Io { file, source } => match source.raw_os_error() {
                    // Python picks FileNotFoundError and the like by the number.
                    Some(number) => PyOSError::new_err((number, source.to_string(), file)),
                    None => PyOSError::new_err(message),
                },
                Error::Parse { file, line, .. } => InputError::new_err((message, file, line)),
                Error::Infeasible(_) => InfeasibleError::new_err(message),
                Error::NoneFound(_) => NoneFoundError::new_err(message),
                _ => InputError::new_err(message),
            }
        })
    }
}
