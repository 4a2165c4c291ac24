//! Threads on request: work is spread only inside [`with_threads`], and results never depend on the thread count.

use std::cell::Cell;
use std::num::NonZero;
use std::thread;

use rayon::prelude::*;

use crate::{Error, Result};

const MAX_THREADS: usize = 1024;

thread_local! {
    static IN_OUR_POOL: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` so that the library calls within it share a private pool of `threads` threads; 0 means one per core.
///
/// With one thread, or inside another such call, no thread is started. All threads have ended when it returns.
pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if threads > MAX_THREADS {
        return Err(Error::invalid(format!("{threads} threads are past the limit of {MAX_THREADS}")));
    }
    let threads = if threads == 0 { thread::available_parallelism().map_or(1, NonZero::get) } else { threads };
    if threads == 1 || IN_OUR_POOL.get() {
        return work();
    }
    let mut workers = Vec::new();
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(|_| IN_OUR_POOL.set(true));
    let spawn = |worker: rayon::ThreadBuilder| thread::Builder::new().spawn(|| worker.run()).map(|it| workers.push(it));
    let outcome = builder.spawn_handler(spawn).build().map(|pool| pool.install(work));
    // A plugin may be unloaded as soon as its call returns.
    workers.into_iter().for_each(|worker| drop(worker.join()));
    outcome.map_err(|error| Error::invalid(format!("cannot start {threads} threads: {error}")))?
}

/// Applies `work` to every item, keeping their order.
pub(crate) fn map<I: Send, T: Send>(items: impl IntoIterator<Item = I>, work: impl Fn(I) -> T + Sync + Send) -> Vec<T> {
    if IN_OUR_POOL.get() {
        items.into_iter().collect::<Vec<_>>().into_par_iter().with_max_len(1).map(work).collect()
    } else {
        items.into_iter().map(work).collect()
    }
}

/// As [`map`], but on this thread alone if the whole takes too few `steps` to repay sharing it.
pub(crate) fn map_if<I: Send, T: Send>(
    steps: f64,
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync + Send,
) -> Vec<T> {
    if steps < 20_000.0 { items.into_iter().map(work).collect() } else { map(items, work) }
}

/// As [`map`], for many items that each take a few steps.
pub(crate) fn map_each<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync + Send) -> Vec<T> {
    if IN_OUR_POOL.get() {
        items.par_iter().with_min_len(1 << 14).map(work).collect()
    } else {
        items.iter().map(work).collect()
    }
}

/// The number of threads that share work here.
pub(crate) fn width() -> usize {
    if IN_OUR_POOL.get() { rayon::current_num_threads() } else { 1 }
}

/// Applies `work` to `0..count` in ranges of `step`, keeping their order.
pub(crate) fn map_ranges<T: Send>(
    count: usize,
    step: usize,
    work: impl Fn(std::ops::Range<usize>) -> T + Sync + Send,
) -> Vec<T> {
    map((0..count).step_by(step).map(|start| start..count.min(start + step)), work)
}

/// Runs both.
pub(crate) fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    if IN_OUR_POOL.get() { rayon::join(first, second) } else { (first(), second()) }
}

/// `count` copies of `value`, whose memory all threads touch at once.
pub(crate) fn filled<T: Clone + Send>(count: usize, value: T) -> Vec<T> {
    if IN_OUR_POOL.get() {
        rayon::iter::repeat_n(value, count).with_min_len(1 << 16).collect()
    } else {
        vec![value; count]
    }
}

/// Cuts `items` into parts of these lengths, for threads to fill.
pub(crate) fn split<T>(mut items: &mut [T], lengths: impl IntoIterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.into_iter().map_while(|length| items.split_off_mut(..length)).collect()
}

/// The pieces, one after another.
pub(crate) fn concat<T: Copy + Default + Send + Sync>(pieces: &[&[T]]) -> Vec<T> {
    let mut whole = filled(pieces.iter().map(|piece| piece.len()).sum(), T::default());
    let places = split(&mut whole, pieces.iter().map(|piece| piece.len()));
    map(places.into_iter().zip(pieces), |(place, piece)| place.copy_from_slice(piece));
    whole
}
