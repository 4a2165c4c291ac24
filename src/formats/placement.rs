//! Placements in any format, which is told by the content.

use std::path::Path;

use tracing::info_span;

use super::{Source, plan};
use crate::{Machine, Placement, Result, TaskGraph, parallel};

const TASKS_PER_PIECE: usize = 1 << 16;

/// Line i holds the slot of task i.
pub fn write_map(placement: &Placement) -> Vec<u8> {
    let pieces = parallel::map(placement.slots.chunks(TASKS_PER_PIECE), |slots| {
        let (mut text, mut digits) = (Vec::with_capacity(8 * slots.len()), itoa::Buffer::new());
        for &slot in slots {
            text.extend(digits.format(slot).bytes().chain([b'\n']));
        }
        text
    });
    pieces.concat()
}

/// Reads a placement of `graph` on `machine`: a map, a Scotch mapping, a table, a JSON plan or a rankfile.
///
/// # Errors
/// [`Error::Parse`](crate::Error::Parse) unless it gives each task one slot of the machine.
pub fn read(path: &Path, graph: &TaskGraph, machine: &Machine) -> Result<Placement> {
    let _phase = info_span!("read placement").entered();
    parse(&Source::read(path)?, graph, machine)
}

/// As [`read`], for content that is in memory.
pub fn parse(source: &Source, graph: &TaskGraph, machine: &Machine) -> Result<Placement> {
    plan::read_placement(source, graph, machine)
}
