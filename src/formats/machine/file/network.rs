//! The `[network]` table of a machine file: which kind of network it is, and the speed of its links.

use std::path::PathBuf;

use foldhash::HashMap;
use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

use super::nodes::Group;
use super::routers::{self, Distances, DragonflyTable, LinkTable, Routed};
use super::{Context, OneOrMany, at_most_one, tree};
use crate::formats::Source;
use crate::formats::keys::{Key, Quantity};
use crate::formats::machine::slurm::Fabric;
use crate::formats::units::Dimension;
use crate::machine::hierarchy::switch_levels;
use crate::machine::{Host, Network, Switch, Wire};
use crate::{Error, Result};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NetworkTable {
    slurm: Key<PathBuf>,
    torus: Key<Vec<u32>>,
    mesh: Key<Vec<u32>>,
    dragonfly: Key<DragonflyTable>,
    links: Option<Vec<Spanned<LinkTable>>>,
    distances: Key<Distances>,
    hosts_per_router: Key<u32>,
    bandwidth: Key<OneOrMany<Quantity>>,
    latency: Key<OneOrMany<Quantity>>,
    #[serde(default)]
    uplinks: Vec<Spanned<Uplink>>,
}

/// The uplink of one switch, where it differs from the rest of its level.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Uplink {
    switch: String,
    bandwidth: Key<Quantity>,
    latency: Key<Quantity>,
}

/// Builds the network, and hangs the hosts on it.
pub(super) fn read(
    table: &Key<NetworkTable>,
    groups: &[Group],
    hosts: &mut [Host],
    context: &mut Context,
) -> Result<Network> {
    match table {
        Some(table) => context.source.within(table, |table| table.read(groups, hosts, context)),
        None => NetworkTable::default().read(groups, hosts, context),
    }
}

impl NetworkTable {
    fn read(&self, groups: &[Group], hosts: &mut [Host], context: &mut Context) -> Result<Network> {
        let source = context.source;
        let kinds = [
            ("network.slurm", self.slurm.is_some()),
            ("network.torus", self.torus.is_some()),
            ("network.mesh", self.mesh.is_some()),
            ("network.dragonfly", self.dragonfly.is_some()),
            ("network.links", self.links.is_some()),
            ("network.distances", self.distances.is_some()),
        ];
        at_most_one(&kinds)?;
        let has_paths = groups.iter().any(|group| group.0.get_ref().switch.is_some());
        if let Some((key, _)) = kinds.iter().find(|kind| kind.1 && has_paths) {
            context.notes.push(format!("{}: {key} takes the place of the nodes' switch paths", source.name()));
        }
        let wires = self.wires(source)?;
        let mut network = match self.routed(wires[0], context)? {
            Some(routed) => {
                let per_router = source.field(&self.hosts_per_router, |&count| match count {
                    0 => Err(Error::invalid("hosts_per_router must be at least 1")),
                    _ => Ok(count as usize),
                })?;
                routers::attach(&routed, per_router, groups, hosts, source)?;
                routed.network
            }
            None => self.switched(groups, hosts, context)?,
        };
        match &mut network {
            Network::Switches(switches) => self.set_uplinks(switches, &wires, source)?,
            _ if wires.len() > 1 || !self.uplinks.is_empty() => {
                return Err(Error::invalid(
                    "only a tree of switches has uplinks, or a bandwidth and latency for each level",
                ));
            }
            Network::Grid { wire, .. } => *wire = wires[0],
            Network::Links { links, .. } if self.slurm.is_some() => {
                links.iter_mut().for_each(|link| link.wire = wires[0])
            }
            _ => {}
        }
        Ok(network)
    }

    /// By level, and at least one. The last value of the shorter list holds for the levels above.
    fn wires(&self, source: &Source) -> Result<Vec<Wire>> {
        let list = |key, field: &Key<OneOrMany<Quantity>>, dimension| {
            let values = source.field(field, |list| list.all().iter().map(|it| it.value(key, dimension)).collect());
            values.map(Option::<Vec<f64>>::unwrap_or_default)
        };
        let bandwidths = list("network.bandwidth", &self.bandwidth, Dimension::Bandwidth)?;
        let latencies = list("network.latency", &self.latency, Dimension::Time)?;
        let at = |values: &[f64], level: usize| values.get(level).or(values.last()).copied();
        let wire = |level| Wire { bandwidth: at(&bandwidths, level), latency: at(&latencies, level) };
        Ok((0..bandwidths.len().max(latencies.len()).max(1)).map(wire).collect())
    }

    /// A network of routers, if the table describes one.
    fn routed(&self, wire: Wire, context: &Context) -> Result<Option<Routed>> {
        let source = context.source;
        let kinds = [
            source.field(&self.torus, |dims| routers::grid(dims, true))?,
            source.field(&self.mesh, |dims| routers::grid(dims, false))?,
            source.field(&self.dragonfly, |dragonfly| dragonfly.network(wire, source))?,
            self.links.as_ref().map(|links| routers::linked(links, wire, source)).transpose()?,
            source.field(&self.distances, |distances| distances.network(context))?,
        ];
        Ok(kinds.into_iter().flatten().next())
    }

    fn switched(&self, groups: &[Group], hosts: &mut [Host], context: &mut Context) -> Result<Network> {
        let source = context.source;
        let no_routers =
            |key| Err::<(), _>(Error::invalid(format!("{key} needs a torus, mesh, dragonfly, links or distances")));
        source.field(&self.hosts_per_router, |_| no_routers("hosts_per_router"))?;
        for (table, _) in groups {
            source.field(&table.get_ref().router, |_| no_routers("router"))?;
        }
        match source.field(&self.slurm, |path| Fabric::read(&context.open(path)?))? {
            Some(fabric) => Ok(fabric.attach(hosts, &mut context.notes)),
            None => tree::from_paths(groups, hosts, context),
        }
    }

    fn set_uplinks(&self, switches: &mut [Switch], wires: &[Wire], source: &Source) -> Result<()> {
        let levels = switch_levels(switches);
        for (switch, level) in switches.iter_mut().zip(levels) {
            switch.uplink = wires[usize::from(level).min(wires.len() - 1)];
        }
        let mut by_name: HashMap<&str, &mut Wire> = switches
            .iter_mut()
            .filter(|switch| switch.parent.is_some())
            .map(|it| (it.name.as_str(), &mut it.uplink))
            .collect();
        if let Some(again) = self.uplinks.iter().duplicates_by(|uplink| &uplink.get_ref().switch).next() {
            let message = format!("the uplink of {:?} is listed twice", again.get_ref().switch);
            return Err(source.error_at(again.span().start, message));
        }
        self.uplinks.iter().try_for_each(|uplink| {
            source.within(uplink, |Uplink { switch, bandwidth, latency }| {
                let unknown = || Error::invalid(format!("no switch with an uplink is called {switch:?}"));
                let wire = by_name.get_mut(switch.as_str()).ok_or_else(unknown)?;
                **wire = super::wire(source, ("bandwidth", bandwidth), ("latency", latency), **wire)?;
                Ok(())
            })
        })
    }
}
