//! Hosts from `scontrol show nodes`, or from the `NodeName=` lines of `slurm.conf`.

use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet};
use itertools::Itertools;

use super::Record;
use crate::Result;
use crate::formats::hostlist::{self, Hostlist};
use crate::formats::machine::Tally;
use crate::formats::machine::counts::{Counts, counted_gpus};
use crate::machine::{Host, HostShape};

/// The states, and flags of a state, in which a node takes no new job.
const CLOSED_STATES: [&str; 9] =
    ["DOWN", "DRAIN", "DRAINED", "DRAINING", "FAIL", "FAILING", "FUTURE", "MAINTENANCE", "NOT_RESPONDING"];

/// The keys that describe a node's hardware and state.
const KEYS: [&str; 18] = [
    "Boards",
    "Sockets",
    "SocketsPerBoard",
    "CoresPerSocket",
    "ThreadsPerCore",
    "CPUs",
    "CPUTot",
    "CPUAlloc",
    "Procs",
    "CoreSpecCount",
    "CPUSpecList",
    "RealMemory",
    "Gres",
    "ActiveFeatures",
    "AvailableFeatures",
    "Features",
    "Feature",
    "State",
];
/// Keys of Slurm's that are not read, but have one of these words.
const OTHER_KEYS: [&str; 8] =
    ["CpuBind", "CPUEfctv", "CPULoad", "CPUErr", "MemSpecLimit", "AllocMem", "FreeMem", "RestrictedCoresPerGPU"];
const WORDS: [&str; 6] = ["socket", "core", "thread", "cpu", "gpu", "mem"];

pub(super) fn read(records: &[Record]) -> Result<Vec<Host>> {
    if let Some(stray) = records.iter().find(|record| KEYS.iter().any(|key| record.is(key))) {
        return Err(stray.error(format!("{} belongs to a node, but this line is not indented below one", stray.head())));
    }
    let (mut kinds, mut defaults, mut tally) = (Vec::new(), Rc::new(HashMap::new()), Tally::default());
    for record in records.iter().filter(|record| record.is("NodeName")) {
        check_keys(record)?;
        if record.get("NodeName").is_some_and(|name| name.eq_ignore_ascii_case("DEFAULT")) {
            Rc::make_mut(&mut defaults)
                .extend(KEYS.into_iter().filter(|key| record.get(key).is_some()).map(|key| (key, record)));
            continue;
        }
        let node = Node { record, defaults: Rc::clone(&defaults) };
        let (names, counts) = (record.hostlist("NodeName")?, node.counts()?);
        tally.add(names.count(), counts.cores().map_err(|error| record.error(error))? as usize)?;
        kinds.push((node, names, counts));
    }
    let (mut down_lists, mut down_tally) = (Vec::new(), Tally::default());
    for record in records.iter().filter(|record| record.is("DownNodes") && is_closed(record.get("State"))) {
        let names = record.hostlist("DownNodes")?;
        down_tally.add(names.count(), 0)?;
        down_lists.push(names);
    }
    let down: HashSet<String> = down_lists.iter().flat_map(Hostlist::names).collect();
    let (mut hosts, mut shapes) = (Vec::with_capacity(tally.hosts), HashMap::<_, Arc<HostShape>>::new());
    for (node, names, counts) in kinds {
        let (memory, gres) = (node.number::<u64>(&["RealMemory"])?, node.get(&["Gres"]));
        let shape = match shapes.entry((counts, memory, gres)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(shape(counts, memory, gres).map_err(|error| node.record.error(error))?.into())
            }
        };
        let features = node.get(&["ActiveFeatures", "AvailableFeatures", "Features", "Feature"]);
        let like = Host {
            features: features.into_iter().flat_map(|list| list.split(',')).map(Into::into).collect(),
            drained: is_closed(node.get(&["State"])),
            reserved_cores: node.specialised_cores(counts)?,
            ..Host::new("", shape.clone())
        };
        hosts.extend(names.names().map(|name| Host {
            drained: like.drained || down.contains(&name),
            name,
            ..like.clone()
        }));
    }
    Ok(hosts)
}

fn is_closed(state: Option<&str>) -> bool {
    let mut flags = state.unwrap_or_default().split(['+', '*']);
    flags.any(|flag| CLOSED_STATES.iter().any(|closed| closed.eq_ignore_ascii_case(flag)))
}

