//! Edge lists: a row for what one rank or named task sends to another.

use std::borrow::Cow;

use itertools::Itertools;

use super::columns::{self, Columns};
use super::flows;
use super::names::{self, Names};
use crate::formats::Source;
use crate::formats::numbers::{self, quoted};
use crate::formats::table::{Row, Table};
use crate::graph::{Flow, MAX_TASKS, Measure};
use crate::{Error, Result, TaskGraph, parallel};

/// Whole numbers are ranks, unless `all_names`. Named tasks are numbered as they first appear.
pub(super) fn read(source: &Source, table: &Table, all_names: bool, weight: Option<Measure>) -> Result<TaskGraph> {
    let reader = Reader { table, columns: Columns::of(table)?, all_names };
    let measure = match (weight, reader.columns.bytes, reader.columns.messages) {
        (Some(Measure::Bytes), None, Some(_)) => return Err(source.error("there is no column of bytes to weigh by")),
        (None, None, Some(_)) => Measure::Messages,
        _ => weight.unwrap_or_default(),
    };
    let mut first = table.rows().before_first();
    if !first.advance()? {
        return Err(source.error("there is no traffic below the header"));
    }
    let has_ranks = reader.columns.ends.iter().any(|&end| first.as_number(end).is_some_and(f64::is_finite));
    if has_ranks && !all_names {
        let (list, tasks) = reader.ranked_flows()?;
        if table.header().is_none() && starts_with_counts(&list) {
            let message =
                "this could be traffic, or the numbers of tasks and edges; delete it, or put a header above it";
            return Err(first.error(message));
        }
        let graph = TaskGraph::from_flows(tasks, list, measure)?;
        if graph.row(0).0.is_empty() && graph.pair_count() > 0 {
            tracing::warn!("{}: rank 0 has no traffic, but is placed too; ranks count from 0", source.name());
        }
        return Ok(graph);
    }
    let (names, list) = reader.named_flows()?;
    check_title(table, &names)?;
    names::note_doubts(source.name(), &names);
    let graph = TaskGraph::from_flows(names.len(), list, measure)?.with_names(names)?;
    let is_lone_pair = graph.task_count() > 2 && graph.row(0).0 == [1] && graph.row(1).0 == [0];
    if table.header().is_none() && table.width() == 2 && is_lone_pair {
        tracing::warn!("{}: the first row is taken for traffic; a header would be source,target", source.name());
    }
    Ok(graph)
}

/// A first row of traffic that lacks its number looks like a title or a header, but names tasks.
fn check_title(table: &Table, names: &[String]) -> Result<()> {
    if table.header().is_some_and(columns::is_header) {
        return Ok(());
    }
    table.rows_above().for_each(|row| match row.texts().iter().take(2).find(|&cell| names.contains(cell)) {
        Some(task) if row.len() > 1 => {
            Err(row.error(format!("this row names the task {}, but has no number for its traffic", quoted(task))))
        }
        _ => Ok(()),
    })
}

/// Whether the first row is `tasks edges` or `tasks tasks edges` of the rows below, as many graph files begin.
fn starts_with_counts(list: &[Flow]) -> bool {
    let [first, rest @ ..] = list else { return false };
    let edges = if first.source == first.target { first.bytes } else { first.target.into() };
    // The rows may count from 0 or from 1.
    rest.len() > 2 && edges == rest.len() as f64 && flows::task_count(rest).wrapping_sub(first.source as usize) < 2
}

struct Reader<'a> {
    table: &'a Table<'a>,
    columns: Columns,
    all_names: bool,
}

impl<'a> Reader<'a> {
    /// Whether a row holds totals, or repeats the header as joined files do.
    #[inline]
    fn is_aside(&self, row: &Row) -> bool {
        let [from, to] = self.columns.ends;
        let target = row.text(to);
        match self.table.header() {
            _ if target.is_empty() => row.is_total(),
            Some(header) => {
                target.eq_ignore_ascii_case(&header[to]) && row.text(from).eq_ignore_ascii_case(&header[from])
            }
            None => false,
        }
    }

    /// `None` for a row that is no traffic.
    #[inline]
    fn flow(&self, row: &Row, mut task: impl FnMut(usize) -> Result<u32>) -> Result<Option<Flow>> {
        let Columns { ends, bytes, messages } = self.columns;
        if row.digits(ends[0]).is_none() && self.is_aside(row) {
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

    /// The flows, and the number of ranks.
    fn ranked_flows(&self) -> Result<(Vec<Flow>, usize)> {
        let (list, yields) = flows::read_pieces(self.table.rows(), |rows, places| {
            let count = flows::fill(rows, places, |row| self.flow(row, |column| rank(row, column)))?;
            Ok((count, flows::task_count(&places[..count])))
        })?;
        Ok((list, yields.into_iter().map(|(_, tasks)| tasks).max().unwrap_or(0)))
    }

    /// Each thread numbers the names of its own rows, and these numberings are then merged.
    fn named_flows(&self) -> Result<(Vec<String>, Vec<Flow>)> {
        let (mut list, yields) = flows::read_pieces(self.table.rows(), |rows, places| {
            let mut names = Names::expecting(2 * places.len());
            let count = flows::fill(rows, places, |row| {
                self.flow(row, |column| names.number(row.text(column), || self.check_name(row, column)))
            })?;
            Ok((count, names.into_shards()))
        })?;
        let (counts, pieces): (Vec<_>, Vec<_>) = yields.into_iter().unzip();
        let names = names::merge(&pieces, parallel::split(&mut list, counts), |flows, numbers| {
            for flow in flows {
                (flow.source, flow.target) = (numbers[flow.source as usize], numbers[flow.target as usize]);
            }
        });
        Ok((names, list))
    }

    fn check_name(&self, row: &Row, column: usize) -> Result<()> {
        let name = &*row.text(column);
        let is_rank = |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit());
        match name {
            "" => Err(row.error(format!("column {}: a task is missing", column + 1))),
            _ if !self.all_names && is_rank(name) => Err(mixed(row, column)),
            _ if !self.all_names && is_rank(name.trim_matches(['\'', '(', ')', '[', ']'])) => {
                Err(row.error(format!("{} is a rank in brackets or single quotes; take them off", quoted(name))))
            }
            _ if row.is_like_comment(column) => Err(row.error(format!(
                "a row that starts with the task {} would be taken for a comment; put such names in quotes",
                quoted(name)
            ))),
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
#[cold]
fn mixed(row: &Row, column: usize) -> Error {
    let task = quoted(&*row.text(column));
    if row.len() == 1 {
        return row.error(format!("{task} is not a row of traffic; a comment starts with #"));
    }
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
