//! A placement as CSV, with a row for each task.

use std::fmt::Write;

use itertools::Itertools;

use super::StoredPlan;
use crate::formats::text_cell;
use crate::{Machine, Placement, TaskGraph};

/// The columns `task,slot,host,core,cpus`, and `gpus` if a task has any. Lists are separated by spaces, which no
/// spreadsheet takes for a date or a decimal.
pub fn write_csv(graph: &TaskGraph, machine: &Machine, placement: &Placement) -> Vec<u8> {
    let plan = StoredPlan::new(graph, machine, placement);
    let header = ["task", "slot", "host", "core", "cpus", "gpus"];
    let width = header.len() - usize::from(plan.seats().all(|seat| seat.gpus.is_empty()));
    let mut table = csv::Writer::from_writer(Vec::new());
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
