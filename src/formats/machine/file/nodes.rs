//! The `[[nodes]]` tables of a machine file: which hosts there are, and what is open on them.

use std::ops::Range;
use std::path::PathBuf;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use serde::Deserialize;
use toml::Spanned;

use super::shape::{Core, DeviceTable, Gpus, Shapes};
use super::{Context, OneOrMany, at_most_one, check_case};
use crate::formats::Source;
use crate::formats::hostlist::{self, Hostlist};
use crate::formats::keys::{Key, Quantity};
use crate::formats::machine::slurm::NodeList;
use crate::formats::machine::{Tally, hostfile, known_names};
use crate::machine::{Host, Wire};
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Nodes {
    hosts: Key<OneOrMany<String>>,
    hostfile: Key<PathBuf>,
    slurm: Key<PathBuf>,
    pub switch: Key<String>,
    pub router: Key<Router>,

    pub sockets: Option<u32>,
    pub cores_per_socket: Option<u32>,
    pub threads_per_core: Option<u32>,
    pub numa_per_socket: Option<u32>,
    pub caches_per_numa: Option<u32>,
    pub hwloc: Key<PathBuf>,
    pub cores: Key<Vec<Core>>,
    pub speed: Key<OneOrMany<f64>>,
    pub memory: Key<Quantity>,
    pub numa_memory: Key<OneOrMany<Quantity>>,
    pub gpus: Key<Gpus>,
    pub nics: Key<Vec<DeviceTable>>,

    #[serde(default)]
    features: Vec<String>,
    reserved_cores: Key<CoreList>,
    drained: Key<Drained>,
    slots: Option<u32>,
    nic_bandwidth: Key<Quantity>,
    nic_latency: Key<Quantity>,
    memory_bandwidth: Key<Quantity>,
    memory_latency: Key<Quantity>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "router must be a name, a number, or a list of coordinates")]
pub(super) enum Router {
    Name(String),
    Number(u32),
    Coordinates(Vec<u32>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "reserved_cores must be a list of logical cores, such as [0, 1] or \"0-1\"")]
enum CoreList {
    Numbers(Vec<u32>),
    Ranges(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "drained must be true, false or a hostlist")]
enum Drained {
    All(bool),
    Hosts(String),
}

/// A table, and the indices of its hosts.
pub(super) type Group<'a> = (&'a Spanned<Nodes>, Range<usize>);

pub(super) fn read<'a>(tables: &'a [Spanned<Nodes>], context: &mut Context) -> Result<(Vec<Host>, Vec<Group<'a>>)> {
    let (mut hosts, mut groups) = (Vec::new(), Vec::new());
    let (mut shapes, mut lists, mut tally) = (Shapes::default(), HashMap::new(), Tally::default());
    let (source, mut foreseen) = (context.source, Tally::default());
    for table in tables {
        source.within(table, |nodes| {
            let listed = nodes.listed(source)?.unwrap_or_default();
            foreseen.add(listed.count(), shapes.core_count(nodes, context))
        })?;
    }
    for table in tables {
        let first = hosts.len();
        source.within(table, |nodes| {
            hosts.extend(nodes.hosts(&mut shapes, &mut lists, &mut tally, context)?);
            nodes.describe(&mut hosts[first..], source)
        })?;
        groups.push((table, first..hosts.len()));
    }
    let mut seen = HashSet::with_capacity(hosts.len());
    for (table, members) in &groups {
        if let Some(host) = hosts[members.clone()].iter().find(|host| !seen.insert(&host.name)) {
            let span = table.get_ref().hosts.as_ref().map_or(table.span(), Spanned::span);
            return Err(source.error_at(span.start, format!("host {:?} is listed twice", host.name)));
        }
    }
    check_case("hosts", hosts.iter().map(|host| host.name.as_str()))?;
    Ok((hosts, groups))
}

