//! A machine as JSON, for scripts.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use crate::machine::{DeviceKind, HostShape};
use crate::spectral::{HostWeight, host_weights};
use crate::{Error, Machine, Result};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    hosts: Vec<&'a str>,
    slots: usize,
    capacity: f64,
    cost: Value,
    nodes: Vec<Node<'a>>,
    shapes: Vec<Value>,
}

#[derive(Serialize)]
struct Node<'a> {
    name: &'a str,
    first_slot: u32,
    slots: usize,
    #[serde(flatten)]
    weight: HostWeight,
    attached_to: String,
    shape: usize,
    max_tasks: Option<u32>,
    reserved_cores: &'a [u32],
    drained: bool,
    features: &'a [String],
}

/// The hosts' names, the number of slots, the costs, each host's weights, and each distinct inside of a host.
pub fn write_json(machine: &Machine) -> Result<Vec<u8>> {
    let (hosts, weights, costs) = (machine.hosts(), host_weights(machine)?, machine.costs());
    let shapes = hosts.iter().map(|host| &host.shape).unique_by(|shape| Arc::as_ptr(shape)).collect_vec();
    let numbers: HashMap<_, _> = shapes.iter().map(|shape| Arc::as_ptr(shape)).zip(0..).collect();
    let nodes = hosts.iter().zip(&weights).enumerate().map(|(index, (host, &weight))| Node {
        name: &host.name,
        first_slot: machine.slots_of(index).start,
        slots: host.shape.slots.len(),
        weight,
        attached_to: machine.network().attachment_name(host.attachment),
        shape: numbers[&Arc::as_ptr(&host.shape)],
        max_tasks: host.max_tasks,
        reserved_cores: &host.reserved_cores,
        drained: host.drained,
        features: &host.features,
    });
    let document = Document {
        version: 1,
        hosts: hosts.iter().map(|host| host.name.as_str()).collect(),
        slots: machine.slot_count(),
        capacity: weights.iter().map(|weight| weight.capacity).sum(),
        cost: json!({
            "core": costs.core, "cache": costs.cache, "numa": costs.numa, "socket": costs.socket, "node": costs.node,
            "switch": costs.switch, "router": costs.router, "hop": costs.hop,
        }),
        nodes: nodes.collect(),
        shapes: shapes.into_iter().map(|it| shape(it)).collect(),
    };
    Ok([serde_json::to_vec(&document).map_err(Error::invalid)?, b"\n".into()].concat())
}

fn shape(shape: &HostShape) -> Value {
    let slots = shape.slots.iter().map(|slot| {
        json!({
            "core": slot.core, "cpus": slot.cpus, "speed": slot.speed,
            "cache": slot.cache, "numa": slot.numa, "socket": slot.socket,
        })
    });
    let devices = |kind| {
        let devices = shape.devices.iter().filter(|device| device.kind == kind);
        devices.map(|device| json!({ "index": device.index, "name": device.name, "numa": device.numa })).collect_vec()
    };
    json!({
        "slots": slots.collect_vec(), "assumed_cpus": shape.assumed_cpus,
        "memory": shape.memory, "numa_memory": shape.numa_memory,
        "gpus": devices(DeviceKind::Gpu), "nics": devices(DeviceKind::Nic),
    })
}
