//! The loads of `--loads`: a number for each task in order, or rows of a task and its load.

use itertools::Itertools;

use crate::formats::Source;
use crate::formats::numbers::quoted;
use crate::formats::table::{Table, plain_name};
use crate::formats::tasks::Directory;
use crate::{Result, TaskGraph};

const TASK: &[&str] = &["task", "rank", "name", "id", "taskid", "rankid", "vertex", "node", "process", ""];
const LOAD: &[&str] = &["load", "loads", "weight", "work", "seconds", "time", "cost"];

/// Gives every task its load. If the graph `may_grow`, a task that only the loads list joins it without traffic.
pub(super) fn apply(graph: TaskGraph, source: &Source, may_grow: bool) -> Result<TaskGraph> {
    let table = Table::expecting(source, |cells| cells.iter().any(|cell| LOAD.contains(&&*plain_name(cell))))?;
    let (width, mut row) = (table.width(), table.rows().before_first());
    let is_one_row = table.header().is_none() && row.advance()? && !row.advance()? && graph.task_count() > 1;
    if width == 1 && table.column(TASK).is_none() || is_one_row {
        let mut loads = Vec::with_capacity(graph.task_count());
        table.for_each_row(|row| (0..row.len()).try_for_each(|cell| row.amount(cell).map(|load| loads.push(load))))?;
        return in_order(graph, loads, may_grow).map_err(|error| source.error(error));
    }
    let task_column = table.column(TASK).or((width == 2).then(|| usize::from(table.column(LOAD) == Some(0))));
    let load_column = table.column(LOAD).or(task_column.filter(|_| width == 2).map(|column| 1 - column));
    match task_column.zip(load_column) {
        Some((task, load)) => by_task(graph, source, &table, [task, load], may_grow),
        None => Err(source.error("expected one load a line, or the columns task,load")),
    }
}

/// Gives the tasks these loads, in order.
pub(super) fn in_order(graph: TaskGraph, loads: Vec<f64>, may_grow: bool) -> Result<TaskGraph> {
    let graph = if may_grow && graph.names().is_none() { with_silent_tasks(graph, loads.len())? } else { graph };
    graph.with_loads(loads)
}

fn with_silent_tasks(graph: TaskGraph, tasks: usize) -> Result<TaskGraph> {
    if tasks > graph.task_count() {
        tracing::warn!("the loads list {tasks} tasks, of which the traffic names the first {}", graph.task_count());
    }
    graph.padded(tasks)
}

fn by_task(graph: TaskGraph, source: &Source, table: &Table, columns: [usize; 2], may_grow: bool) -> Result<TaskGraph> {
    let [task_column, load_column] = columns;
    let (directory, rows) = (Directory::new(&graph), table.rows().most());
    let (mut loads, mut new_names) = (vec![None; graph.task_count()], Vec::new());
    table.for_each_row(|row| {
        let task = match directory.get(row, task_column, 0) {
            Some(task) => task,
            None if may_grow && graph.names().is_some() => {
                new_names.push(row.text(task_column).into_owned());
                loads.len()
            }
            None => {
                let silent = row.whole(task_column).ok().filter(|&rank| may_grow && rank <= rows);
                silent.ok_or_else(|| directory.unknown(row, task_column))?
            }
        };
        loads.resize(loads.len().max(task + 1), None);
        match loads[task].replace(row.amount(load_column)?) {
            Some(_) => Err(row.error(format!("task {} already has a load", quoted(&*row.text(task_column))))),
            None => Ok(()),
        }
    })?;
    if let Some(task) = loads.iter().position(Option::is_none) {
        return Err(source.error(format!("task {} has no load", quoted(&*graph.name(task)))));
    }
    if let Some(name) = new_names.iter().duplicates().next() {
        return Err(source.error(format!("task {} has two loads", quoted(name))));
    }
    let names = graph.names().filter(|_| !new_names.is_empty()).map(|names| [names, &new_names].concat());
    let graph = with_silent_tasks(graph, loads.len())?.with_loads(loads.into_iter().flatten().collect())?;
    match names {
        Some(names) => graph.with_names(names),
        None => Ok(graph),
    }
}
