//! lstopo's XML, versions 1 to 3: the cores that may be used, and the caches, NUMA nodes and sockets that they share.

mod bitmap;
mod devices;
mod kinds;

use std::hash::Hash;

use foldhash::HashMap;
use itertools::Itertools;
use roxmltree::{Document, Node, ParsingOptions};

use super::Description;
use super::counts::MAX_CPUS;
use crate::formats::Source;
use crate::machine::{Host, HostShape, Network, Slot};
use crate::{Error, Result};
use bitmap::Bitmap;
use kinds::Kinds;

/// The deepest nesting of elements.
const MAX_DEPTH: usize = 128;
/// The most NUMA nodes that a host may have.
const MAX_NUMA_NODES: usize = 4096;

/// One host, before its cores have speeds.
pub(crate) struct Topology {
    name: String,
    host_name: Option<String>,
    shape: HostShape,
    kinds: Kinds,
    is_restricted: bool,
}

pub(super) fn read(source: &Source) -> Result<Description> {
    let (topology, mut notes) = (Topology::read(source)?, Vec::new());
    let host = Host::new(topology.host_name.as_deref().unwrap_or("localhost"), topology.shape(None, &mut notes)?);
    Ok(Description::new(vec![host], Network::one_switch(), notes))
}

impl Topology {
    pub fn read(source: &Source) -> Result<Self> {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        // A blank line before the declaration is not XML, but comes with any copy and paste.
        let text = source.text()?;
        if let Some(offset) = memchr::memmem::find(text.as_bytes(), b"<!ENTITY") {
            return Err(source.error_at(offset, "lstopo declares no entities, and they could expand without limit"));
        }
        let xml = Xml { source, skipped: text.len() - text.trim_start().len() };
        let document = Document::parse_with_options(text.trim_start(), options).map_err(|error| source.error(error))?;
        let machine = xml.machine(&document)?;
        let present = xml.bitmap(machine, "cpuset")?;
        let allowed = xml.bitmap(machine, "allowed_cpuset")?;
        let numa_nodes = xml.numa_nodes(machine)?;
        let (slots, homes) = xml.cores(machine, allowed.as_ref(), &numa_nodes)?;
        if slots.is_empty() {
            return Err(source.error("it describes no CPU that may be used"));
        }
        let usable = || numa_nodes.iter().filter(|node| node.is_allowed);
        // High-bandwidth memory is a second NUMA node on the same CPUs.
        let beside = |home: &NumaNode| total(usable().filter(|node| node.cpus == home.cpus).map(|node| node.bytes));
        let numa_memory: Option<Vec<u64>> = homes.iter().map(|&home| beside(&numa_nodes[home?])).collect();
        let shape = HostShape {
            memory: total(usable().map(|node| node.bytes)).or(xml.number(machine, "local_memory")?),
            numa_memory: numa_memory.unwrap_or_default(),
            devices: devices::read(&xml, machine, &slots)?,
            slots,
            assumed_cpus: false,
        };
        let complete = xml.bitmap(machine, "complete_cpuset")?;
        let host_name = info(machine, "HostName").or(info(document.root_element(), "HostName"));
        Ok(Self {
            name: source.name().into(),
            host_name: host_name.map(str::trim).filter(|name| !name.is_empty()).map(Into::into),
            kinds: Kinds::read(&xml, document.root_element(), &shape.slots)?,
            is_restricted: complete
                .is_some_and(|complete| [present, allowed].iter().flatten().any(|set| *set != complete)),
            shape,
        })
    }

    pub fn core_count(&self) -> usize {
        self.shape.slots.len()
    }

    /// With the speeds that are given for each kind of core, or else with estimates.
    pub fn shape(&self, speeds: Option<&[f64]>, notes: &mut Vec<String>) -> Result<HostShape> {
        let mut shape = self.shape.clone();
        if let Some(estimate) = self.kinds.set_speeds(&mut shape.slots, speeds)? {
            notes.push(format!(
                "{}: the speeds of its kinds of core are estimated as {estimate}; list them as speed = [...], or measure \
                 them with `rhomap probe --speed`",
                self.name
            ));
        }
        if self.is_restricted {
            notes.push(format!(
                "{}: some CPUs are offline or not allowed, so its core numbers hold only under the same restriction",
                self.name
            ));
        }
        Ok(shape)
    }
}

struct NumaNode {
    cpus: Bitmap,
    cpu_count: u32,
    bytes: u64,
    is_allowed: bool,
}

/// `None` for nothing, since XML without sizes says nothing about memory.
fn total(sizes: impl Iterator<Item = u64>) -> Option<u64> {
    Some(sizes.fold(0, u64::saturating_add)).filter(|&bytes| bytes > 0)
}

/// Reads attributes, with errors that point at their element.
struct Xml<'a> {
    source: &'a Source,
    skipped: usize,
}

