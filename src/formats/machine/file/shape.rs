//! The inside of the hosts of a `[[nodes]]` table: cores, speeds, memory and devices.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use serde::Deserialize;

use super::nodes::Nodes;
use super::{Context, OneOrMany, at_most_one};
use crate::formats::Source;
use crate::formats::keys::Quantity;
use crate::formats::machine::counts::{Counts, MAX_CPUS, counted_gpus};
use crate::formats::machine::hwloc::Topology;
use crate::formats::units::Dimension;
use crate::machine::{Device, DeviceKind, Host, HostShape, Slot};
use crate::{Error, Result};

/// One core of a host that is listed core by core.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Core {
    cpus: Vec<u32>,
    #[serde(default)]
    socket: u16,
    numa: Option<u16>,
    cache: Option<u16>,
    speed: Option<f64>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "gpus must be a count, or a list such as [{ index = 0, numa = [0], name = \"A100\" }]")]
pub(super) enum Gpus {
    Count(u32),
    List(Vec<DeviceTable>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DeviceTable {
    name: Option<String>,
    index: Option<u32>,
    numa: Option<OneOrMany<u32>>,
}

/// What has been read already, since a file may have a table for each of thousands of like hosts.
#[derive(Default)]
pub(super) struct Shapes {
    topologies: HashMap<PathBuf, Topology>,
    /// By number of slots and first speed; the newest of each.
    recent: HashMap<(usize, u64), Arc<HostShape>>,
}

impl Shapes {
    /// The shape that a table describes.
    pub fn of(&mut self, nodes: &Nodes, context: &mut Context) -> Result<Arc<HostShape>> {
        at_most_one(&cores_keys(nodes))?;
        let source = context.source;
        let speeds = source.field(&nodes.speed, |speeds| speeds.all().iter().map(|&it| speed(it)).try_collect())?;
        let speeds: Option<Vec<f64>> = speeds;
        let from_xml = source
            .field(&nodes.hwloc, |path| self.topology(path, context)?.shape(speeds.as_deref(), &mut context.notes))?;
        let shape = match (from_xml, source.field(&nodes.cores, |cores| listed(cores))?) {
            (Some(shape), _) => shape,
            (_, Some(shape)) => scaled(shape, nodes, source)?,
            _ => scaled(counts(nodes, context)?.shape()?, nodes, source)?,
        };
        Ok(self.share(equipped(shape, nodes, source)?))
    }

    /// How many cores that shape will have, without making it; 1 if the table leaves that open or is wrong.
    pub fn core_count(&mut self, nodes: &Nodes, context: &Context) -> usize {
        let count = match (&nodes.hwloc, &nodes.cores) {
            (Some(path), _) => self.topology(path.get_ref(), context).map(Topology::core_count),
            (_, Some(cores)) => Ok(cores.get_ref().len()),
            _ => counts(nodes, context).and_then(Counts::cores).map(|cores| cores as usize),
        };
        count.unwrap_or(1)
    }

    fn topology(&mut self, path: &Path, context: &Context) -> Result<&Topology> {
        if !self.topologies.contains_key(path) {
            self.topologies.insert(path.into(), Topology::read(&context.open(path)?)?);
        }
        Ok(&self.topologies[path])
    }

    /// Applies a table to hosts that have shapes already. Cores that the table describes replace theirs.
    pub fn adjust_all(&mut self, nodes: &Nodes, hosts: &mut [Host], context: &mut Context) -> Result<()> {
        let own = cores_keys(nodes).iter().any(|key| key.1).then(|| self.of(nodes, context)).transpose()?;
        for like in hosts.chunk_by_mut(|a, b| Arc::ptr_eq(&a.shape, &b.shape)) {
            let old = HostShape::clone(&like[0].shape);
            let shape = match &own {
                Some(own) => HostShape { memory: own.memory.or(old.memory), ..HostShape::clone(own) },
                None => equipped(scaled(old, nodes, context.source)?, nodes, context.source)?,
            };
            let shape = self.share(shape);
            like.iter_mut().for_each(|host| host.shape = shape.clone());
        }
        Ok(())
    }

    fn share(&mut self, shape: HostShape) -> Arc<HostShape> {
        let key = (shape.slots.len(), shape.slots.first().map_or(0, |slot| slot.speed.to_bits()));
        if self.recent.get(&key).is_none_or(|recent| **recent != shape) {
            self.recent.insert(key, Arc::new(shape));
        }
        self.recent[&key].clone()
    }
}

/// The ways to describe cores, and whether each is used.
fn cores_keys(nodes: &Nodes) -> [(&'static str, bool); 3] {
    let counts =
        [nodes.sockets, nodes.cores_per_socket, nodes.threads_per_core, nodes.numa_per_socket, nodes.caches_per_numa];
    [
        ("hwloc", nodes.hwloc.is_some()),
        ("cores", nodes.cores.is_some()),
        ("counts such as sockets and cores_per_socket", counts.iter().any(Option::is_some)),
    ]
}

fn speed(value: f64) -> Result<f64> {
    match value {
        1e-12..=1e15 => Ok(value),
        _ => Err(Error::invalid(format!("speed is {value}, but must be a number from 1e-12 to 1e15"))),
    }
}

fn counts(nodes: &Nodes, context: &Context) -> Result<Counts> {
    let missing = || Error::invalid("these nodes have no cores; give cores_per_socket, hwloc or cores");
    Ok(Counts {
        sockets: nodes.sockets.unwrap_or(1),
        cores_per_socket: nodes.cores_per_socket.ok_or_else(missing)?,
        threads_per_core: nodes
            .threads_per_core
            .or(context.options.threads_per_core.map(|asked| asked.max(1)))
            .unwrap_or(1),
        numa_per_socket: nodes.numa_per_socket.unwrap_or(1),
        caches_per_numa: nodes.caches_per_numa.unwrap_or(1),
    })
}

fn listed(cores: &[Core]) -> Result<HostShape> {
    let cpus = || cores.iter().flat_map(|core| &core.cpus);
    if cores.is_empty() || cores.iter().any(|core| core.cpus.is_empty()) || cpus().any(|&cpu| cpu >= MAX_CPUS) {
        return Err(Error::invalid(format!("cores must list each core with its CPUs, which are below {MAX_CPUS}")));
    }
    if let Some(cpu) = cpus().duplicates().next() {
        return Err(Error::invalid(format!("CPU {cpu} is listed twice")));
    }
    let slot = |(index, core): (u32, &Core)| {
        let numa = core.numa.unwrap_or(core.socket);
        Ok(Slot {
            core: index,
            cpus: core.cpus.clone(),
            speed: speed(core.speed.unwrap_or(1.0))?,
            cache: core.cache.unwrap_or(numa).into(),
            numa: numa.into(),
            socket: core.socket.into(),
        })
    };
    Ok(HostShape { slots: (0..).zip(cores).map(slot).collect::<Result<_>>()?, ..HostShape::default() })
}

/// Multiplies every core's speed by the table's.
fn scaled(mut shape: HostShape, nodes: &Nodes, source: &Source) -> Result<HostShape> {
    let factor = source.field(&nodes.speed, |speeds| match speeds.all() {
        &[one] => speed(one),
        _ => Err(Error::invalid("speed must be one number here: only hwloc tells kinds of core apart")),
    })?;
    shape.slots.iter_mut().for_each(|slot| slot.speed *= factor.unwrap_or(1.0));
    Ok(shape)
}

/// Adds the table's memory and devices, in place of any that the shape has.
fn equipped(mut shape: HostShape, nodes: &Nodes, source: &Source) -> Result<HostShape> {
    let numa_count = shape.slots.iter().map(|slot| slot.numa + 1).max().unwrap_or(1);
    let memory = source.quantity("memory", &nodes.memory, Dimension::Bytes)?.map(|bytes| bytes as u64);
    if let Some(sizes) = source.field(&nodes.numa_memory, |sizes| numa_memory(sizes, numa_count as usize))? {
        shape.memory = Some(sizes.iter().copied().fold(0, u64::saturating_add));
        shape.numa_memory = sizes;
    } else if memory > shape.memory {
        // The XML's sizes are those of a host with less memory.
        shape.numa_memory.clear();
    }
    shape.memory = memory.or(shape.memory);
    let gpus = source.field(&nodes.gpus, |gpus| match gpus {
        Gpus::Count(count) => counted_gpus(*count, &shape.slots),
        Gpus::List(tables) => devices(tables, DeviceKind::Gpu, numa_count),
    })?;
    let nics = source.field(&nodes.nics, |tables| devices(tables, DeviceKind::Nic, numa_count))?;
    for (kind, given) in [(DeviceKind::Gpu, gpus), (DeviceKind::Nic, nics)] {
        shape.devices.retain(|device| device.kind != kind || given.is_none());
        shape.devices.extend(given.into_iter().flatten());
    }
    Ok(shape)
}

fn numa_memory(sizes: &OneOrMany<Quantity>, count: usize) -> Result<Vec<u64>> {
    let bytes = |size: &Quantity| size.value("numa_memory", Dimension::Bytes).map(|bytes| bytes as u64);
    match sizes {
        OneOrMany::One(size) => Ok(vec![bytes(size)?; count]),
        OneOrMany::Many(sizes) if sizes.len() == count => sizes.iter().map(bytes).collect(),
        OneOrMany::Many(sizes) => {
            Err(Error::invalid(format!("numa_memory has {} sizes for {count} NUMA nodes", sizes.len())))
        }
    }
}

fn devices(tables: &[DeviceTable], kind: DeviceKind, numa_count: u32) -> Result<Vec<Device>> {
    let device = |(position, table): (u32, &DeviceTable)| {
        let index = table.index.unwrap_or(position);
        let name = table.name.clone().unwrap_or_else(|| format!("{kind:?}{index}").to_lowercase());
        Device { kind, name, index, numa: table.numa.as_ref().map_or(&[][..], OneOrMany::all).into() }
    };
    let devices = (0..).zip(tables).map(device).collect_vec();
    if let Some(numa) = devices.iter().flat_map(|device| &device.numa).find(|&&numa| numa >= numa_count) {
        return Err(Error::invalid(format!("a device is next to NUMA node {numa}, but the {numa_count} count from 0")));
    }
    if let Some(index) = devices.iter().map(|device| device.index).duplicates().next() {
        return Err(Error::invalid(format!("two devices have index {index}")));
    }
    Ok(devices)
}
