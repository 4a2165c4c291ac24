//! Edge lists: a row for what one rank or named task sends to another.

use std::borrow::Cow;

use itertools::{Itertools, izip};

use super::columns::Columns;
use super::flows::{self, Flows};
use super::names::{self, Names};
use crate::formats::Source;
use crate::formats::numbers::{self, quoted};
use crate::formats::table::{Row, Table};
use crate::graph::{Flow, MAX_TASKS, Measure};
use crate::{Error, Result, TaskGraph, parallel};

/// Whole numbers are ranks, unless `all_names`. Named tasks are numbered as they first appear.
pub(super) fn read(source: &Source, table: &Table, all_names: bool, weight: Option<Measure>) -> Result<TaskGraph> {
    let reader = Reader { table, columns: Columns::of(source, table)?, all_names };
    let measure = match (weight, reader.columns.bytes, reader.columns.messages) {
        (Some(Measure::Bytes), None, Some(_)) => return Err(source.error("there is no column of bytes to weigh by")),
        (None, None, Some(_)) => Measure::Messages,
        _ => weight.unwrap_or_default(),
    };
    let mut first = table.rows().before_first();
    if !first.advance()? {
        return Err(source.error("there is no traffic below the header"));
    }
    if !all_names && reader.columns.ends.iter().any(|&end| first.as_number(end).is_some_and(f64::is_finite)) {
        let Flows { list, tasks } = flows::read(table.rows(), |row| reader.flow(row, |column| rank(row, column)))?;
        let graph = TaskGraph::from_flows(tasks, list, measure)?;
        if graph.row(0).0.is_empty() && graph.pair_count() > 0 {
            tracing::warn!("{}: rank 0 has no traffic, but is placed too; ranks count from 0", source.name());
        }
        return Ok(graph);
    }
    let (names, list) = reader.named_flows()?;
    if let Some([a, b]) = names::lookalikes(&names) {
        tracing::warn!("{}: {} and {} look alike, but are two tasks", source.name(), quoted(a), quoted(b));
    }
    TaskGraph::from_flows(names.len(), list, measure)?.with_names(names)
}

struct Reader<'a> {
    table: &'a Table<'a>,
    columns: Columns,
    all_names: bool,
}

impl<'a> Reader<'a> {
    /// `None` for a repeat of the header, which joining files leaves behind.
    #[inline]
    fn flow(&self, row: &Row, mut task: impl FnMut(usize) -> Result<u32>) -> Result<Option<Flow>> {
        let Columns { ends, bytes, messages } = self.columns;
        if row.digits(ends[0]).is_none()
            && self.table.header().is_some_and(|header| ends.iter().all(|&end| row.text(end) == header[end]))
        {
            return Ok(None);
        }
        row.check_width(self.table.width())?;
        Ok(Some(Flow {
            source: task(ends[0])?,
            target: task(ends[1])?,
            bytes: bytes.map_or(Ok(if messages.is_some() { 0.0 } else { 1.0 }), |column| row.amount(column))?,
            messages: messages.map_or(Ok(0.0), |column| row.amount(column))?,
        }))
    }

    /// Each thread numbers the names of its own rows, and these numberings are then merged.
    fn named_flows(&self) -> Result<(Vec<String>, Vec<Flow>)> {
        let pieces = parallel::map(self.table.rows().pieces(), |rows| {
            let (mut names, mut list) = (Names::default(), Vec::with_capacity(rows.most()));
            rows.for_each(|row| {
                list.extend(
                    self.flow(row, |column| names.number(row.text(column), |name| self.check_name(row, column, name)))?,
                );
                Ok(())
            })?;
            Result::<_>::Ok((names.into_list(), list))
        });
        let (own_names, lists): (Vec<_>, Vec<_>) = pieces.into_iter().collect::<Result<_>>()?;
        let (names, numbers) = names::merge(&own_names);
        let mut all = parallel::filled(lists.iter().map(Vec::len).sum(), Flow::NONE);
        let stretches = parallel::split(&mut all, lists.iter().map(Vec::len));
        parallel::map(izip!(stretches, lists, numbers), |(stretch, list, numbers)| {
            for (place, flow) in stretch.iter_mut().zip(list) {
                *place = Flow { source: numbers[flow.source as usize], target: numbers[flow.target as usize], ..flow };
            }
        });
        Ok((names, all))
    }

    fn check_name(&self, row: &Row, column: usize, name: &str) -> Result<()> {
        match name {
            "" => Err(row.error(format!("column {}: a task is missing", column + 1))),
            _ if !self.all_names && name.bytes().all(|byte| byte.is_ascii_digit()) => Err(mixed(row, column)),
            _ => Ok(()),
        }
    }
}

#[inline]
fn rank(row: &Row, column: usize) -> Result<u32> {
    match row.whole(column) {
        Ok(rank) if rank < MAX_TASKS => Ok(rank as u32),
        Ok(rank) => Err(row.error(format!(
            "rank {rank} is past the limit of {MAX_TASKS} tasks; if the numbers are names, give --tasks-format names"
        ))),
        Err(error) if row.as_number(column).is_some() || row.text(column).is_empty() => Err(error),
        Err(_) => Err(mixed(row, column)),
    }
}

/// One mistyped rank must not turn all the others into names, which would renumber them.
fn mixed(row: &Row, column: usize) -> Error {
    let task = quoted(&*row.text(column));
    row.error(format!("{task} mixes ranks with names; if all are names, give --tasks-format names"))
}

/// The traffic as CSV: `source,target,bytes`, and `messages` if any were counted.
///
/// A last rank without traffic gets a row of zeros, as does any such named task, so that reading gives all tasks back.
pub fn write_edge_list(graph: &TaskGraph) -> Vec<u8> {
    let of_pairs =
        || graph.pairs().map(|(source, target, bytes)| Flow { source, target, bytes, messages: 0.0 }).collect();
    let flows = graph.flows().map_or_else(|| Cow::Owned(of_pairs()), Cow::Borrowed);
    let columns = if flows.iter().any(|flow| flow.messages > 0.0) { 4 } else { 3 };
    let first_needed = if graph.names().is_some() { 0 } else { graph.task_count() - 1 };
    let silent = (first_needed..graph.task_count()).filter(|&task| graph.row(task).0.is_empty());
    let silent = silent.map(|task| Flow { source: task as u32, target: task as u32, bytes: 0.0, messages: 0.0 });

    let cell = |task| match graph.name(task) {
        name if name.contains([',', ';', '|', '\t', '"', '\n', '\r', '#', '%']) => {
            format!("\"{}\"", name.replace('"', "\"\""))
        }
        name => name.into_owned(),
    };
    let tasks = (0..graph.task_count()).map(cell).collect_vec();
    let mut out = (["source", "target", "bytes", "messages"][..columns].join(",") + "\n").into_bytes();
    for flow in flows.iter().copied().chain(silent) {
        out.extend(tasks[flow.source as usize].bytes().chain([b',']).chain(tasks[flow.target as usize].bytes()));
        for &amount in &[flow.bytes, flow.messages][..columns - 2] {
            out.push(b',');
            match numbers::whole(amount) {
                Some(whole) => out.extend(itoa::Buffer::new().format(whole).as_bytes()),
                None => out.extend(format!("{amount:?}").as_bytes()),
            }
        }
        out.push(b'\n');
    }
    out
}
