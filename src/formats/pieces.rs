//! Cuts an input into pieces that do not depend on the thread count, and parses them on all threads.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Result, parallel};

/// What one thread parses at a time: small enough to stay in its cache between passes.
const PIECE_BYTES: usize = 1 << 18;

/// Cuts a range of `bytes` after line breaks.
pub(super) fn of_lines(bytes: &[u8], range: Range<usize>) -> Vec<Range<usize>> {
    before_lines(bytes, range, |_| true)
}

/// Cuts a range of `bytes` before lines that `may_start` a piece. It is given all that follows the cut.
pub(super) fn before_lines(bytes: &[u8], range: Range<usize>, may_start: impl Fn(&[u8]) -> bool) -> Vec<Range<usize>> {
    let bytes = &bytes[..range.end];
    let from = |start: usize| {
        let least = bytes.len().min(start + PIECE_BYTES);
        let mut lines = memchr::memchr_iter(b'\n', &bytes[least..]).map(|found| least + found + 1);
        start..lines.find(|&line| may_start(&bytes[line..])).unwrap_or(bytes.len())
    };
    std::iter::successors(Some(from(range.start)), |last| (last.end < bytes.len()).then(|| from(last.end))).collect()
}

/// What `parse` makes of each piece, or the first fault.
pub(super) fn parse<P: Send, T: Send>(
    pieces: impl IntoIterator<Item = P>,
    parse: impl Fn(P) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    up_to_fault(pieces, parse).collect()
}

/// As [`parse`], where a cut may lie inside a record. The piece before it must then fail, and the rest is read as one.
pub(super) fn parse_guessed<T: Send>(
    pieces: &[Range<usize>],
    parse: impl Fn(Range<usize>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut parsed: Vec<T> = up_to_fault(pieces.iter().cloned(), &parse).map_while(Result::ok).collect();
    if let Some((failed, last)) = pieces.get(parsed.len()).zip(pieces.last()) {
        parsed.push(parse(failed.start..last.end)?);
    }
    Ok(parsed)
}

/// Pieces after a fault are not begun: each would count the lines before its own fault, all over again.
fn up_to_fault<P: Send, T: Send>(
    pieces: impl IntoIterator<Item = P>,
    parse: impl Fn(P) -> Result<T> + Sync,
) -> impl Iterator<Item = Result<T>> {
    let first_fault = AtomicUsize::new(usize::MAX);
    let outcomes = parallel::map(pieces.into_iter().enumerate(), |(index, piece)| {
        let outcome = (index < first_fault.load(Ordering::Relaxed)).then(|| parse(piece))?;
        Some(outcome.inspect_err(|_| _ = first_fault.fetch_min(index, Ordering::Relaxed)))
    });
    outcomes.into_iter().flatten()
}
