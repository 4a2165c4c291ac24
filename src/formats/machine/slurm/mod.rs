//! Slurm's descriptions of a cluster: `topology.conf`, `topology.yaml`, `slurm.conf` and the output of `scontrol show`.

mod allocation;
mod busy;
mod fabric;
mod nodes;
mod records;
mod tree;
mod yaml;

use std::collections::HashMap;
use std::sync::Arc;

use super::{Description, ReadOptions};
use crate::formats::{Source, hostlist};
use crate::machine::{Host, HostShape};
use crate::{Error, Result};
pub(crate) use allocation::Allocation;
pub(crate) use busy::leave_only_free;
pub(crate) use fabric::Fabric;
pub(crate) use records::Record;

/// Nodes, a topology, or both in one text.
pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Description> {
    let records = Record::all(source)?;
    let mut hosts = nodes::read(&records)?;
    if options.only_free {
        leave_only_free(&records, &mut hosts)?;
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
    let hosts = nodes::read(&Record::all(source)?)?;
    if hosts.is_empty() { Err(source.error("it has no NodeName= line")) } else { Ok(hosts) }
}

/// The `known` hosts with these names, in this order, each with the most tasks that it may take.
pub(crate) fn pick(known: Vec<Host>, names: Vec<(String, Option<u32>)>) -> Result<Vec<Host>> {
    let known: HashMap<&str, &Host> = known.iter().map(|host| (host.name.as_str(), host)).collect();
    let unknown = hostlist::compress(names.iter().map(|it| &it.0).filter(|name| !known.contains_key(name.as_str())));
    if !unknown.is_empty() {
        return Err(Error::invalid(format!("Slurm's list of nodes lacks {unknown}")));
    }
    Ok(names.into_iter().map(|(name, max_tasks)| Host { max_tasks, ..known[name.as_str()].clone() }).collect())
}
