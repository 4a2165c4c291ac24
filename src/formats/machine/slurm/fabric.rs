//! A Slurm topology of any kind, as a network and the place of each host on it.

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use super::tree::{self, SwitchLine};
use super::{Record, yaml};
use crate::formats::Source;
use crate::formats::hostlist::{self, Hostlist};
use crate::formats::machine::{MachineFormat, Tally, UNPLACED};
use crate::machine::{Host, Network, Switch, Wire};
use crate::{Error, Result};

pub(crate) struct Fabric {
    network: Network,
    /// Hosts and their switches or routers, in file order. `None` stands for one switch that has every host.
    places: Option<Vec<(String, u32)>>,
}

impl Fabric {
    pub(super) fn new(network: Network, places: Vec<(String, u32)>) -> Self {
        Self { network, places: Some(places) }
    }

    pub fn flat() -> Self {
        Self { network: Network::one_switch(), places: None }
    }

    /// From `topology.conf`, `topology.yaml` or the output of `scontrol show topology`.
    pub fn read(source: &Source) -> Result<Self> {
        if MachineFormat::of(source)? == MachineFormat::SlurmYaml {
            return yaml::read(source);
        }
        let fabric = Self::from_records(&Record::all(source)?)?;
        if fabric.places.is_none() { Err(source.error("it has no SwitchName= or BlockName= line")) } else { Ok(fabric) }
    }

    /// Flat if the records name no switch and no block.
    pub fn from_records(records: &[Record]) -> Result<Self> {
        let has_nodes = records.iter().any(|record| record.is("NodeName"));
        let (mut switches, mut blocks, mut sizes, mut tally) = (Vec::new(), Vec::new(), Vec::new(), Tally::default());
        for record in records {
            if record.is("SwitchName") {
                let line = switch_line(record)?;
                tally.add(line.nodes.count() + line.children.count(), 0)?;
                switches.push(line);
            } else if record.is("BlockName") {
                check_keys(record, &["BlockName", "Nodes"], "BlockIndex")?;
                let nodes = record.hostlist("Nodes")?;
                tally.add(nodes.count(), 0)?;
                blocks.push((record.get("BlockName").unwrap_or_default(), nodes));
                sizes.extend(record.number::<u32>("BlockSize")?);
            } else if record.is("AggregatedBlock") {
                sizes.extend(record.number::<u32>("BlockSize")?);
            } else if record.is("BlockSizes") {
                let list = hostlist::expand_numbers(record.get("BlockSizes").unwrap_or_default());
                sizes.extend(list.map_err(|error| record.error(error))?);
            } else if !has_nodes {
                return Err(
                    record.error(format!("{:?} is none of SwitchName, BlockName and BlockSizes", record.head()))
                );
            }
        }
        match (switches.is_empty(), blocks.is_empty()) {
            (true, true) => Ok(Self::flat()),
            (true, false) => Self::from_blocks(blocks, sizes),
            (false, true) => {
                let lines = records.iter().filter(|record| record.is("SwitchName")).collect_vec();
                tree::fabric(switches).map_err(|(line, complaint)| lines[line].error(complaint))
            }
            (false, false) => Err(Error::invalid("a topology has switches or blocks, but not both")),
        }
    }

    /// Each size past the first joins that many nodes' worth of consecutive blocks. A job may span them all.
    pub(super) fn from_blocks(blocks: Vec<(&str, Hostlist)>, mut sizes: Vec<u32>) -> Result<Self> {
        sizes.sort_unstable();
        sizes.dedup();
        if sizes.first() == Some(&0) || sizes.windows(2).any(|pair| pair[1] % pair[0] != 0) {
            return Err(Error::invalid("each block size must be a multiple of the one before, and not 0"));
        }
        let switch = |name| Switch { name, parent: None, uplink: Wire::default() };
        let (mut switches, mut places) = (Vec::new(), Vec::new());
        for (name, nodes) in blocks {
            places.extend(nodes.names().map(|node| (node, switches.len() as u32)));
            switches.push(switch(name.into()));
        }
        let mut level = 0..switches.len();
        for fan_out in sizes.windows(2).map(|pair| (pair[1] / pair[0]) as usize).chain([usize::MAX]) {
            if level.len() > 1 {
                for first in level.clone().step_by(fan_out) {
                    let parent = switches.len() as u32;
                    let members = &mut switches[first..first.saturating_add(fan_out).min(level.end)];
                    members.iter_mut().for_each(|member| member.parent = Some(parent));
                    let name = hostlist::compress(members.iter().map(|member| &member.name));
                    switches.push(switch(name));
                }
                level = level.end..switches.len();
            }
        }
        Ok(Self::new(Network::Switches(switches), places))
    }

    pub(super) fn host_names(&self) -> impl Iterator<Item = &str> {
        self.places.iter().flatten().map(|place| place.0.as_str()).unique()
    }

    /// Hangs each host on its switch or router. Others that the topology names are left out.
    pub fn attach(self, hosts: &mut [Host], notes: &mut Vec<String>) -> Network {
        let Some(places) = self.places else { return self.network };
        let mut place_of = HashMap::with_capacity(places.len());
        for (name, place) in &places {
            place_of
                .entry(name.as_str())
                .and_modify(|(first, is_twice)| *is_twice |= first != place)
                .or_insert((*place, false));
        }
        let mut twice = Vec::new();
        for host in hosts {
            let (place, is_twice) = place_of.get(host.name.as_str()).copied().unwrap_or((UNPLACED, false));
            host.attachment = place;
            twice.extend(is_twice.then_some(&host.name));
        }
        if !twice.is_empty() {
            notes.push(format!(
                "{}: on several switches in Slurm's topology; the first is used",
                hostlist::compress(twice)
            ));
        }
        self.network
    }
}

fn switch_line<'a>(record: &Record<'a>) -> Result<SwitchLine<'a>> {
    let is_shown = check_keys(record, &["SwitchName", "Nodes", "Switches", "LinkSpeed"], "Level")?;
    // `scontrol` lists under an upper switch all the nodes below it too.
    let children = record.hostlist("Switches")?;
    let nodes = if is_shown && children.count() > 0 { Hostlist::default() } else { record.hostlist("Nodes")? };
    Ok(SwitchLine { name: record.get("SwitchName").unwrap_or_default(), children, nodes })
}

/// Refuses a misspelt key in what a person wrote. Returns whether `scontrol` wrote it, as its key `mark` shows.
fn check_keys(record: &Record, known: &[&str], mark: &str) -> Result<bool> {
    record.check_once(known)?;
    match (record.get(mark), record.unknown_key(known)) {
        (None, Some(key)) => Err(record.error(format!("{key:?} is none of {}", known.join(", ")))),
        (mark, _) => Ok(mark.is_some()),
    }
}
