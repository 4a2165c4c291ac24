//! Distances between the routers of a network that is not a tree.

use std::collections::BTreeMap;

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

/// The sources of one search, as bits.
type Sources = u128;

/// Dijkstra's search from many sources at once. Those that reach a router at one distance go on together.
fn shortest_paths(size: usize, links: &[Link], hop: f64) -> Vec<f64> {
    let mut exits = vec![Vec::new(); size];
    for &Link { ends: [a, b], hops, .. } in links {
        exits[a as usize].push((b as usize, hops * hop));
        exits[b as usize].push((a as usize, hops * hop));
    }
    let (mut table, width) = (vec![f64::INFINITY; size * size], Sources::BITS as usize);
    parallel::map(table.chunks_mut(width * size).enumerate(), |(search, rows)| {
        let starts = (0..rows.len() / size).map(|bit| (search * width + bit, 1 << bit));
        // The bits of non-negative floats sort as the floats do.
        let mut arrivals: BTreeMap<u64, Vec<(usize, Sources)>> = BTreeMap::from([(0, starts.collect())]);
        let (mut reached, mut fresh): (Vec<Sources>, Vec<Sources>) = (vec![0; size], vec![0; size]);
        while let Some((bits, arrived)) = arrivals.pop_first() {
            let distance = f64::from_bits(bits);
            for &(router, sources) in &arrived {
                fresh[router] |= sources & !reached[router];
                reached[router] |= sources;
            }
            for (router, _) in arrived {
                let sources = std::mem::take(&mut fresh[router]);
                each_bit(sources).for_each(|bit| rows[bit * size + router] = distance);
                for &(next, length) in if sources == 0 { &[][..] } else { &exits[router] } {
                    let (sources, further) = (sources & !reached[next], distance + length);
                    // Where lengths all differ, sources go alone, and only this keeps the queue short.
                    if sources.is_power_of_two() {
                        let known = &mut rows[sources.trailing_zeros() as usize * size + next];
                        if further >= std::mem::replace(known, known.min(further)) {
                            continue;
                        }
                    }
                    if sources != 0 {
                        arrivals.entry(further.to_bits()).or_default().push((next, sources));
                    }
                }
            }
        }
    });
    table
}

fn each_bit(sources: Sources) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(sources), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;
    use crate::machine::Wire;
    use crate::random::Random;

    #[test]
    fn distances_are_those_of_floyd_and_warshall() {
        let (size, mut random) = (140, Random::new(1));
        for lengths in [1, 3, 1000] {
            let link = |_| Link {
                ends: [random.below(size) as u32, random.below(size) as u32],
                hops: (random.below(lengths) + lengths % 3) as f64,
                wire: Wire::default(),
            };
            let links: Vec<Link> = (0..2 * size).map(link).collect();
            let mut expected = vec![vec![f64::INFINITY; size]; size];
            (0..size).for_each(|router| expected[router][router] = 0.0);
            for link in &links {
                let [a, b] = link.ends.map(|end| end as usize);
                expected[a][b] = expected[a][b].min(link.hops);
                expected[b][a] = expected[a][b];
            }
            for (via, a, b) in iproduct!(0..size, 0..size, 0..size) {
                expected[a][b] = expected[a][b].min(expected[a][via] + expected[via][b]);
            }
            assert!(shortest_paths(size, &links, 1.0) == expected.concat());
        }
    }
}
