//! The progress line of a long run on a terminal.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;

/// Work that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);
const PHASES_SHOWN: usize = 3;

static STATE: Mutex<State> = Mutex::new(State { open: Vec::new(), line: None });

struct State {
    /// Oldest first.
    open: Vec<Phase>,
    line: Option<ProgressBar>,
}

struct Phase {
    id: u64,
    name: &'static str,
    began: Instant,
    total: Option<u64>,
    done: u64,
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the thread that draws. Without a thread to spare, the run goes on unseen.
pub fn start() {
    drop(std::thread::Builder::new().spawn(|| {
        loop {
            std::thread::sleep(TICK);
            state().draw();
        }
    }));
}

/// A phase began, of `total` steps if they are known.
pub fn open(id: u64, name: &'static str, total: Option<u64>) {
    state().open.push(Phase { id, name, began: Instant::now(), total, done: 0 });
}

/// The oldest phase that counts its steps did some more.
pub fn advance(steps: u64) {
    if let Some(phase) = state().open.iter_mut().find(|phase| phase.total.is_some()) {
        phase.done += steps;
    }
}

/// A phase ended. The line goes with the last one.
pub fn close(id: u64) {
    let mut state = state();
    state.open.retain(|phase| phase.id != id);
    if state.open.is_empty() {
        state.clear();
    }
}

/// Takes the line off the terminal while `write` uses it.
pub fn aside<T>(write: impl FnOnce() -> T) -> T {
    let mut state = state();
    state.clear();
    write()
}

impl State {
    fn clear(&mut self) {
        if let Some(line) = self.line.take() {
            line.finish_and_clear();
        }
    }

    fn draw(&mut self) {
        let Some(oldest) = self.open.first().filter(|phase| phase.began.elapsed() >= PATIENCE) else { return };
        let line = self.line.get_or_insert_with(|| ProgressBar::new_spinner().with_elapsed(oldest.began.elapsed()));
        let counted = self.open.iter().find_map(|phase| Some((phase.done, phase.total?)));
        let template = match counted {
            Some(_) => "{spinner} {elapsed} [{bar:30}] {percent}% {wide_msg}",
            None => "{spinner} {elapsed} {wide_msg}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            line.set_style(style.progress_chars("=> "));
        }
        line.set_message(self.open.iter().map(|phase| phase.name).unique().take(PHASES_SHOWN).join(" > "));
        line.update(|line| {
            let (done, total) = counted.unwrap_or_default();
            line.set_len(total);
            line.set_pos(done);
        });
    }
}
