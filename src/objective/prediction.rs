//! The predicted time of a placement, and where it goes.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::LinkKind;
use super::demand::Demand;
use super::routing::Fabric;
use super::step::{Carried, Compute, Step};

/// How long a placement takes. All but `total_seconds` is for one step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The steps in one run.
    pub steps: u64,
    /// All steps.
    pub total_seconds: f64,
    /// One step: `compute_seconds` and `communication_seconds`.
    pub step_seconds: f64,
    /// Until the last slot has computed.
    pub compute_seconds: f64,
    /// From then until the last message has arrived.
    pub communication_seconds: f64,
    /// What sets the larger of those two.
    pub bottleneck: Bottleneck,
    /// A step in the launcher's block order.
    pub block_step_seconds: Option<f64>,
    /// A step in the launcher's cyclic order.
    pub cyclic_step_seconds: Option<f64>,
    /// Every slot that has a task, ascending.
    pub slots: Vec<SlotTime>,
    /// Each direction of every wire that carries bytes, busiest first.
    pub links: Vec<LinkLoad>,
}

/// What holds a step back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bottleneck {
    /// What is short.
    pub kind: BottleneckKind,
    /// Where: such as `core 3 of n1`, or a [`LinkLoad::name`].
    pub name: String,
}

/// What is short at a [`Bottleneck`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum BottleneckKind {
    /// The speed of a core.
    Compute,
    /// The bandwidth of a wire.
    Bandwidth,
    /// The latency of a route through a wire.
    Latency,
}

/// How long a slot computes in one step.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SlotTime {
    /// The slot.
    pub slot: u32,
    /// The time for all of its tasks.
    pub seconds: f64,
}

/// What one direction of a wire carries in one step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LinkLoad {
    /// Such as `NIC n1 -> leaf1`, `uplink spine -> leaf1`, `link (0,1) -> (1,1)` or `memory of n1`.
    pub name: String,
    /// What it joins.
    pub kind: LinkKind,
    /// The tasks' own bytes.
    pub bytes: f64,
    /// How long it is busy; 0 if its bandwidth is not given.
    pub seconds: f64,
    /// That time as a share of the step.
    pub utilisation: f64,
}

impl Prediction {
    /// `None` if two tasks that communicate cannot reach each other.
    pub(crate) fn new(demand: &Demand, fabric: &Fabric, slots: &[u32]) -> Option<Self> {
        let compute = Compute::new(demand, fabric.machine, slots);
        let step = Step::new(demand, fabric, &compute);
        let times = slots.iter().zip(compute.finishes()).map(|(&slot, &seconds)| SlotTime { slot, seconds });
        step.seconds.is_finite().then(|| Self {
            steps: demand.steps,
            total_seconds: step.seconds * demand.steps as f64,
            step_seconds: step.seconds,
            compute_seconds: compute.seconds(),
            communication_seconds: step.seconds - compute.seconds(),
            bottleneck: Bottleneck::new(fabric, slots, &compute, &step),
            block_step_seconds: None,
            cyclic_step_seconds: None,
            slots: times.sorted_by_key(|time| time.slot).dedup().collect(),
            links: link_loads(fabric, &step),
        })
    }
}

impl Bottleneck {
    pub(crate) fn new(fabric: &Fabric, slots: &[u32], compute: &Compute, step: &Step) -> Self {
        let Some(channel) = step.last_channel.filter(|_| step.seconds > 2.0 * compute.seconds()) else {
            let (machine, slot) = (fabric.machine, slots[compute.last()]);
            let name = format!("core {} of {}", machine.slot(slot).core, machine.hosts()[machine.host_of(slot)].name);
            return Self { kind: BottleneckKind::Compute, name };
        };
        let Carried { busy, waiting, .. } = step.carried[channel as usize];
        let kind = if waiting > busy { BottleneckKind::Latency } else { BottleneckKind::Bandwidth };
        Self { kind, name: fabric.name(channel) }
    }
}

impl std::fmt::Display for Bottleneck {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} at {}", self.kind, self.name)
    }
}

fn link_loads(fabric: &Fabric, step: &Step) -> Vec<LinkLoad> {
    let load = |(channel, carried): (u32, &Carried)| LinkLoad {
        name: fabric.name(channel),
        kind: fabric.kind(channel),
        bytes: carried.bytes,
        seconds: carried.busy,
        utilisation: if carried.busy > 0.0 { carried.busy / step.seconds } else { 0.0 },
    };
    let loaded = (0..).zip(&step.carried).filter(|(_, carried)| carried.bytes > 0.0);
    loaded.sorted_by(|a, b| b.1.busy.total_cmp(&a.1.busy).then(b.1.bytes.total_cmp(&a.1.bytes))).map(load).collect()
}
