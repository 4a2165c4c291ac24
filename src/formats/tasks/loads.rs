//! The loads of `--loads`: a number for each task in order, or rows of a task and its load.

use crate::formats::task_table::{Subject, TaskTable};
use crate::formats::{Source, numbers};
use crate::{Result, TaskGraph};

const LOAD: Subject = Subject { names: &["load", "loads", "weight", "work", "seconds", "time", "cost"], others: &[] };

/// Gives every task its load. If the graph `may_grow`, a task that only the loads list joins it without traffic.
pub(super) fn apply(graph: TaskGraph, source: &Source, may_grow: bool) -> Result<TaskGraph> {
    let table = TaskTable::new(source, &graph, &LOAD)?;
    let (loads, newcomers) = table.values_and_newcomers(may_grow, |row, column| row.amount(column))?;
    if table.is_in_order() && loads.len() == graph.task_count() + 1 {
        refuse_count_or_total(source, &loads)?;
    }
    let names = graph.names().filter(|_| !newcomers.is_empty()).map(|names| [names, &newcomers].concat());
    let graph = with_silent_tasks(graph, loads.len())?.with_loads(loads)?;
    match names {
        Some(names) => graph.with_names(names),
        None => Ok(graph),
    }
}

/// One number too many need not be one more task.
fn refuse_count_or_total(source: &Source, loads: &[f64]) -> Result<()> {
    let (&last, rest) = loads.split_last().unwrap_or((&0.0, &[]));
    let doubt = match rest {
        // Among so few, either is more likely chance.
        _ if rest.len() < 3 => return Ok(()),
        [first, ..] if *first == rest.len() as f64 && *first != last => "the first could be their count",
        _ if last > 0.0 && numbers::is_close(rest.iter().sum(), last) => "the last could be their total",
        _ => return Ok(()),
    };
    let (count, tasks) = (loads.len(), rest.len());
    Err(source
        .error(format!("there are {count} loads for {tasks} tasks, and {doubt}; delete it, or give --ranks {count}")))
}

/// Adds tasks without traffic, up to as many as have loads.
pub(super) fn with_silent_tasks(graph: TaskGraph, tasks: usize) -> Result<TaskGraph> {
    if tasks > graph.task_count() {
        tracing::warn!("the loads list {tasks} tasks, of which the traffic names the first {}", graph.task_count());
    }
    graph.padded(tasks)
}
