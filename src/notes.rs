//! The library's remarks, for programs that do not use `tracing`.

use std::cell::RefCell;
use std::fmt::Debug;
use std::sync::LazyLock;

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Dispatch, Event, Level, Metadata, Subscriber};

thread_local! {
    static NOTES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Runs `work`, and returns with its result what the library remarked on this thread, such as a guess about a file.
///
/// Call it inside [`with_threads`](crate::with_threads), which moves its work to another thread.
pub fn with_notes<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    static COLLECTOR: LazyLock<Dispatch> = LazyLock::new(|| Dispatch::new(Collector));
    let outer = NOTES.take();
    let result = tracing::dispatcher::with_default(&COLLECTOR, work);
    (result, NOTES.replace(outer))
}

/// Keeps warnings, and ignores spans.
struct Collector;

impl Subscriber for Collector {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_event() && *metadata.level() <= Level::WARN
    }

    fn event(&self, event: &Event) {
        event.record(&mut |_: &Field, text: &dyn Debug| NOTES.with_borrow_mut(|notes| notes.push(format!("{text:?}"))));
    }

    fn new_span(&self, _: &Attributes) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
