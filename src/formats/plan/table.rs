//! Placements with a row for each task: CSV plans, maps, METIS partitions and Scotch mappings.

use std::fmt::Write;

use itertools::Itertools;

use super::StoredPlan;
use super::hosts::HostFinder;
use super::numbering::Numberings;
use crate::formats::numbers::quoted;
use crate::formats::table::Row;
use crate::formats::table::header::is_among;
use crate::formats::task_table::{Subject, TaskTable};
use crate::formats::{Source, text_cell};
use crate::{Machine, Placement, Result, TaskGraph};

const SLOT: Subject = Subject {
    names: &["slot", "core"],
    others: &["host", "hostname", "node", "socket", "numa", "core", "cpu", "cpus", "gpus"],
};

/// Whether it starts as [`write_csv`] starts a file. Its tasks' names may then look like any other format.
pub(super) fn has_our_header(source: &Source) -> bool {
    ["task,slot,", r#""task","slot","#].iter().any(|start| source.bytes().starts_with(start.as_bytes()))
}

/// Reads each task's slot, or its host and core. Where a table has both, they must agree.
pub(super) fn read(source: &Source, graph: &TaskGraph, machine: &Machine) -> Result<Placement> {
    let rows = TaskTable::new(source, graph, &SLOT)?;
    let called = |names: &[&str]| rows.table.header()?.iter().position(|cell| is_among(cell, names));
    let slot = |row: &Row, column: usize| match (row.whole(column)?, machine.slot_count()) {
        (slot, slots) if slot < slots => Ok(slot as u32),
        (slot, slots) => {
            Err(row.error(format!("slot {slot} is not among the machine's, which are 0 to {}", slots - 1)))
        }
    };
    let Some(host_column) = called(&["host", "hostname", "node"]) else { return rows.values(slot).map(Into::into) };
    let (finder, numberings, core_column) = (HostFinder::new(machine), Numberings::new(machine), called(&["core"]));
    let located = |row: &Row, column: usize| {
        let name = row.text(host_column);
        let host = finder.find(&name).or_else(|| finder.find(name.strip_prefix('\'')?));
        let host = host.ok_or_else(|| row.error(format!("the machine has no host {}", quoted(&*name))))?;
        let core = core_column.map(|column| row.whole(column)).transpose()?;
        if let Some(core) = core.filter(|_| core_column == Some(column)) {
            let slot = u32::try_from(core).ok().and_then(|core| numberings.slot_of_core(host, core));
            return slot.ok_or_else(|| row.error(format!("host {} has no core {core}", quoted(&*name))));
        }
        let slot = slot(row, column)?;
        let (own_host, own_core) = (machine.host_of(slot), machine.slot(slot).core);
        if own_host != host || core.is_some_and(|core| core != own_core as usize) {
            return Err(row.error(format!(
                "slot {slot} is core {own_core} of {}, which is not what this row says; keep either the column slot, \
                 or host and core",
                quoted(&machine.hosts()[own_host].name)
            )));
        }
        Ok(slot)
    };
    rows.values(located).map(Into::into)
}

/// The columns `task,slot,host,core,cpus`, and `gpus` if a task has any. Lists are separated by spaces, which no
/// spreadsheet takes for a date or a decimal.
pub fn write_csv(graph: &TaskGraph, machine: &Machine, placement: &Placement) -> Vec<u8> {
    let plan = StoredPlan::new(graph, machine, placement);
    let header = ["task", "slot", "host", "core", "cpus", "gpus"];
    let width = header.len() - usize::from(plan.seats().all(|seat| seat.gpus.is_empty()));
    // Without quotes, a reader would take these for comments.
    let is_fragile = |name: &String| name.starts_with(['#', '%']);
    let quotes = match graph.names().is_some_and(|names| names.iter().any(is_fragile)) {
        true => csv::QuoteStyle::NonNumeric,
        false => csv::QuoteStyle::Necessary,
    };
    let mut table = csv::WriterBuilder::new().quote_style(quotes).from_writer(Vec::new());
    let mut add = |row: [&str; 6]| table.write_record(&row[..width]).expect("rows are alike, and go to memory");
    add(header);
    let mut cells = [const { String::new() }; 5];
    for (task, seat) in plan.seats().enumerate() {
        let lists = [&[task as u32], &seat.slots[..1], &seat.cores[..1], seat.cpus, seat.gpus];
        for (cell, list) in cells.iter_mut().zip(lists) {
            cell.clear();
            write!(cell, "{}", list.iter().format(" ")).expect("a string takes any text");
        }
        let [rank, slot, core, cpus, gpus] = &cells;
        let name = text_cell(graph.names().map_or(rank, |names| &names[task]));
        add([&name, slot, &text_cell(&plan.hosts[seat.host].name), core, cpus, gpus]);
    }
    table.into_inner().expect("memory takes any bytes")
}