impl Nodes {
    fn listed(&self, source: &Source) -> Result<Option<Hostlist<'_>>> {
        source.field(&self.hosts, |lists| Hostlist::joined(lists.all().iter().map(String::as_str)))
    }

    /// The hosts, with their shapes. Many tables may pick from one of Slurm's `lists`.
    fn hosts(
        &self,
        shapes: &mut Shapes,
        lists: &mut HashMap<PathBuf, NodeList>,
        tally: &mut Tally,
        context: &mut Context,
    ) -> Result<Vec<Host>> {
        let source = context.source;
        at_most_one(&[("hosts", self.hosts.is_some()), ("hostfile", self.hostfile.is_some())])?;
        let listed = self.listed(source)?;
        let granted = source.field(&self.hostfile, |path| hostfile::grants(&context.open(path)?))?;
        let names: Option<Vec<(String, Option<u32>)>> = match (listed, granted) {
            (Some(list), _) => Some(list.names().map(|name| (name, None)).collect()),
            (_, Some(grants)) => Some(grants.into_iter().map(|grant| (grant.name.clone(), grant.slots())).collect()),
            _ => None,
        };
        let hosts = match (&self.slurm, names) {
            (Some(key), names) => {
                let path = key.get_ref();
                if !lists.contains_key(path) {
                    let shown = source.within(key, |path| context.open(path))?;
                    lists.insert(path.clone(), NodeList::read(&shown, context.options.only_free)?);
                }
                let mut hosts = lists[path].pick(names)?;
                shapes.adjust_all(self, &mut hosts, context)?;
                lists[path].leave_only_free(&mut hosts);
                hosts.iter().try_for_each(|host| tally.add(1, host.shape.slots.len()))?;
                hosts
            }
            (None, Some(names)) => {
                let shape = shapes.of(self, context)?;
                tally.add(names.len(), shape.slots.len())?;
                names
                    .into_iter()
                    .map(|(name, max_tasks)| Host { max_tasks, ..Host::new(name, shape.clone()) })
                    .collect()
            }
            (None, None) => Vec::new(),
        };
        if hosts.is_empty() {
            return Err(Error::invalid("these nodes have no names; give them as in hosts = \"n[01-08]\""));
        }
        Ok(hosts)
    }

    /// Sets what does not belong to the shape.
    fn describe(&self, hosts: &mut [Host], source: &Source) -> Result<()> {
        let wire = |bandwidth, latency| super::wire(source, bandwidth, latency, Wire::default());
        let nic = wire(("nic_bandwidth", &self.nic_bandwidth), ("nic_latency", &self.nic_latency))?;
        let memory_wire = wire(("memory_bandwidth", &self.memory_bandwidth), ("memory_latency", &self.memory_latency))?;
        let reserved = source.field(&self.reserved_cores, |list| list.cores(hosts))?.unwrap_or_default();
        source.field(&self.drained, |drained| drained.mark(hosts))?;
        for host in hosts {
            (host.nic, host.memory_wire) = (nic, memory_wire);
            host.max_tasks = host.max_tasks.into_iter().chain(self.slots).min();
            host.features.extend_from_slice(&self.features);
            host.reserved_cores.extend(&reserved);
        }
        Ok(())
    }
}

impl CoreList {
    fn cores(&self, hosts: &[Host]) -> Result<Vec<u32>> {
        let mut cores = match self {
            Self::Numbers(cores) => cores.clone(),
            Self::Ranges(list) => hostlist::expand_numbers(list)?,
        };
        cores.sort_unstable();
        cores.dedup();
        let count = hosts.iter().map(|host| host.shape.slots.len()).min().unwrap_or(0);
        match cores.last() {
            Some(&core) if core as usize >= count => {
                Err(Error::invalid(format!("reserved_cores has core {core}, but the {count} cores count from 0")))
            }
            _ => Ok(cores),
        }
    }
}

impl Drained {
    fn mark(&self, hosts: &mut [Host]) -> Result<()> {
        match self {
            Self::All(drained) => hosts.iter_mut().for_each(|host| host.drained = *drained),
            Self::Hosts(list) => {
                let names = known_names(hosts, list, "to drain")?;
                hosts.iter_mut().for_each(|host| host.drained |= names.contains(&host.name));
            }
        }
        Ok(())
    }
}
