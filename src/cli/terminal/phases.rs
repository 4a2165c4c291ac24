//! Turns the library's tracing into what a user sees: notes, the progress line and the times of `-v`.
//!
//! A span is a phase, and its `total` field is its number of steps. An event with an `advance` field counts steps done.

use std::fmt::{Debug, Write};
use std::io::IsTerminal;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rhomap::text::{columns, printable};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id};
use tracing::{Event, Level};
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::Registry;

use super::{progress, say};

/// The phases of this run.
#[derive(Clone)]
pub struct Phases {
    began: Instant,
    verbose: bool,
    shows_progress: bool,
    /// In the order of their first start.
    totals: Arc<Mutex<Vec<Total>>>,
}

/// All runs of one phase.
struct Total {
    name: &'static str,
    depth: usize,
    time: Duration,
    runs: usize,
}

/// Starts listening. Off a terminal and without `-v`, spans stay disabled and cost nothing.
pub fn watch(verbosity: u8, quiet: bool) -> Phases {
    let shows_progress = !quiet && std::io::stderr().is_terminal();
    let phases = Phases { began: Instant::now(), verbose: verbosity > 0, shows_progress, totals: Arc::default() };
    let level = match verbosity {
        0 if !shows_progress => LevelFilter::WARN,
        0 | 1 => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };
    if shows_progress {
        progress::start();
    }
    let subscriber = Registry::default().with(phases.clone()).with(level);
    tracing::subscriber::set_global_default(subscriber).expect("the command line starts once");
    phases
}

impl Phases {
    /// With `-v`, lists each phase's time, summed over its runs and threads.
    pub fn print_times(&self) {
        if !self.verbose {
            return;
        }
        let milliseconds = |time: Duration| format!("{:.2}", time.as_secs_f64() * 1e3);
        let totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        let rows = totals.iter().map(|total| {
            [format!("{}{}", "  ".repeat(total.depth), total.name), milliseconds(total.time), total.runs.to_string()]
        });
        let whole = ["total".into(), milliseconds(self.began.elapsed()), String::new()];
        say(&format!("\n{}", columns(["phase", "ms", "runs"], rows.chain([whole]))));
    }
}

/// Kept with a span: its place in [`Phases::totals`], and when it began.
struct Run(usize, Instant);

impl Layer<Registry> for Phases {
    fn on_new_span(&self, attributes: &Attributes, id: &Id, context: Context<Registry>) {
        let Some(span) = context.span(id) else { return };
        if self.shows_progress {
            let mut fields = Fields::default();
            attributes.record(&mut fields);
            progress::open(id.into_u64(), span.name(), fields.total);
        }
        // A phase that runs inside itself is timed once.
        if self.verbose && span.scope().skip(1).all(|outer| outer.name() != span.name()) {
            let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
            let index = totals.iter().position(|total| total.name == span.name()).unwrap_or_else(|| {
                let depth = span.scope().count() - 1;
                totals.push(Total { name: span.name(), depth, time: Duration::ZERO, runs: 0 });
                totals.len() - 1
            });
            span.extensions_mut().insert(Run(index, Instant::now()));
        }
    }

    fn on_close(&self, id: Id, context: Context<Registry>) {
        if self.shows_progress {
            progress::close(id.into_u64());
        }
        if let Some(Run(index, began)) = context.span(&id).and_then(|span| span.extensions_mut().remove()) {
            let total = &mut self.totals.lock().unwrap_or_else(PoisonError::into_inner)[index];
            total.time += began.elapsed();
            total.runs += 1;
        }
    }

    fn on_event(&self, event: &Event, _: Context<Registry>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        match fields.advance {
            Some(steps) => progress::advance(steps),
            None if *event.metadata().level() <= Level::WARN => {
                say(&format!("note:{}", printable(&fields.text)));
            }
            None if self.verbose => say(&printable(fields.text.trim_start())),
            None => {}
        }
    }
}

#[derive(Default)]
struct Fields {
    total: Option<u64>,
    advance: Option<u64>,
    text: String,
}

impl Visit for Fields {
    fn record_u64(&mut self, field: &Field, value: u64) {
        match field.name() {
            "total" => self.total = Some(value),
            "advance" => self.advance = Some(value),
            _ => self.record_debug(field, &value),
        }
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        match u64::try_from(value) {
            Ok(value) => self.record_u64(field, value),
            Err(_) => self.record_debug(field, &value),
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        let _ = match field.name() {
            "message" => write!(self.text, " {value:?}"),
            name => write!(self.text, " {name}={value:?}"),
        };
    }
}
