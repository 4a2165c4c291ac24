//! How much of a job's traffic stays within a group of a given size, read off one good placement.

use itertools::Itertools;

use crate::TaskGraph;

pub(super) struct Locality {
    /// By number of tasks.
    kept: Vec<f64>,
}

impl Locality {
    /// Lines the tasks up by their `slots`, and averages over all windows of each length.
    pub fn new(graph: &TaskGraph, slots: &[u32]) -> Self {
        let tasks = graph.task_count();
        let mut positions = vec![0u32; tasks];
        (0..tasks).sorted_by_key(|&task| slots[task]).zip(0..).for_each(|(task, position)| positions[task] = position);
        let mut by_gap = vec![0.0; tasks];
        graph.pairs().for_each(|(a, b, weight)| {
            by_gap[positions[a as usize].abs_diff(positions[b as usize]) as usize] += weight
        });
        // A window of k tasks holds k - gap of the tasks - gap pairs with that gap.
        let (mut kept, mut slope) = (vec![0.0], 0.0);
        for (gap, traffic) in by_gap.into_iter().enumerate() {
            slope += traffic / (tasks - gap) as f64;
            kept.push(kept[gap] + slope);
        }
        Self { kept }
    }

    /// The traffic among `tasks` tasks that are placed side by side.
    pub fn kept(&self, tasks: u32) -> f64 {
        self.kept[tasks as usize]
    }
}
