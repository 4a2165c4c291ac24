//! Slurm's descriptions of a cluster: `topology.conf`, `topology.yaml`, `slurm.conf` and the output of `scontrol show`.

mod allocation;
mod busy;
mod fabric;
mod nodes;
mod records;
mod tree;
mod yaml;

use std::sync::Arc;

use foldhash::HashMap;

use super::{Description, ReadOptions};
use crate::formats::{Source, hostlist};
use crate::machine::{Host, HostShape};
use crate::{Error, Result};
pub(crate) use allocation::Allocation;
use busy::Busy;
pub(crate) use fabric::Fabric;
pub(crate) use records::Record;

/// Nodes, a topology, or both in one text.
pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Description> {
    let records = Record::all(source)?;
    let mut hosts = nodes::read(&records)?;
    if options.only_free {
        Busy::read(&records)?.take_off(&mut hosts);
    }
    Ok(describe(hosts, Fabric::from_records(&records)?, source))
}

pub(super) fn read_yaml(source: &Source) -> Result<Description> {
    Ok(describe(Vec::new(), yaml::read(source)?, source))
}

fn describe(mut hosts: Vec<Host>, fabric: Fabric, source: &Source) -> Description {
    let mut notes = Vec::new();
    if hosts.is_empty() {
        let shape = Arc::new(HostShape::uniform(1, 1, 1.0));
        hosts = fabric.host_names().map(|name| Host::new(name, shape.clone())).collect();
        notes.push(format!(
            "{} names no cores, so each host is one slot; name it in a machine file, as network.slurm, to give them",
            source.name()
        ));
    }
    let network = fabric.attach(&mut hosts, &mut notes);
    Description::new(hosts, network, notes)
}

/// The hosts in `slurm.conf`, or in the output of `scontrol show nodes`.
pub(crate) fn read_nodes(source: &Source) -> Result<Vec<Host>> {
    NodeList::read(source, false).map(|list| list.hosts)
}

/// As [`read_nodes`], to pick hosts from.
pub(super) struct NodeList {
    hosts: Vec<Host>,
    by_name: HashMap<String, usize>,
    busy: Busy,
}

impl NodeList {
    /// Unless `only_free`, all that other jobs hold counts as free.
    pub fn read(source: &Source, only_free: bool) -> Result<Self> {
        let records = Record::all(source)?;
        let hosts = nodes::read(&records)?;
        if hosts.is_empty() {
            return Err(source.error("it has no NodeName= line"));
        }
        let by_name = hosts.iter().map(|host| host.name.clone()).zip(0..).collect();
        Ok(Self { hosts, by_name, busy: if only_free { Busy::read(&records)? } else { Busy::default() } })
    }

    /// The hosts with these names, in this order, each with the most tasks that it may take; without names, all.
    pub fn pick(&self, names: Option<Vec<(String, Option<u32>)>>) -> Result<Vec<Host>> {
        let Some(names) = names else { return Ok(self.hosts.clone()) };
        let unknown = hostlist::compress(names.iter().map(|it| &it.0).filter(|name| !self.by_name.contains_key(*name)));
        if !unknown.is_empty() {
            return Err(Error::invalid(format!("Slurm's list of nodes lacks {unknown}")));
        }
        let host = |(name, max_tasks)| Host { max_tasks, ..self.hosts[self.by_name[&name]].clone() };
        Ok(names.into_iter().map(host).collect())
    }

    pub fn leave_only_free(&self, hosts: &mut [Host]) {
        self.busy.take_off(hosts);
    }
}
