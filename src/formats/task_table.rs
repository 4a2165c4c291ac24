//! Tables with a value for each task, such as its load or its slot: in task order, or beside the task's rank or name.

use itertools::Itertools;

use super::Source;
use super::directory::Directory;
use super::numbers::quoted;
use super::table::header::{is_among, is_aside, is_index, matches};
use super::table::{Row, Rows, Table};
use crate::{Result, TaskGraph};

/// What the column of tasks may be called, the likeliest first.
const TASK: &[&str] = &["task", "rank", "vertex", "name", "process"];
/// What it may be called if no column has any of those words. A machine's vertices are hosts.
const VAGUE: &[&str] = &["id", "node", "nodename", "host", "hostname"];

/// Whether a column of this name says which task a row is about.
pub(super) fn names_tasks(cell: &str) -> bool {
    is_among(cell, TASK) || is_among(cell, VAGUE)
}

/// What a table gives for each task.
pub(super) struct Subject {
    /// What its column may be called, the likeliest first.
    pub names: &'static [&'static str],
    /// Columns that are neither that one nor the tasks'.
    pub others: &'static [&'static str],
}

pub(super) struct TaskTable<'a> {
    pub table: Table<'a>,
    /// The column of values.
    pub column: usize,
    /// The column of tasks; without one, the rows are in task order.
    key: Option<usize>,
    source: &'a Source,
    graph: &'a TaskGraph,
    directory: Directory<'a>,
    noun: &'static str,
}

impl<'a> TaskTable<'a> {
    pub fn new(source: &'a Source, graph: &'a TaskGraph, subject: &Subject) -> Result<Self> {
        let is_header = |cells: &[String]| {
            cells.iter().any(|cell| is_among(cell, subject.names)) || cells.len() > 1 && names_tasks(&cells[0])
        };
        let (table, directory) = (Table::expecting(source, is_header)?, Directory::new(graph));
        let mut row = table.rows().before_first();
        let (key, column) = match table.width() {
            _ if table.header().is_some() => named_columns(&table, &directory, subject)?,
            // All the values may stand on one line.
            _ if graph.task_count() > 1 && row.advance()? && !row.advance()? => (None, 0),
            1 => (None, 0),
            2 => (Some(0), 1),
            _ => return Err(table.header_error(expectation(subject))),
        };
        Ok(Self { table, column, key, source, graph, directory, noun: subject.names[0] })
    }

    /// Whether the rows are in task order.
    pub fn is_in_order(&self) -> bool {
        self.key.is_none()
    }

    /// What `read` makes of each task's cell.
    pub fn values<T>(&self, read: impl Fn(&Row, usize) -> Result<T>) -> Result<Vec<T>> {
        self.values_and_newcomers(false, read).map(|(values, _)| values)
    }

    /// As [`Self::values`]. If the job `may_grow`, the values of further tasks follow, with their names if it has names.
    pub fn values_and_newcomers<T>(
        &self,
        may_grow: bool,
        read: impl Fn(&Row, usize) -> Result<T>,
    ) -> Result<(Vec<T>, Vec<String>)> {
        if let Some(key) = self.key {
            return self.by_task(key, may_grow, read);
        }
        let (tasks, mut values) = (self.graph.task_count(), Vec::new());
        self.table.for_each_row(|row| {
            let columns = if self.table.header().is_some() { self.column..self.column + 1 } else { 0..row.len() };
            columns.into_iter().try_for_each(|column| read(row, column).map(|value| values.push(value)))
        })?;
        match values.len() {
            count if count == tasks || count > tasks && may_grow && !self.directory.has_names() => {
                Ok((values, Vec::new()))
            }
            count => Err(self.source.error(format!("{count} {}s were given for {tasks} tasks", self.noun))),
        }
    }

