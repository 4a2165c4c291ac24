//! What METIS and Scotch files share: rows of neighbours that must list every edge from both ends.

use crate::formats::Source;
use crate::{Result, TaskGraph};

/// What has been seen of some rows. Those of different threads add up.
#[derive(Default, Clone, Copy)]
pub(super) struct Audit {
    /// Each edge's hash is added from its lower end and taken away from its higher one.
    balance: u64,
    /// Whether a row lists its own task, or a neighbour twice.
    irregular: bool,
}

impl Audit {
    /// Takes in a row, and sorts it if need be.
    #[inline(always)]
    pub fn row(&mut self, task: u32, neighbours: &mut [u32], weights: &mut [f64]) {
        let (mut previous, mut ascends) = (-1, true);
        for (&other, weight) in neighbours.iter().zip(&*weights) {
            ascends &= i64::from(other) > std::mem::replace(&mut previous, other.into());
            self.irregular |= other == task;
            let hash = edge_hash(task.min(other), task.max(other), *weight);
            self.balance = self.balance.wrapping_add(if task < other { hash } else { hash.wrapping_neg() });
        }
        if !ascends {
            sort_row(neighbours, weights);
            self.irregular |= neighbours.windows(2).any(|pair| pair[0] == pair[1]);
        }
    }

    pub fn add(self, other: Self) -> Self {
        Self { balance: self.balance.wrapping_add(other.balance), irregular: self.irregular || other.irregular }
    }
}

#[inline(always)]
fn edge_hash(low: u32, high: u32, weight: f64) -> u64 {
    let fold = |value: u64, factor: u64| {
        let product = u128::from(value) * u128::from(factor);
        (product >> 64) as u64 ^ product as u64
    };
    let pair = fold(u64::from(low) << 32 | u64::from(high), 0x9e37_79b9_7f4a_7c15);
    fold(pair ^ weight.to_bits(), 0xd1b5_4a32_d192_ed03)
}

fn sort_row(neighbours: &mut [u32], weights: &mut [f64]) {
    const SHORT: usize = 24;
    if neighbours.len() > SHORT {
        let mut entries: Vec<_> = neighbours.iter().copied().zip(weights.iter().copied()).collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        entries.into_iter().enumerate().for_each(|(index, entry)| (neighbours[index], weights[index]) = entry);
        return;
    }
    for next in 1..neighbours.len() {
        let (mut index, entry) = (next, (neighbours[next], weights[next]));
        while index > 0 && neighbours[index - 1] > entry.0 {
            (neighbours[index], weights[index]) = (neighbours[index - 1], weights[index - 1]);
            index -= 1;
        }
        (neighbours[index], weights[index]) = entry;
    }
}

/// Rows that have all been through an [`Audit`].
pub(super) struct Adjacency {
    pub starts: Vec<u32>,
    pub neighbours: Vec<u32>,
    pub weights: Vec<f64>,
    pub audit: Audit,
}

impl Adjacency {
    /// The graph. Only an error needs each task's `number` in the file and the `offset` of its row.
    pub fn into_graph(
        self,
        source: &Source,
        number: impl Fn(u32) -> usize,
        offset: impl Fn(u32) -> usize,
    ) -> Result<TaskGraph> {
        if self.audit.balance == 0 && !self.audit.irregular {
            return Ok(TaskGraph::from_checked_rows(self.starts, self.neighbours, self.weights));
        }
        let row = |task: u32| self.starts[task as usize] as usize..self.starts[task as usize + 1] as usize;
        let total = |from: u32, to: u32| {
            let (neighbours, weights) = (&self.neighbours[row(from)], &self.weights[row(from)]);
            let repeats =
                neighbours.partition_point(|&other| other < to)..neighbours.partition_point(|&other| other <= to);
            (!repeats.is_empty()).then(|| weights[repeats].iter().sum::<f64>())
        };
        let mut pairs = Vec::new();
        for task in 0..self.starts.len() as u32 - 1 {
            for other in self.neighbours[row(task)].chunk_by(u32::eq).map(|repeats| repeats[0]) {
                let (here, a, b) = (total(task, other).unwrap_or(0.0), number(task), number(other));
                let fault = match total(other, task) {
                    None => format!("vertex {a} lists {b}, but the edge from {b} back to {a} is missing"),
                    Some(there) if there != here => {
                        format!("the edge from vertex {a} to {b} weighs {here}, but the one back weighs {there}")
                    }
                    Some(_) => {
                        pairs.extend((task < other).then_some((task, other, here)));
                        continue;
                    }
                };
                return Err(source.error_at(offset(task), fault));
            }
        }
        TaskGraph::from_pairs(self.starts.len() - 1, pairs)
    }
}
