//! The `[[nodes]]` and `[[networks]]` tables of a study.

use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;
use toml::{Spanned, Table};

use super::counts::Counts;
use crate::formats::keys::{Key, Quantity};
use crate::formats::units::Dimension;
use crate::formats::{Source, machine};
use crate::machine::{Host, Wire};
use crate::planning::study::{MAX_CANDIDATES, NetworkOption, NodeType, Outlay};
use crate::{Error, Result};

/// The keys of a machine file's nodes that are about particular hosts.
const KEYS_OF_HOSTS: [&str; 6] = ["hosts", "hostfile", "slurm", "switch", "router", "drained"];

#[derive(Deserialize)]
pub(super) struct NodeTable {
    name: String,
    count: Spanned<Counts>,
    price: Key<f64>,
    power: Key<Quantity>,
    /// As in a machine file.
    #[serde(flatten)]
    description: Table,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NetworkTable {
    name: String,
    bandwidth: Key<Quantity>,
    latency: Key<Quantity>,
    hosts_per_switch: Key<Counts>,
    torus: Option<Vec<u32>>,
    /// Cables in each uplink or torus link.
    #[serde(alias = "links")]
    uplinks: Key<Counts>,
    #[serde(alias = "link_bandwidth")]
    uplink_bandwidth: Key<Quantity>,
    #[serde(alias = "link_latency")]
    uplink_latency: Key<Quantity>,
    price_per_host: Key<f64>,
    price_per_switch: Key<f64>,
    #[serde(alias = "price_per_link")]
    price_per_uplink: Key<f64>,
    power_per_host: Key<Quantity>,
    power_per_switch: Key<Quantity>,
}

fn outlay(source: &Source, suffix: &str, cost: &Key<f64>, power: &Key<Quantity>) -> Result<Outlay> {
    Ok(Outlay {
        price: source.amount(&format!("price{suffix}"), cost)?.unwrap_or(0.0),
        power: source.quantity(&format!("power{suffix}"), power, Dimension::Power)?.unwrap_or(0.0),
    })
}

impl NodeTable {
    pub fn read(&self, source: &Source, folder: &Path) -> Result<NodeType> {
        let host = Host { name: self.name.clone(), ..self.host(source, folder)? };
        if self.price.is_none() {
            return Err(Error::invalid(format!(
                "node type {:?} has no price; write price = 0 if it is free",
                self.name
            )));
        }
        let counts = source.within(&self.count, |counts| counts.all("count", 0))?;
        Ok(NodeType { host, counts, outlay: outlay(source, "", &self.price, &self.power)? })
    }

    /// Reads the description as a machine file of one host, so that it has that file's keys and checks.
    fn host(&self, source: &Source, folder: &Path) -> Result<Host> {
        if let Some(key) = KEYS_OF_HOSTS.iter().find(|&&key| self.description.contains_key(key)) {
            return Err(Error::invalid(format!("a study's node type has a count, and cannot have the key {key}")));
        }
        let keys = self.description.iter().map(|(key, value)| format!("{} = {value}", toml::Value::from(key.as_str())));
        let name = format!("node type {} of {}.toml", self.name, source.name());
        let file = Source::new(&name, format!("[[nodes]]\nhosts = \"node\"\n{}\n", keys.format("\n")));
        match machine::parse(&file, folder, &machine::ReadOptions::default()) {
            Ok(loaded) => Ok(loaded.machine.hosts()[0].clone()),
            Err(Error::Parse { file, message, .. }) if file == name => {
                Err(Error::invalid(format!("node type {:?}: {message}", self.name)))
            }
            Err(error) => Err(error),
        }
    }
}

impl NetworkTable {
    /// One option for each choice among its ranges, named by those choices.
    pub fn read(&self, source: &Source) -> Result<Vec<NetworkOption>> {
        let bandwidth = source.quantity("bandwidth", &self.bandwidth, Dimension::Bandwidth)?;
        let bandwidth =
            bandwidth.ok_or_else(|| Error::invalid("a network needs a bandwidth, such as \"100 Gbit/s\""))?;
        let latency = source.quantity("latency", &self.latency, Dimension::Time)?;
        let cable = source.quantity("uplink_bandwidth", &self.uplink_bandwidth, Dimension::Bandwidth)?;
        let link_latency = source.quantity("uplink_latency", &self.uplink_latency, Dimension::Time)?.or(latency);
        let per_host = outlay(source, "_per_host", &self.price_per_host, &self.power_per_host)?;
        let per_switch = outlay(source, "_per_switch", &self.price_per_switch, &self.power_per_switch)?;
        let per_cable = source.amount("price_per_uplink", &self.price_per_uplink)?.unwrap_or(0.0);

        let sizes = source.field(&self.hosts_per_switch, |counts| counts.all("hosts_per_switch", 1))?;
        if sizes.is_none() && self.torus.is_none() && (self.uplinks.is_some() || cable.is_some()) {
            return Err(Error::invalid("without hosts_per_switch, all hosts share one switch, which has no uplinks"));
        }
        let sizes = sizes.map_or(vec![None], |sizes| sizes.into_iter().map(Some).collect());
        let widths = source.field(&self.uplinks, |counts| counts.all("uplinks", 1))?.unwrap_or(vec![1]);
        let option = |(&hosts_per_switch, &cables): (&Option<u32>, &u32)| {
            let size = hosts_per_switch.filter(|_| sizes.len() > 1).map(|hosts| format!(" {hosts}/switch"));
            let width = (widths.len() > 1).then(|| format!(" x{cables}"));
            NetworkOption {
                name: [Some(self.name.clone()), size, width].into_iter().flatten().collect(),
                nic: Wire { bandwidth: Some(bandwidth), latency },
                hosts_per_switch,
                torus: self.torus.clone(),
                link: Wire { bandwidth: Some(cable.unwrap_or(bandwidth) * f64::from(cables)), latency: link_latency },
                per_host,
                per_switch,
                per_link: Outlay { price: per_cable * f64::from(cables), power: 0.0 },
            }
        };
        if sizes.len() * widths.len() > MAX_CANDIDATES {
            return Err(Error::invalid(format!("its options are past the limit of {MAX_CANDIDATES} candidates")));
        }
        Ok(sizes.iter().cartesian_product(&widths).map(option).collect())
    }
}