/// Refuses what a person mistyped. Slurm adds keys with each release, so only those about cores and memory count.
fn check_keys(record: &Record) -> Result<()> {
    if record.get("CPUTot").is_some() {
        return Ok(());
    }
    record.check_once(&KEYS)?;
    let is_unknown = |key: &str| !KEYS.iter().chain(&OTHER_KEYS).any(|known| known.eq_ignore_ascii_case(key));
    let is_mistyped = |key: &str| is_unknown(key) && WORDS.iter().any(|word| key.to_lowercase().contains(word));
    match record.fields().find(|&(key, _)| key.is_empty() || is_mistyped(key)) {
        Some(("", word)) => Err(record.error(format!("{word:?} is no Key=value"))),
        Some((key, _)) => {
            Err(record.error(format!("{key:?} is none of Slurm's keys, such as {}", KEYS[1..6].join(", "))))
        }
        None => Ok(()),
    }
}

/// A record, and for each key the last `NodeName=DEFAULT` line before it that has one.
struct Node<'r, 'a> {
    record: &'r Record<'a>,
    defaults: Rc<HashMap<&'static str, &'r Record<'a>>>,
}

impl<'a> Node<'_, 'a> {
    /// The record that sets one of a key's spellings, and that spelling.
    fn find<'k>(&self, keys: &[&'k str]) -> Option<(&Record<'a>, &'k str)> {
        let own = keys.iter().find(|key| self.record.get(key).is_some()).map(|&key| (self.record, key));
        own.or_else(|| keys.iter().find_map(|&key| Some((*self.defaults.get(key)?, key))))
    }

    fn get(&self, keys: &[&str]) -> Option<&'a str> {
        self.find(keys).and_then(|(record, key)| record.get(key))
    }

    fn number<T: std::str::FromStr>(&self, keys: &[&str]) -> Result<Option<T>> {
        self.find(keys).map_or(Ok(None), |(record, key)| record.number(key))
    }

    fn counts(&self) -> Result<Counts> {
        let threads = self.number(&["ThreadsPerCore"])?.unwrap_or(1);
        let boards = self.number(&["Boards"])?.unwrap_or(1);
        let on_boards = self.number::<u32>(&["SocketsPerBoard"])?.map(|each| each.saturating_mul(boards));
        let (sockets, cores) = (self.number(&["Sockets"])?.or(on_boards), self.number(&["CoresPerSocket"])?);
        // What the counts leave open follows from the number of CPUs.
        let cpus: Option<u32> = self.number(&["CPUTot", "CPUs", "Procs"])?;
        let rest =
            |known: u32| cpus.and_then(|cpus| cpus.checked_div(known.saturating_mul(threads))).unwrap_or(1).max(1);
        let sockets = sockets.unwrap_or_else(|| cores.map_or(1, rest));
        Ok(Counts::new(sockets, cores.unwrap_or_else(|| rest(sockets)), threads))
    }

    /// The cores that Slurm keeps for the system. A count takes the last core of each socket in turn, from the last.
    fn specialised_cores(&self, counts: Counts) -> Result<Vec<u32>> {
        let Counts { sockets, cores_per_socket, threads_per_core, .. } = counts;
        if let Some(list) = self.get(&["CPUSpecList"]) {
            let cpus = hostlist::expand_numbers(list).map_err(|error| self.record.error(error))?;
            let cores = cpus.iter().map(|cpu| cpu / threads_per_core).filter(|&core| core < sockets * cores_per_socket);
            return Ok(cores.sorted().dedup().collect());
        }
        let count = self.number(&["CoreSpecCount"])?.unwrap_or(0).min(sockets * cores_per_socket);
        Ok((0..count).map(|turn| (sockets - turn % sockets) * cores_per_socket - 1 - turn / sockets).collect())
    }
}

fn shape(counts: Counts, mebibytes: Option<u64>, gres: Option<&str>) -> Result<HostShape> {
    let mut shape = counts.shape()?;
    // 1 is what Slurm shows where no size was configured.
    shape.memory = mebibytes.filter(|&size| size > 1).map(|size| size.saturating_mul(1 << 20));
    shape.devices = counted_gpus(gpu_count(gres), &shape.slots)?;
    Ok(shape)
}

/// The GPUs in a list such as `gpu:a100:4(S:0,1),nic:1`.
pub(super) fn gpu_count(gres: Option<&str>) -> u32 {
    let count = |resource: &str| {
        let mut parts = resource.split('(').next()?.split(':');
        parts.next()?.eq_ignore_ascii_case("gpu").then(|| parts.next_back().and_then(|it| it.parse().ok()).unwrap_or(1))
    };
    gres.unwrap_or_default().split(',').filter_map(count).fold(0, u32::saturating_add)
}
