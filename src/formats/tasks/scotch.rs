//! Scotch source graphs: `0`, `vertices arcs`, `base flags`, then `[label] [load] degree ([weight] neighbour)...` each.
//!
//! Line breaks mean nothing in this format, so it is read from front to back.

use foldhash::HashMap;

use super::adjacency::{Adjacency, Audit};
use super::cursor::Cursor;
use crate::formats::Source;
use crate::graph::check_size;
use crate::{Result, TaskGraph};

pub(super) fn read(source: &Source) -> Result<TaskGraph> {
    let mut cursor = Cursor::new(source, 0);
    let cursor = &mut cursor;
    if whole(cursor, "the version")? != 0 {
        return Err(source.error_at(0, "a Scotch graph starts with its version, 0"));
    }
    let (tasks, arcs) = (whole(cursor, "the vertex count")?, whole(cursor, "the arc count")?);
    let counts_at = cursor.at;
    check_size(tasks, arcs / 2).map_err(|error| source.error_at(counts_at, error))?;
    if 2 * (tasks + arcs) > source.bytes().len() {
        return Err(source.error_at(counts_at, format!("the file is too short for {tasks} vertices and {arcs} arcs")));
    }
    let (base, flags) = (whole(cursor, "the base")?, whole(cursor, "the flags")?);
    if base > 1 || flags > 999 {
        return Err(source.error_at(cursor.at, "expected a base of 0 or 1, then up to three digits of flags"));
    }
    let (has_labels, has_weights, has_loads) = (flags / 100 > 0, flags / 10 % 10 > 0, flags % 10 > 0);

    let (mut labels, mut loads, mut offsets) = (Vec::new(), Vec::with_capacity(tasks), Vec::with_capacity(tasks));
    let (mut starts, mut neighbours, mut weights) = (vec![0], Vec::with_capacity(arcs), Vec::with_capacity(arcs));
    for _ in 0..tasks {
        cursor.file_goes_on();
        offsets.push(cursor.at);
        if has_labels {
            labels.push(whole(cursor, "a vertex's label")?);
        }
        loads.push(if has_loads { amount(cursor, "a vertex's load")? } else { 1.0 });
        for _ in 0..whole(cursor, "a vertex's degree")? {
            weights.push(if has_weights { amount(cursor, "an edge's weight")? } else { 1.0 });
            let neighbour = u32::try_from(whole(cursor, "a neighbour")?);
            neighbours.push(neighbour.map_err(|_| source.error_at(cursor.at, "a neighbour is past 32 bits"))?);
        }
        starts.push(neighbours.len() as u32);
    }
    if cursor.file_goes_on() {
        return Err(source.error_at(cursor.at, format!("this is past the header's {tasks} vertices")));
    }

    let mut labelled = HashMap::default();
    if let Some((task, label)) = (0u32..).zip(&labels).find(|&(task, &label)| labelled.insert(label, task).is_some()) {
        return Err(source.error_at(offsets[task as usize], format!("an earlier vertex has the label {label} too")));
    }
    let task_of = |number: usize| match has_labels {
        true => labelled.get(&number).copied(),
        false => number.checked_sub(base).filter(|&task| task < tasks).map(|task| task as u32),
    };
    let mut audit = Audit::default();
    for task in 0..tasks {
        let row = starts[task] as usize..starts[task + 1] as usize;
        for neighbour in &mut neighbours[row.clone()] {
            let unknown = || source.error_at(offsets[task], format!("neighbour {neighbour} is not among the vertices"));
            *neighbour = task_of(*neighbour as usize).ok_or_else(unknown)?;
        }
        audit.row(task as u32, &mut neighbours[row.clone()], &mut weights[row]);
    }

    let listed = neighbours.len();
    let number = |task: u32| labels.get(task as usize).copied().unwrap_or(task as usize + base);
    let graph =
        Adjacency { starts, neighbours, weights, audit }.into_graph(source, number, |task| offsets[task as usize])?;
    if listed != arcs {
        return Err(
            source.error_at(counts_at, format!("the header promises {arcs} arcs, but the vertices list {listed}"))
        );
    }
    let graph = graph.with_loads(loads)?;
    if labels.iter().enumerate().all(|(task, &label)| task == label) {
        return Ok(graph);
    }
    graph.with_names(labels.iter().map(usize::to_string).collect())
}

#[inline(always)]
fn whole(cursor: &mut Cursor, what: &'static str) -> Result<usize> {
    cursor.file_goes_on();
    cursor.whole(what)
}

#[inline(always)]
fn amount(cursor: &mut Cursor, what: &'static str) -> Result<f64> {
    cursor.file_goes_on();
    cursor.amount(what)
}
