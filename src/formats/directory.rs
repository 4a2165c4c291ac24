//! Finds the task that a table's cell means.

use foldhash::HashMap;

use crate::TaskGraph;
use crate::formats::numbers::quoted;
use crate::formats::table::Row;

/// A graph's tasks by name, or by rank if they have no names.
pub(crate) struct Directory<'a> {
    tasks: usize,
    by_name: Option<HashMap<&'a str, usize>>,
}

impl<'a> Directory<'a> {
    pub fn new(graph: &'a TaskGraph) -> Self {
        let by_name = graph.names().map(|names| names.iter().map(String::as_str).zip(0..).collect());
        Self { tasks: graph.task_count(), by_name }
    }

    /// `None` if the job has no such task. Ranks count from `base`.
    pub fn get(&self, row: &Row, column: usize, base: usize) -> Option<usize> {
        match &self.by_name {
            Some(by_name) => {
                // Our CSV files put an apostrophe before a name that a spreadsheet would take for a formula.
                let name = row.text(column);
                by_name.get(&*name).or_else(|| by_name.get(name.strip_prefix('\'')?)).copied()
            }
            None => row.as_whole(column)?.checked_sub(base).filter(|&rank| rank < self.tasks),
        }
    }

    /// The task with this name, or with this rank if tasks have no names.
    pub fn find(&self, text: &str) -> Option<usize> {
        match &self.by_name {
            Some(by_name) => by_name.get(text).copied(),
            None => text.parse().ok().filter(|&rank| rank < self.tasks),
        }
    }

    pub fn len(&self) -> usize {
        self.tasks
    }

    pub fn has_names(&self) -> bool {
        self.by_name.is_some()
    }

    /// What to say of a task that the job does not have.
    pub fn unknown(&self, task: &str) -> String {
        let hint = if self.has_names() { "" } else { ", which are ranks from 0" };
        format!("{} is not among the job's {} tasks{hint}", quoted(task), self.tasks)
    }
}
