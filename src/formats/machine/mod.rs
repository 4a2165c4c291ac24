//! Reading machines: the TOML machine file, Scotch targets, lstopo XML, Slurm's files and host files.

mod counts;
mod file;
mod hostfile;
mod hwloc;
mod json;
mod scotch;
pub(crate) mod slurm;

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet};
use itertools::Itertools;
use strum::{Display, EnumString, VariantNames};

use super::Source;
use super::hostlist::{self, Hostlist};
use crate::machine::{Costs, Host, MAX_HOSTS, MAX_SLOTS, Network};
use crate::{Error, Machine, Result};
pub(crate) use file::write_hosts;
pub use json::write_json;

/// The ways in which a machine can be written down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum MachineFormat {
    /// rhomap's machine file.
    Toml,
    /// A Scotch target architecture.
    #[strum(to_string = "tgt", serialize = "scotch")]
    Tgt,
    /// One host, as lstopo's XML.
    #[strum(to_string = "hwloc", serialize = "xml")]
    Hwloc,
    /// `topology.conf`, `slurm.conf`, or the output of `scontrol show topology` and `scontrol show nodes`.
    Slurm,
    /// Slurm's `topology.yaml`.
    SlurmYaml,
    /// A host file of Open MPI, Hydra or PBS.
    Hostfile,
}

impl MachineFormat {
    /// By extension, or else by content, since schedulers name their files freely.
    fn of(source: &Source) -> Result<Self> {
        let name = source.name().to_lowercase();
        let extension = Path::new(name.trim_end_matches(".gz")).extension().and_then(|extension| extension.to_str());
        let by_content = || {
            let text = source.text()?.to_ascii_lowercase();
            let starts_line = |at: usize| {
                text[..at].trim_end_matches([' ', '\t']).bytes().next_back().is_none_or(|byte| byte == b'\n')
            };
            let begins = |starts: &[&str]| {
                starts.iter().any(|start| memchr::memmem::find_iter(text.as_bytes(), start).any(starts_line))
            };
            Ok(match () {
                _ if begins(&["<topology", "<?xml"]) => Self::Hwloc,
                _ if begins(&["[[nodes]]"]) => Self::Toml,
                _ if begins(&["nodename", "switchname", "blockname"]) => Self::Slurm,
                _ if begins(&["- topology:"]) => Self::SlurmYaml,
                _ if scotch::is_target(&text) => Self::Tgt,
                _ => Self::Hostfile,
            })
        };
        match extension {
            Some("toml") => Ok(Self::Toml),
            Some("tgt") => Ok(Self::Tgt),
            Some("xml") => Ok(Self::Hwloc),
            Some("yaml" | "yml") => Ok(Self::SlurmYaml),
            _ => by_content(),
        }
    }
}

/// How to read a machine, and which part of it to take.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// In place of the format that the file's extension or content shows.
    pub format: Option<MachineFormat>,
    /// A hostlist of the only hosts to keep.
    pub hosts: Option<String>,
    /// A hostlist of hosts to leave out.
    pub exclude: Option<String>,
    /// Makes up to this many hardware threads of each core slots; 0 means all.
    pub threads_per_core: Option<u32>,
    /// Leaves out the cores, memory and GPUs that `scontrol show nodes` gives as held by other jobs.
    pub only_free: bool,
}

/// A machine, with what its user should know about how it was read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded {
    /// The machine.
    pub machine: Machine,
    /// What was estimated, assumed or left out, one sentence each.
    pub notes: Vec<String>,
}

/// Reads a machine from a file, or from standard input for `-`.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    parse(&Source::read(path)?, path.parent().unwrap_or(Path::new("")), options)
}

/// Reads a machine from memory. Paths in it are relative to `folder`.
pub fn parse(source: &Source, folder: &Path, options: &ReadOptions) -> Result<Loaded> {
    let _span = tracing::info_span!("read machine").entered();
    let description = match options.format.map_or_else(|| MachineFormat::of(source), Ok)? {
        MachineFormat::Toml => file::read(source, folder, options),
        MachineFormat::Tgt => scotch::read(source),
        MachineFormat::Hwloc => hwloc::read(source),
        MachineFormat::Slurm => slurm::read(source, options),
        MachineFormat::SlurmYaml => slurm::read_yaml(source),
        MachineFormat::Hostfile => hostfile::read(source),
    };
    description.and_then(|description| description.load(options)).map_err(|error| source.blame(error))
}

