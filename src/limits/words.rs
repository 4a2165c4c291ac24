//! Tasks and amounts in messages.

use std::fmt::Display;

use itertools::Itertools;

use super::Site;
use crate::TaskGraph;

const MOST_LISTED: usize = 5;

/// The first few items, and how many more there are.
pub(crate) fn listed(items: impl IntoIterator<Item: Display>) -> String {
    let mut items = items.into_iter();
    let first = items.by_ref().take(MOST_LISTED).join(", ");
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

/// "task 3" or "tasks 3, 4".
pub(crate) fn tasks_named(graph: &TaskGraph, tasks: impl IntoIterator<Item = u32>) -> String {
    let names = tasks.into_iter().map(|task| graph.name(task as usize)).collect_vec();
    format!("task{} {}", plural(names.len() as f64), listed(names))
}

/// "1 GPU" or "2 GPUs".
pub(crate) fn counted(count: f64, noun: &str) -> String {
    format!("{count} {noun}{}", plural(count))
}

fn plural(count: f64) -> &'static str {
    if count == 1.0 { "" } else { "s" }
}

pub(crate) fn bytes(amount: f64) -> String {
    let units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
    let power = ((amount.max(1.0).log2() / 10.0) as usize).min(units.len() - 1);
    format!("{} {}", (amount / 1024f64.powi(power as i32) * 100.0).round() / 100.0, units[power])
}

impl Site<'_> {
    /// All that a task needs.
    pub fn needs_in_words(&self, task: u32) -> String {
        let (need, bonds) = (self.demands.need(task), &self.demands.bonds);
        let mut rules = vec![counted(need.cpus.into(), "core")];
        rules.extend((need.memory > 0).then(|| format!("{} of memory", bytes(need.memory as f64))));
        rules.extend((need.gpus > 0).then(|| counted(need.gpus.into(), "GPU")));
        rules.extend((need.reach > 0).then(|| format!("a host {}", self.demands.reach(task).reason)));
        rules.extend(need.core.map(|core| format!("pinned core {core}")));
        rules.extend(bonds.of(task).map(|(_, bond)| {
            let others = tasks_named(self.graph, bond.tasks.iter().copied().filter(|&other| other != task));
            format!("a {} {} {others}", bond.scope.noun(), if bond.together { "together with" } else { "apart from" })
        }));
        rules.extend(self.spread.then(|| "a place within the shares of --spread".into()));
        rules.join("; ")
    }
}
