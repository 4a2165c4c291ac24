//! Distances between the routers of a network that is not a tree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Link, Network};
use crate::{Error, Result, parallel};

/// The most routers in a link graph or distance matrix, whose distances are kept in a table.
pub const MAX_TABLED_ROUTERS: usize = 8192;

#[derive(Debug, Clone)]
pub(crate) enum RouterDistances {
    /// A tree has no routers.
    None,
    Grid {
        rings: Vec<u32>,
        coordinates: Vec<u32>,
        hop: f64,
    },
    Table {
        size: usize,
        distances: Vec<f64>,
    },
}

impl RouterDistances {
    pub(super) fn new(network: &Network, hop: f64) -> Result<Self> {
        let size = network.attachment_count();
        if matches!(network, Network::Links { .. } | Network::Matrix { .. }) && size > MAX_TABLED_ROUTERS {
            return Err(Error::invalid(format!("{size} routers are past the limit of {MAX_TABLED_ROUTERS}")));
        }
        Ok(match network {
            Network::Switches(_) => Self::None,
            Network::Grid { dims, wraps, .. } => {
                let dims: Vec<u32> = dims.iter().copied().filter(|&dim| dim > 1).collect();
                let mut coordinates = Vec::with_capacity(size * dims.len());
                for mut rest in 0..size as u32 {
                    for dim in &dims {
                        coordinates.push(rest % dim);
                        rest /= dim;
                    }
                }
                // A mesh is a torus on which the way round is never shorter.
                let rings = dims.iter().map(|&dim| if *wraps { dim } else { u32::MAX }).collect();
                Self::Grid { rings, coordinates, hop }
            }
            Network::Links { links, .. } => Self::of_links(size, links, hop),
            Network::Matrix { distances, .. } => Self::Table { size, distances: distances.clone() },
        })
    }

    pub(crate) fn of_links(size: usize, links: &[Link], hop: f64) -> Self {
        Self::Table { size, distances: shortest_paths(size, links, hop) }
    }

    /// A router's place along each axis that is longer than 1; empty unless the network is a mesh or torus.
    pub(super) fn coordinates(&self, router: u32) -> &[u32] {
        match self {
            Self::Grid { rings, coordinates, .. } => &coordinates[router as usize * rings.len()..][..rings.len()],
            _ => &[],
        }
    }

    /// Infinite if no path joins them.
    #[inline]
    pub(crate) fn between(&self, a: u32, b: u32) -> f64 {
        match self {
            Self::None => f64::INFINITY,
            Self::Grid { rings, coordinates, hop } => {
                let at = |router: u32| &coordinates[router as usize * rings.len()..][..rings.len()];
                let along = |((a, b), ring): ((&u32, &u32), &u32)| a.abs_diff(*b).min(ring - a.abs_diff(*b));
                f64::from(at(a).iter().zip(at(b)).zip(rings).map(along).sum::<u32>()) * hop
            }
            Self::Table { size, distances } => distances[a as usize * size + b as usize],
        }
    }
}

fn shortest_paths(size: usize, links: &[Link], hop: f64) -> Vec<f64> {
    let mut exits = vec![Vec::new(); size];
    for &Link { ends: [a, b], hops, .. } in links {
        exits[a as usize].push((b as usize, hops * hop));
        exits[b as usize].push((a as usize, hops * hop));
    }
    let mut table = vec![f64::INFINITY; size * size];
    parallel::map(table.chunks_mut(size).enumerate(), |(source, row)| {
        row[source] = 0.0;
        // The bits of non-negative floats sort as the floats do.
        let mut queue = BinaryHeap::from([Reverse((0u64, source))]);
        while let Some(Reverse((bits, router))) = queue.pop() {
            if bits == row[router].to_bits() {
                for &(next, length) in &exits[router] {
                    if row[router] + length < row[next] {
                        row[next] = row[router] + length;
                        queue.push(Reverse((row[next].to_bits(), next)));
                    }
                }
            }
        }
    });
    table
}
