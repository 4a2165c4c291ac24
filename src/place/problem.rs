//! One job on one machine, with the limits worked out.

use crate::limits::{LoadLimit, usable_slots};
use crate::{Machine, Options, Result, TaskGraph, objective};

pub(crate) struct Problem<'a> {
    pub graph: &'a TaskGraph,
    pub machine: &'a Machine,
    pub options: &'a Options,
    /// The slots that tasks may take, ascending.
    pub usable: Vec<u32>,
    pub limit: LoadLimit,
}

impl<'a> Problem<'a> {
    pub fn new(graph: &'a TaskGraph, machine: &'a Machine, options: &'a Options) -> Result<Self> {
        let usable = usable_slots(machine, graph.task_count(), options.spread)?;
        let limit = LoadLimit::new(graph.loads(), machine, &usable, options.imbalance)?;
        Ok(Self { graph, machine, options, usable, limit })
    }

    pub fn cost(&self, slots: &[u32]) -> f64 {
        objective::cost(self.graph, self.machine, slots)
    }

    /// Whether a placement on the usable slots keeps the balance rule.
    pub fn admits(&self, slots: &[u32]) -> bool {
        self.limit.breach(&self.limit.measure(self.graph.loads(), self.machine, slots)).is_none()
    }
}
