//! Slurm's `topology.yaml`: trees, blocks, rings and tori.

use itertools::Itertools;
use serde::Deserialize;

use super::Fabric;
use super::tree::{self, SwitchLine};
use crate::formats::Source;
use crate::formats::hostlist::Hostlist;
use crate::formats::machine::Tally;
use crate::machine::{Link, MAX_TABLED_ROUTERS, Network, Wire};
use crate::{Error, Result};

/// The deepest nesting of brackets.
const MAX_DEPTH: i32 = 128;
const MAX_ALIASES: usize = 64;

// Slurm adds keys with each release, so those at this level that say nothing about distances are passed over.
#[derive(Deserialize)]
struct Topology {
    topology: String,
    #[serde(default)]
    cluster_default: bool,
    tree: Option<Tree>,
    block: Option<Blocks>,
    ring: Option<Rings>,
    torus3d: Option<Tori>,
    flat: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct Tree {
    switches: Vec<TreeSwitch>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TreeSwitch {
    switch: String,
    children: Option<String>,
    nodes: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Blocks {
    #[serde(default)]
    block_sizes: Vec<u32>,
    blocks: Vec<Named>,
}

#[derive(Deserialize)]
struct Rings {
    rings: Vec<Named>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    #[serde(alias = "block", alias = "ring")]
    name: String,
    nodes: Option<String>,
}

#[derive(Deserialize)]
struct Tori {
    toruses: Vec<Torus>,
}

#[derive(Deserialize)]
struct Torus {
    name: String,
    dims: Point,
    nodes: Option<String>,
    #[serde(default)]
    regions: Vec<Region>,
}

#[derive(Deserialize)]
struct Region {
    anchor: Point,
    dims: Point,
    nodes: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Point {
    x: u32,
    y: u32,
    z: u32,
}

/// The cluster's default topology, or else the first.
pub(super) fn read(source: &Source) -> Result<Fabric> {
    check_expansion(source)?;
    let topologies: Vec<Topology> = yaml_serde::from_str(source.text()?).map_err(|error| match error.location() {
        Some(location) => source.error_on(location.line(), error),
        None => source.error(error),
    })?;
    if topologies.len() > 1 && !topologies.iter().any(|topology| topology.cluster_default) {
        tracing::warn!("{}: no topology is the cluster_default, so the first is used", source.name());
    }
    let chosen = topologies.into_iter().find_or_first(|topology| topology.cluster_default);
    chosen
        .ok_or_else(|| Error::invalid("it lists no topology"))
        .and_then(Topology::fabric)
        .map_err(|error| source.error(error))
}

/// The parser takes time that grows with the square of the depth, and copies all that an alias stands for.
fn check_expansion(source: &Source) -> Result<()> {
    let step = |byte: &u8| i32::from(b"[{".contains(byte)) - i32::from(b"]}".contains(byte));
    let (mut depth, mut aliases) = (0, 0);
    for (offset, byte) in source.bytes().iter().enumerate() {
        depth = (depth + step(byte)).max(0);
        if depth > MAX_DEPTH {
            return Err(source.error_at(offset, format!("brackets are nested past the limit of {MAX_DEPTH}")));
        }
        aliases += usize::from(*byte == b'*' && source.bytes().get(offset + 1).is_some_and(u8::is_ascii_alphanumeric));
        if aliases > MAX_ALIASES {
            return Err(source.error_at(offset, format!("aliases are past the limit of {MAX_ALIASES}")));
        }
    }
    Ok(())
}

fn hostlist(list: &Option<String>) -> Result<Hostlist<'_>> {
    Hostlist::parse(list.as_deref().unwrap_or_default())
}

impl Topology {
    fn fabric(self) -> Result<Fabric> {
        let mut tally = Tally::default();
        let mut counted = |list| hostlist(list).and_then(|names| tally.add(names.count(), 0).map(|()| names));
        if let Some(Tree { switches }) = &self.tree {
            let lines = switches.iter().map(|it| {
                Ok(SwitchLine { name: &it.switch, children: counted(&it.children)?, nodes: counted(&it.nodes)? })
            });
            tree::fabric(lines.collect::<Result<_>>()?).map_err(|fault| Error::Invalid(fault.1))
        } else if let Some(Blocks { block_sizes, blocks }) = &self.block {
            let blocks = blocks.iter().map(|it| Ok((it.name.as_str(), counted(&it.nodes)?)));
            Fabric::from_blocks(blocks.collect::<Result<_>>()?, block_sizes.clone())
        } else if let Some(Rings { rings }) = self.ring {
            let ring = |Named { name, nodes }| {
                let dims = Point { x: hostlist(&nodes)?.count() as u32, y: 1, z: 1 };
                Ok(Torus { name, dims, nodes, regions: Vec::new() })
            };
            tori(rings.into_iter().map(ring).collect::<Result<_>>()?)
        } else if let Some(Tori { toruses }) = self.torus3d {
            tori(toruses)
        } else if self.flat.is_some() {
            Ok(Fabric::flat())
        } else {
            Err(Error::invalid(format!("topology {:?} has none of tree, block, ring, torus3d and flat", self.topology)))
        }
    }
}

/// Several are islands in one graph of links.
fn tori(tori: Vec<Torus>) -> Result<Fabric> {
    let (mut grids, mut places, mut tally) = (Vec::new(), Vec::new(), Tally::default());
    let are_several = tori.len() > 1;
    for Torus { name, dims: size, nodes, mut regions } in tori {
        let grid = Network::Grid { dims: vec![size.x, size.y, size.z], wraps: true, wire: Wire::default() };
        let first = tally.hosts as u32;
        tally.add(grid.attachment_count(), 0)?;
        if are_several && tally.hosts > MAX_TABLED_ROUTERS {
            return Err(Error::invalid(format!(
                "several rings or tori are past the limit of {MAX_TABLED_ROUTERS} routers"
            )));
        }
        regions.push(Region { anchor: Point::default(), dims: size, nodes });
        for Region { anchor, dims, nodes } in regions {
            let nodes = hostlist(&nodes)?;
            let ends = [(anchor.x, dims.x, size.x), (anchor.y, dims.y, size.y), (anchor.z, dims.z, size.z)];
            let fits = ends.iter().all(|&(from, length, end)| length > 0 && from.saturating_add(length) <= end);
            if !fits
                || nodes.count() > (dims.x * dims.y * dims.z) as usize
                || places.len() + nodes.count() > tally.hosts
            {
                return Err(Error::invalid(format!("the nodes or regions of {name:?} do not fit its dimensions")));
            }
            for (cell, node) in (0u32..).zip(nodes.names()) {
                let (x, y, z) =
                    (anchor.x + cell % dims.x, anchor.y + cell / dims.x % dims.y, anchor.z + cell / dims.x / dims.y);
                places.push((node, first + x + size.x * (y + size.y * z)));
            }
        }
        grids.push((name, grid));
    }
    if let [(_, grid)] = &grids[..] {
        return Ok(Fabric::new(grid.clone(), places));
    }
    let (mut routers, mut links) = (Vec::new(), Vec::new());
    for (name, grid) in grids {
        let first = routers.len() as u32;
        links.extend(grid.links().iter().map(|link| Link { ends: link.ends.map(|end| first + end), ..*link }));
        routers.extend((0..grid.attachment_count()).map(|router| format!("{name}/{router}")));
    }
    Ok(Fabric::new(Network::Links { routers, links }, places))
}
