//! rhomap's machine file, in TOML.

mod network;
mod nodes;
mod routers;
mod shape;
mod tree;
mod write;

use std::path::Path;

use foldhash::{HashMap, HashMapExt};
use serde::Deserialize;
use toml::Spanned;

use super::{Description, ReadOptions};
use crate::formats::Source;
use crate::formats::keys::{Key, Quantity, amount};
use crate::formats::units::Dimension;
use crate::machine::{Costs, GivenCosts, Wire};
use crate::{Error, Result};
pub(crate) use write::write_hosts;

/// The version of the format.
const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Key<u32>,
    #[serde(default)]
    cost: CostTable,
    nodes: Vec<Spanned<nodes::Nodes>>,
    network: Key<network::NetworkTable>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct CostTable {
    core: Key<f64>,
    cache: Key<f64>,
    numa: Key<f64>,
    socket: Key<f64>,
    node: Key<f64>,
    switch: Key<OneOrMany<f64>>,
    router: Key<f64>,
    hop: Key<f64>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "this has the wrong type: expected one value, or a list of such values")]
enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> OneOrMany<T> {
    fn all(&self) -> &[T] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Many(values) => values,
        }
    }
}

/// The file being read, and what its reading has to say.
struct Context<'a> {
    source: &'a Source,
    folder: &'a Path,
    options: &'a ReadOptions,
    notes: Vec<String>,
}

impl Context<'_> {
    /// Another file that this one names.
    fn open(&self, path: &Path) -> Result<Source> {
        Source::read(&self.folder.join(path))
    }
}

pub(super) fn read(source: &Source, folder: &Path, options: &ReadOptions) -> Result<Description> {
    let file: File = source.toml()?;
    source.field(&file.version, |&version| match version {
        VERSION => Ok(()),
        _ => Err(Error::invalid(format!("this is a version {version} file, but only version {VERSION} can be read"))),
    })?;
    let mut context = Context { source, folder, options, notes: Vec::new() };
    let (mut hosts, groups) = nodes::read(&file.nodes, &mut context)?;
    let network = network::read(&file.network, &groups, &mut hosts, &mut context)?;
    let given = file.cost.read(source)?;
    let costs =
        if given == GivenCosts::default() { Costs::from_wires(&hosts, &network) } else { given.complete(&network) };
    Ok(Description { hosts, network, costs, notes: context.notes })
}

impl CostTable {
    fn read(&self, source: &Source) -> Result<GivenCosts> {
        let one = |key, field| source.amount(key, field);
        let switch = source.field(&self.switch, |costs| match costs.all() {
            [] => Err(Error::invalid("cost.switch is an empty list")),
            costs => costs.iter().map(|&cost| amount("cost.switch", cost)).collect(),
        })?;
        Ok(GivenCosts {
            inside: [
                one("cost.core", &self.core)?,
                one("cost.cache", &self.cache)?,
                one("cost.numa", &self.numa)?,
                one("cost.socket", &self.socket)?,
                one("cost.node", &self.node)?,
            ],
            switch: switch.unwrap_or_default(),
            router: one("cost.router", &self.router)?,
            hop: one("cost.hop", &self.hop)?,
        })
    }
}

/// Refuses two names that differ only in letter case: they were meant as one, and would become two.
fn check_case<'a>(kind: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
    if names.clone().all(|name| !name.contains(char::is_uppercase)) {
        return Ok(());
    }
    let mut seen = HashMap::new();
    for name in names {
        if let Some(other) = seen.insert(name.to_lowercase(), name).filter(|&other| other != name) {
            return Err(Error::invalid(format!("the {kind} {other:?} and {name:?} differ only in letter case")));
        }
    }
    Ok(())
}

/// Refuses more than one of the keys that are marked as given.
fn at_most_one(keys: &[(&str, bool)]) -> Result<()> {
    match keys.iter().filter(|key| key.1).collect::<Vec<_>>()[..] {
        [(first, _), (second, _), ..] => Err(Error::invalid(format!("{first} and {second} cannot both be given"))),
        _ => Ok(()),
    }
}

/// A wire from two keys with their names, and from `usual` where one is left out.
fn wire(
    source: &Source,
    bandwidth: (&str, &Key<Quantity>),
    latency: (&str, &Key<Quantity>),
    usual: Wire,
) -> Result<Wire> {
    Ok(Wire {
        bandwidth: source.quantity(bandwidth.0, bandwidth.1, Dimension::Bandwidth)?.or(usual.bandwidth),
        latency: source.quantity(latency.0, latency.1, Dimension::Time)?.or(usual.latency),
    })
}