/// The attachment of a host that Slurm's topology lacks, which is a fault only if the host is kept.
const UNPLACED: u32 = u32::MAX;

/// The part of a loaded machine that [`ReadOptions::hosts`] and [`ReadOptions::exclude`] would take.
pub fn subset(machine: &Machine, hosts: Option<&str>, exclude: Option<&str>) -> Result<Machine> {
    machine.part(machine.hosts().iter().positions(host_filter(machine.hosts(), hosts, exclude)?))
}

/// What a reader found, not yet checked.
pub(crate) struct Description {
    pub hosts: Vec<Host>,
    pub network: Network,
    pub costs: Costs,
    pub notes: Vec<String>,
}

impl Description {
    /// At the default costs.
    pub fn new(hosts: Vec<Host>, network: Network, notes: Vec<String>) -> Self {
        Self { hosts, network, costs: Costs::default(), notes }
    }

    /// Takes the part that `options` ask for. The network stays whole, so that distances are kept.
    pub fn load(self, options: &ReadOptions) -> Result<Loaded> {
        let Self { mut hosts, network, costs, mut notes } = self;
        let is_taken = host_filter(&hosts, options.hosts.as_deref(), options.exclude.as_deref())?;
        hosts.retain(is_taken);
        let unplaced =
            hostlist::compress(hosts.iter().filter(|host| host.attachment == UNPLACED).map(|host| &host.name));
        if !unplaced.is_empty() {
            return Err(Error::invalid(format!("Slurm's topology has no place for {unplaced}")));
        }
        if let Some(threads) = options.threads_per_core.filter(|&threads| threads != 1) {
            if hosts.iter().all(|host| host.shape.slots.iter().all(|slot| slot.cpus.len() < 2)) {
                notes.push("no core is known to have several hardware threads, so each core stays one slot".into());
            }
            make_threads_slots(&mut hosts, if threads == 0 { usize::MAX } else { threads as usize });
        }
        Ok(Loaded { machine: Machine::new(hosts, network, costs)?, notes: notes.into_iter().unique().collect() })
    }
}

fn host_filter(hosts: &[Host], keep: Option<&str>, exclude: Option<&str>) -> Result<impl Fn(&Host) -> bool + use<>> {
    let kept = keep.map(|list| known_names(hosts, list, "to keep")).transpose()?;
    let excluded = exclude.map(|list| known_names(hosts, list, "to exclude")).transpose()?;
    Ok(move |host: &Host| {
        kept.as_ref().is_none_or(|kept| kept.contains(&host.name))
            && excluded.as_ref().is_none_or(|excluded| !excluded.contains(&host.name))
    })
}

/// A misspelt name must not pass: the host that was meant would be used, or missed.
fn known_names(hosts: &[Host], list: &str, purpose: &str) -> Result<HashSet<String>> {
    let known: HashSet<&str> = hosts.iter().map(|host| host.name.as_str()).collect();
    let list = Hostlist::parse(list)?;
    let unknown = hostlist::examples(list.names().filter(|name| !known.contains(name.as_str())));
    if !unknown.is_empty() {
        return Err(Error::invalid(format!("the hosts {purpose} include {unknown}, which the machine does not have")));
    }
    Ok(list.names().collect())
}

fn make_threads_slots(hosts: &mut [Host], threads: usize) {
    let mut divided = HashMap::new();
    for host in hosts {
        // The old shape is kept alive, so that no other takes its address.
        let entry = divided.entry(Arc::as_ptr(&host.shape));
        let (_, shape) = entry.or_insert_with(|| (host.shape.clone(), Arc::new(host.shape.with_thread_slots(threads))));
        host.shape = shape.clone();
    }
}

/// Counts hosts and slots before they are made, to refuse a machine past the limits while it takes no memory.
#[derive(Default)]
struct Tally {
    hosts: usize,
    slots: usize,
}

impl Tally {
    fn add(&mut self, hosts: usize, slots_each: usize) -> Result<()> {
        self.hosts = self.hosts.saturating_add(hosts);
        self.slots = self.slots.saturating_add(hosts.saturating_mul(slots_each));
        if self.hosts > MAX_HOSTS || self.slots > MAX_SLOTS {
            return Err(Error::invalid(format!(
                "the machine is past the limit of {MAX_HOSTS} hosts or {MAX_SLOTS} slots"
            )));
        }
        Ok(())
    }
}
