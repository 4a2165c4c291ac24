//! One job on one machine, with the limits worked out.

use std::sync::OnceLock;

use super::candidate::Candidate;
use super::{block_order, cyclic_order};
use crate::limits::{LoadLimit, usable_slots};
use crate::machine::Network;
use crate::{Machine, Options, Result, TaskGraph, objective};

pub(crate) struct Problem<'a> {
    pub graph: &'a TaskGraph,
    pub machine: &'a Machine,
    pub options: &'a Options,
    /// The slots that tasks may take, ascending.
    pub usable: Vec<u32>,
    pub limit: LoadLimit,
    /// Filled on demand, since the solver and the report both ask.
    pub orders: OnceLock<[LauncherOrder; 2]>,
}

/// A placement that a launcher makes by itself.
#[derive(Clone)]
pub(crate) struct LauncherOrder {
    pub slots: Vec<u32>,
    pub cost: f64,
    pub valid: bool,
}

impl<'a> Problem<'a> {
    pub fn new(graph: &'a TaskGraph, machine: &'a Machine, options: &'a Options) -> Result<Self> {
        let usable = usable_slots(machine, graph.task_count(), options.spread)?;
        let limit = LoadLimit::new(graph.loads(), machine, &usable, options.imbalance)?;
        Ok(Self::on(graph, machine, options, usable, limit))
    }

    pub fn on(
        graph: &'a TaskGraph,
        machine: &'a Machine,
        options: &'a Options,
        usable: Vec<u32>,
        limit: LoadLimit,
    ) -> Self {
        Self { graph, machine, options, usable, limit, orders: OnceLock::new() }
    }

    /// The same problem without the hosts of a tree that `slots` leaves idle, so that a search does not drift onto them.
    pub fn on_hosts_of(&self, slots: &[u32]) -> Self {
        let mut is_open = vec![!matches!(self.machine.network(), Network::Switches(_)); self.machine.hosts().len()];
        slots.iter().for_each(|&slot| is_open[self.machine.host_of(slot)] = true);
        let usable = self.usable.iter().copied().filter(|&slot| is_open[self.machine.host_of(slot)]).collect();
        Self { usable, limit: self.limit.clone(), orders: OnceLock::new(), ..*self }
    }

    /// The block order, then the cyclic one.
    pub fn launcher_orders(&self) -> &[LauncherOrder; 2] {
        let assess = |slots: Vec<u32>| LauncherOrder { cost: self.cost(&slots), valid: self.admits(&slots), slots };
        self.orders.get_or_init(|| {
            let (block, cyclic) = (assess(block_order(self)), cyclic_order(self));
            // They are one order on hosts of one core.
            let cyclic = if cyclic == block.slots { block.clone() } else { assess(cyclic) };
            [block, cyclic]
        })
    }

    pub(super) fn valid_launcher_orders(&self) -> impl Iterator<Item = Candidate> {
        let valid = self.launcher_orders().iter().filter(|order| order.valid);
        valid.map(|order| Candidate { slots: order.slots.clone(), cost: order.cost })
    }

    /// The most load on a slot.
    #[inline]
    pub fn room(&self, slot: u32) -> f64 {
        self.limit.room(self.machine.slot(slot).speed)
    }

    pub fn cost(&self, slots: &[u32]) -> f64 {
        objective::cost(self.graph, self.machine, slots)
    }

    /// The usable slots, those with numbers near to `slot` first.
    pub fn outwards_from(&self, slot: u32) -> impl Iterator<Item = u32> + '_ {
        let (before, after) = self.usable.split_at(self.usable.partition_point(|&other| other < slot));
        itertools::interleave(after, before.iter().rev()).copied()
    }

    /// Whether a placement on the usable slots keeps the balance rule.
    pub fn admits(&self, slots: &[u32]) -> bool {
        self.limit.breach(&self.limit.measure(self.graph.loads(), self.machine, slots)).is_none()
    }
}