impl Xml<'_> {
    fn error(&self, node: Node, message: impl std::fmt::Display) -> Error {
        self.source.error_at(self.skipped + node.range().start, message)
    }

    fn attribute<T>(&self, node: Node, name: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let fail = || self.error(node, format!("its {name} cannot be read"));
        node.attribute(name).map(|text| parse(text.trim()).ok_or_else(fail)).transpose()
    }

    fn bitmap(&self, node: Node, name: &str) -> Result<Option<Bitmap>> {
        self.attribute(node, name, Bitmap::parse)
    }

    fn number<T: std::str::FromStr>(&self, node: Node, name: &str) -> Result<Option<T>> {
        self.attribute(node, name, |text| text.parse().ok())
    }

    fn machine<'a>(&self, document: &'a Document) -> Result<Node<'a, 'a>> {
        let root = document.root_element();
        if let Some(deep) = root.descendants().find(|node| node.ancestors().nth(MAX_DEPTH).is_some()) {
            return Err(self.error(deep, format!("elements are nested past the limit of {MAX_DEPTH}")));
        }
        if self.number::<f64>(root, "version")?.is_some_and(|version| version >= 4.0) {
            return Err(self.error(root, "only versions 1 to 3 of lstopo's XML can be read"));
        }
        match objects(root, &["Machine"]).exactly_one() {
            Ok(machine) if root.has_tag_name("topology") => Ok(machine),
            _ => Err(self.error(root, "this is not lstopo's XML of one machine")),
        }
    }

    fn numa_nodes(&self, machine: Node) -> Result<Vec<NumaNode>> {
        if let Some(extra) = objects(machine, &["NUMANode"]).nth(MAX_NUMA_NODES) {
            return Err(self.error(extra, format!("NUMA nodes are past the limit of {MAX_NUMA_NODES}")));
        }
        let allowed = self.bitmap(machine, "allowed_nodeset")?;
        let read = |node| {
            let cpus = self.bitmap(node, "cpuset")?.unwrap_or_default();
            let is_allowed =
                allowed.as_ref().zip(self.number(node, "os_index")?).is_none_or(|(set, index)| set.has(index));
            Ok(NumaNode {
                cpu_count: cpus.count(),
                cpus,
                bytes: self.number(node, "local_memory")?.unwrap_or(0),
                is_allowed,
            })
        };
        objects(machine, &["NUMANode"])
            .filter(|node| node.attribute("subtype") != Some("GPUMemory"))
            .map(read)
            .collect()
    }

    /// The cores with an allowed CPU, in document order as launchers count them, and the node behind each NUMA number.
    fn cores(
        &self,
        machine: Node,
        allowed: Option<&Bitmap>,
        numa_nodes: &[NumaNode],
    ) -> Result<(Vec<Slot>, Vec<Option<usize>>)> {
        let (mut slots, mut seen) = (Vec::<Slot>::new(), vec![false; MAX_CPUS as usize]);
        let (mut cores, mut caches, mut homes, mut sockets) = Default::default();
        for unit in objects(machine, &["PU"]) {
            let cpu = self.number(unit, "os_index")?.filter(|&cpu: &u32| cpu < MAX_CPUS);
            let Some(cpu) = cpu.filter(|&cpu| !std::mem::replace(&mut seen[cpu as usize], true)) else {
                return Err(self.error(unit, format!("each PU needs an os_index of its own, below {MAX_CPUS}")));
            };
            if allowed.is_some_and(|allowed| !allowed.has(cpu)) {
                continue;
            }
            let above = |types: &[&str]| unit.ancestors().find(|&node| is_object(node, types)).map(|node| node.id());
            let core = number(&mut cores, above(&["Core"]).unwrap_or(unit.id()));
            if let Some(slot) = slots.get_mut(core as usize) {
                slot.cpus.push(cpu);
                continue;
            }
            let home = (0..numa_nodes.len())
                .filter(|&it| numa_nodes[it].cpus.has(cpu))
                .min_by_key(|&it| numa_nodes[it].cpu_count);
            let cache = unit.ancestors().filter(|&node| is_shared_cache(node)).last().map(|node| node.id());
            slots.push(Slot {
                core,
                cpus: vec![cpu],
                speed: 1.0,
                cache: number(&mut caches, cache.ok_or(home)),
                numa: number(&mut homes, home),
                socket: number(&mut sockets, above(&["Package", "Socket"])),
            });
        }
        Ok((slots, homes.into_iter().sorted_by_key(|home| home.1).map(|home| home.0).collect()))
    }
}

/// Numbers keys in the order in which they first come.
fn number<K: Hash + Eq>(numbers: &mut HashMap<K, u32>, key: K) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(key).or_insert(next)
}

/// An L2 or L3 cache. Version 1 gives the level apart from the type.
fn is_shared_cache(node: Node) -> bool {
    is_object(node, &["L2Cache", "L3Cache"])
        || (is_object(node, &["Cache"]) && matches!(node.attribute("depth"), Some("2" | "3")))
}

fn is_object(node: Node, types: &[&str]) -> bool {
    node.has_tag_name("object")
        && node.attribute("type").is_some_and(|it| types.iter().any(|name| name.eq_ignore_ascii_case(it)))
}

fn objects<'a>(under: Node<'a, 'a>, types: &'a [&str]) -> impl Iterator<Item = Node<'a, 'a>> {
    under.descendants().filter(|&node| is_object(node, types))
}

fn info<'a>(node: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    node.children()
        .find(|child| child.has_tag_name("info") && child.attribute("name") == Some(name))?
        .attribute("value")
}
