//! Placements as plain numbers: our maps, METIS partitions, Scotch mappings, and tables of a task and its slot.

use std::path::Path;

use tracing::info_span;

use super::Source;
use super::numbers::quoted;
use super::table::{Row, Table, plain_name};
use super::tasks::Directory;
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

/// Reads a placement of `graph` on `machine` in any format, which is told by the content.
///
/// # Errors
/// [`Error::Parse`](crate::Error::Parse) unless it gives each task one slot of the machine.
pub fn read(path: &Path, graph: &TaskGraph, machine: &Machine) -> Result<Placement> {
    let _phase = info_span!("read placement").entered();
    parse(&Source::read(path)?, graph, machine)
}

/// As [`read`], for content that is in memory.
pub fn parse(source: &Source, graph: &TaskGraph, machine: &Machine) -> Result<Placement> {
    if super::plan::is_stored_placement(source) {
        return super::plan::read_placement(source, graph, machine);
    }
    let table = Table::expecting(source, |cells| cells.iter().any(|cell| plain_name(cell) == "slot"))?;
    let slot = |row: &Row, column: usize| match (row.whole(column)?, machine.slot_count()) {
        (slot, slots) if slot < slots => Ok(slot as u32),
        (slot, slots) => {
            Err(row.error(format!("slot {slot} is not among the machine's, which are 0 to {}", slots - 1)))
        }
    };
    let (tasks, mut rows, mut first) = (graph.task_count(), table.rows().clone(), table.rows().before_first());
    let task_column = table.column(&["task", "rank", "name"]).or((table.width() == 2).then_some(0));
    let Some(slot_column) = table.column(&["slot"]).or((table.width() <= 2).then(|| table.width() - 1)) else {
        return Err(source.error("expected a slot on each line, a task and a slot on each, a plan, or a rankfile"));
    };
    let Some(task_column) = task_column.filter(|&column| column != slot_column) else {
        let mut slots = Vec::with_capacity(tasks);
        table.for_each_row(|row| slot(row, slot_column).map(|slot| slots.push(slot)))?;
        if slots.len() != tasks {
            return Err(source.error(format!("this places {} tasks, but the job has {tasks}", slots.len())));
        }
        return Ok(slots.into());
    };

    // Scotch starts with the number of lines, and counts vertices as its graph does: from 0 or from 1.
    let mut base = 0;
    if first.advance()? && first.len() == 1 {
        if first.whole(0)? != tasks {
            return Err(first.error(format!("this places {} tasks, but the job has {tasks}", first.text(0))));
        }
        (rows, base) = (first.following(), 1);
        rows.for_each(|row| {
            base = base.min(row.whole(0).unwrap_or(base));
            Ok(())
        })?;
    }
    let (directory, mut slots) = (Directory::new(graph), vec![None; tasks]);
    rows.for_each(|row| {
        row.check_width(table.width())?;
        let task = directory.get(row, task_column, base).ok_or_else(|| directory.unknown(row, task_column))?;
        match slots[task].replace(slot(row, slot_column)?) {
            Some(_) => Err(row.error(format!("task {} is placed twice", quoted(&*row.text(task_column))))),
            None => Ok(()),
        }
    })?;
    match slots.iter().position(Option::is_none) {
        Some(task) => Err(source.error(format!("task {} is not placed", quoted(&*graph.name(task))))),
        None => Ok(slots.into_iter().flatten().collect::<Vec<_>>().into()),
    }
}