    fn by_task<T>(
        &self,
        key: usize,
        may_grow: bool,
        read: impl Fn(&Row, usize) -> Result<T>,
    ) -> Result<(Vec<T>, Vec<String>)> {
        let (rows, base) = self.rows_and_base()?;
        let (mut values, mut newcomers) = ((0..self.graph.task_count()).map(|_| None).collect_vec(), Vec::new());
        let most = rows.most();
        rows.for_each(|row| {
            row.check_width(self.table.width())?;
            let task = match self.directory.get(row, key, base) {
                Some(task) => task,
                None if row.is_total() => return Ok(()),
                None if may_grow && self.directory.has_names() && !row.text(key).is_empty() => {
                    newcomers.push((row.text(key), row.offset()));
                    values.len()
                }
                None => {
                    let silent = row.as_whole(key).filter(|&rank| may_grow && rank <= most);
                    silent.ok_or_else(|| row.error(self.directory.unknown(&row.text(key))))?
                }
            };
            values.resize_with(values.len().max(task + 1), || None);
            match values[task].replace(read(row, self.column)?) {
                Some(_) => Err(row.error(self.twice(&row.text(key)))),
                None => Ok(()),
            }
        })?;
        if let Some((name, offset)) = newcomers.iter().duplicates_by(|(name, _)| name).next() {
            return Err(self.source.error_at(*offset, self.twice(name)));
        }
        if let Some(task) = values.iter().position(Option::is_none) {
            let hint = if task == 0 && !self.directory.has_names() { "; ranks count from 0" } else { "" };
            let name = quoted(&*self.graph.name(task));
            return Err(self.source.error(format!("task {name} has no {}{hint}", self.noun)));
        }
        Ok((values.into_iter().flatten().collect(), newcomers.into_iter().map(|(name, _)| name.into()).collect()))
    }

    fn twice(&self, task: &str) -> String {
        format!("task {} already has a {}", quoted(task), self.noun)
    }

    /// Scotch starts with the number of lines, and counts vertices as its graph does: from 0 or from 1.
    fn rows_and_base(&self) -> Result<(Rows<'a>, usize)> {
        let (tasks, mut first) = (self.graph.task_count(), self.table.rows().before_first());
        if self.table.header().is_some() || !first.advance()? || first.len() > 1 {
            return Ok((self.table.rows().clone(), 0));
        }
        if first.whole(0)? != tasks {
            return Err(first.error(format!("this line promises {} tasks, but the job has {tasks}", first.text(0))));
        }
        let (rows, mut base) = (first.following(), 1);
        rows.for_each(|row| {
            base = base.min(row.as_whole(0).unwrap_or(base));
            Ok(())
        })?;
        Ok((rows, base))
    }
}

/// The columns of tasks and of values. One of an unknown name is taken only where no other could be meant.
fn named_columns(table: &Table, directory: &Directory, subject: &Subject) -> Result<(Option<usize>, usize)> {
    let (header, mut first) = (table.header().unwrap_or_default(), table.rows().before_first());
    first.advance()?;
    let named = table.column(subject.names, &[])?;
    let others = header.iter().positions(|cell| is_among(cell, subject.others));
    let taken = others.chain(named).collect_vec();
    let keys = [TASK, VAGUE].into_iter().flat_map(|names| matches(header, names, &taken)).flatten().collect_vec();
    // A table may have both ranks and names, and a job has only one of them.
    let fits = |&key: &usize| match directory.has_names() {
        true => directory.get(&first, key, 0).is_some() || first.as_number(key).is_none(),
        false => first.as_whole(key).is_some(),
    };
    let key = keys.iter().copied().find_or_first(fits);
    let index = header.iter().position(|cell| is_index(cell)).filter(|&index| !first.text(index).is_empty());
    let is_free = |column: &usize| !taken.contains(column) && !keys.contains(column) && !is_aside(&header[*column]);
    let (key, column) = match (key, named, &(0..header.len()).filter(is_free).collect_vec()[..]) {
        (Some(_), Some(column), _) | (_, Some(column), []) | (_, None, &[column]) => (key.or(index), column),
        (None, Some(column), &[key]) | (None, None, &[key, column]) => (Some(key), column),
        _ => return Err(table.header_error(expectation(subject))),
    };
    if named.is_none() && key.is_some() {
        let (file, name) = (table.rows().source().name(), quoted(&header[column]));
        tracing::warn!("{file}: column {name} is taken for the {}", subject.names[0]);
    }
    Ok((key, column))
}

fn expectation(subject: &Subject) -> String {
    format!("expected one {0} a line, or the columns task,{0}", subject.names[0])
}
