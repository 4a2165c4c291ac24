//! The networks of routers in a machine file, and the router of each host.

use std::path::PathBuf;

use foldhash::{HashMap, HashMapExt};
use serde::Deserialize;
use toml::Spanned;

use super::nodes::{Group, Router};
use super::{Context, check_case, wire};
use crate::formats::Source;
use crate::formats::keys::{Key, Quantity, amount};
use crate::formats::matrix::Matrix;
use crate::machine::{Dragonfly, Host, Link, MAX_HOSTS, Network, Wire};
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DragonflyTable {
    groups: u32,
    routers_per_group: u32,
    global_links: Option<u32>,
    global_hops: Option<f64>,
    global_bandwidth: Key<Quantity>,
    global_latency: Key<Quantity>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkTable {
    ends: Vec<String>,
    hops: Option<f64>,
    bandwidth: Key<Quantity>,
    latency: Key<Quantity>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "distances must be a file's name, or a list of rows of numbers")]
pub(super) enum Distances {
    File(PathBuf),
    Rows(Vec<Vec<f64>>),
}

/// A network of routers, and how hosts find theirs.
pub(super) struct Routed {
    pub network: Network,
    /// Empty if the routers have none.
    names: Vec<String>,
    /// Where the user named the routers, their order is an accident.
    has_order: bool,
}

impl Routed {
    fn new(network: Network, has_order: bool) -> Self {
        let names = if let Network::Links { routers, .. } = &network { routers.clone() } else { Vec::new() };
        Self { network, names, has_order }
    }
}

pub(super) fn grid(dims: &[u32], wraps: bool) -> Result<Routed> {
    let network = Network::Grid { dims: dims.into(), wraps, wire: Wire::default() };
    if !(1..=64).contains(&dims.len()) || !(1..=MAX_HOSTS).contains(&network.attachment_count()) {
        return Err(Error::invalid(format!("a torus or mesh must have 1 to 64 axes, and 1 to {MAX_HOSTS} routers")));
    }
    Ok(Routed::new(network, true))
}

impl DragonflyTable {
    pub fn network(&self, local: Wire, source: &Source) -> Result<Routed> {
        let network = Network::dragonfly(&Dragonfly {
            groups: self.groups,
            routers_per_group: self.routers_per_group,
            global_links: self.global_links.unwrap_or(1),
            global_hops: amount("global_hops", self.global_hops.unwrap_or(1.0))?,
            local,
            global: wire(
                source,
                ("global_bandwidth", &self.global_bandwidth),
                ("global_latency", &self.global_latency),
                local,
            )?,
        })?;
        Ok(Routed::new(network, true))
    }
}

/// Routers count in the order in which the links first name them.
pub(super) fn linked(tables: &[Spanned<LinkTable>], usual: Wire, source: &Source) -> Result<Routed> {
    let (mut routers, mut known, mut links) = (Vec::new(), HashMap::new(), Vec::new());
    for table in tables {
        links.push(source.within(table, |link| {
            let ends = match &link.ends[..] {
                [a, b] if a != b => [a, b],
                _ => return Err(Error::invalid("a link's ends must be the names of two routers")),
            };
            let ends = ends.map(|name| {
                *known.entry(name).or_insert_with(|| {
                    routers.push(name.clone());
                    routers.len() as u32 - 1
                })
            });
            let wire = wire(source, ("bandwidth", &link.bandwidth), ("latency", &link.latency), usual)?;
            Ok(Link { ends, hops: amount("hops", link.hops.unwrap_or(1.0))?, wire })
        })?);
    }
    check_case("routers", routers.iter().map(String::as_str))?;
    Ok(Routed::new(Network::Links { routers, links }, false))
}

impl Distances {
    pub fn network(&self, context: &Context) -> Result<Routed> {
        let (size, distances, names) = match self {
            Self::File(path) => {
                let matrix = Matrix::read(&context.open(path)?)?;
                (matrix.size, matrix.values, matrix.names.unwrap_or_default())
            }
            Self::Rows(rows) if rows.iter().all(|row| row.len() == rows.len()) => {
                (rows.len(), rows.concat(), Vec::new())
            }
            Self::Rows(rows) => {
                return Err(Error::invalid(format!("each of the {0} rows must have {0} distances", rows.len())));
            }
        };
        let network = Network::Matrix { size, distances };
        network.check()?;
        Ok(Routed { network, has_order: names.is_empty(), names })
    }
}

/// Hangs each host on the router that its table names, or that has its name, or else on the next one in order.
pub(super) fn attach(
    routed: &Routed,
    per_router: Option<usize>,
    groups: &[Group],
    hosts: &mut [Host],
    source: &Source,
) -> Result<()> {
    let Routed { network, names, has_order } = routed;
    let by_name: HashMap<&str, u32> = names.iter().map(String::as_str).zip(0..).collect();
    let routers = network.attachment_count();
    // After a table that names its router, the order goes on at the next router.
    let (per_router, mut position) = (per_router.unwrap_or(1), 0);
    for (table, members) in groups {
        let hosts = &mut hosts[members.clone()];
        if let Some(router) = source.field(&table.get_ref().router, |router| router.index(network, &by_name))? {
            hosts.iter_mut().for_each(|host| host.attachment = router);
            position = (router as usize + 1) * per_router;
            continue;
        }
        for host in hosts {
            let fail = |why: String| source.error_at(table.span().start, format!("host {:?} {why}", host.name));
            host.attachment = match by_name.get(host.name.as_str()) {
                Some(&router) => router,
                None if !has_order => return Err(fail("is not named in the network, and has no router".into())),
                None if position / per_router < routers => (position / per_router) as u32,
                None => {
                    return Err(fail(format!("finds all {routers} routers full at hosts_per_router = {per_router}")));
                }
            };
            position += 1;
        }
    }
    // Rows left over suggest a matrix of other hosts, or of cores.
    let filled = position.div_ceil(per_router);
    let is_by_order = groups.iter().all(|group| group.0.get_ref().router.is_none()) && *has_order;
    if matches!(network, Network::Matrix { .. }) && is_by_order && filled < routers {
        return Err(Error::invalid(format!("the distance matrix has {routers} rows, but hosts for only {filled}")));
    }
    Ok(())
}

impl Router {
    fn index(&self, network: &Network, by_name: &HashMap<&str, u32>) -> Result<u32> {
        let count = network.attachment_count();
        match (self, network) {
            (Self::Name(name), _) => by_name
                .get(name.as_str())
                .copied()
                .ok_or_else(|| Error::invalid(format!("no router is called {name:?}"))),
            (&Self::Number(number), _) if (number as usize) < count => Ok(number),
            (Self::Number(number), _) => {
                Err(Error::invalid(format!("there is no router {number}: the {count} count from 0")))
            }
            (Self::Coordinates(at), Network::Grid { dims, .. })
                if at.len() == dims.len() && at.iter().zip(dims).all(|(at, dim)| at < dim) =>
            {
                Ok(at.iter().zip(dims).rev().fold(0, |index, (at, dim)| index * dim + at))
            }
            (Self::Coordinates(at), _) => {
                Err(Error::invalid(format!("no router is at {at:?}; coordinates count from 0")))
            }
        }
    }
}
