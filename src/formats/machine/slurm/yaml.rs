//! Slurm's `topology.yaml`: trees, blocks, rings and tori.

use itertools::Itertools;
use serde::Deserialize;

use super::Fabric;
use super::tree::{self, SwitchLine};
use crate::formats::machine::Tally;
use crate::formats::{Source, hostlist};
use crate::machine::{Link, Network, Wire};
use crate::{Error, Result};

/// The deepest nesting of brackets.
const MAX_DEPTH: i32 = 128;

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
    // The parser takes time that grows with the square of the depth.
    let step = |byte: &u8| i32::from(b"[{".contains(byte)) - i32::from(b"]}".contains(byte));
    let mut depth = 0;
    for (offset, byte) in source.bytes().iter().enumerate() {
        depth = (depth + step(byte)).max(0);
        if depth > MAX_DEPTH {
            return Err(source.error_at(offset, format!("brackets are nested past the limit of {MAX_DEPTH}")));
        }
    }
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

impl Topology {
    fn fabric(self) -> Result<Fabric> {
        let mut tally = Tally::default();
        let mut names = |list: Option<String>| {
            let names = hostlist::expand(&list.unwrap_or_default())?;
            tally.add(names.len(), 0).map(|()| names)
        };
        if let Some(Tree { switches }) = self.tree {
            let line = |it: TreeSwitch| {
                Ok(SwitchLine { name: it.switch, children: names(it.children)?, nodes: names(it.nodes)? })
            };
            tree::fabric(switches.into_iter().map(line).collect::<Result<_>>()?)
                .map_err(|fault| Error::Invalid(fault.1))
        } else if let Some(Blocks { block_sizes, blocks }) = self.block {
            Fabric::from_blocks(
                blocks.into_iter().map(|it| Ok((it.name, names(it.nodes)?))).collect::<Result<_>>()?,
                block_sizes,
            )
        } else if let Some(Rings { rings }) = self.ring {
            let ring = |Named { name, nodes }| {
                let dims = Point { x: names(nodes.clone())?.len() as u32, y: 1, z: 1 };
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
    for Torus { name, dims: size, nodes, mut regions } in tori {
        let grid = Network::Grid { dims: vec![size.x, size.y, size.z], wraps: true, wire: Wire::default() };
        let first = tally.hosts as u32;
        tally.add(grid.attachment_count(), 0)?;
        regions.push(Region { anchor: Point::default(), dims: size, nodes });
        for Region { anchor, dims, nodes } in regions {
            let nodes = hostlist::expand(&nodes.unwrap_or_default())?;
            let ends = [(anchor.x, dims.x, size.x), (anchor.y, dims.y, size.y), (anchor.z, dims.z, size.z)];
            let fits = ends.iter().all(|&(from, length, end)| length > 0 && from.saturating_add(length) <= end);
            if !fits || nodes.len() > (dims.x * dims.y * dims.z) as usize || places.len() + nodes.len() > tally.hosts {
                return Err(Error::invalid(format!("the nodes or regions of {name:?} do not fit its dimensions")));
            }
            for (cell, node) in (0u32..).zip(nodes) {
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
