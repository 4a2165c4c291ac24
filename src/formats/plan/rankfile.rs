//! Reads an Open MPI rankfile: `rank 0=n2 slot=1`, with lists, ranges, `package:core` and relative hosts.

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use super::hosts::HostFinder;
use super::numbering::Numberings;
use super::{Seat, StoredHost, StoredPlan};
use crate::formats::{Source, hostlist};
use crate::{Machine, Result};

/// Bounds what one line can expand to.
const MAX_CORES_PER_RANK: usize = 8192;

/// Whether some line begins as a rankfile's lines do.
pub(super) fn is_rankfile(source: &Source) -> bool {
    let mut lines = source.bytes().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let starts_right = |line: &[u8]| line.get(..4).is_some_and(|word| word.eq_ignore_ascii_case(b"rank"));
    source.bytes().contains(&b'=') && lines.any(|line| starts_right(line) && line.contains(&b'='))
}

/// The ranks in order. `machine` explains packages and relative hosts; a host that it lacks is no error here.
pub(super) fn read(
    source: &Source,
    machine: &Machine,
    finder: &HostFinder,
    numberings: &Numberings,
) -> Result<StoredPlan> {
    let mut entries = Vec::new();
    for (text, line) in source.text()?.lines().zip(1..) {
        let text = text.split('#').next().unwrap_or_default().trim();
        if !text.is_empty() {
            let entry = split(text).ok_or_else(|| source.error_on(line, "expected `rank N=HOST slot=CORES`"))?;
            entries.push((entry, line));
        }
    }
    entries.sort_by_key(|((rank, ..), _)| *rank);
    let (mut plan, mut known) = (StoredPlan::default(), HashMap::new());
    let (mut cores, mut threads) = (Vec::new(), Vec::new());
    for (expected, &((rank, name, list), line)) in entries.iter().enumerate() {
        let fail = |message: String| source.error_on(line, message);
        if rank != expected {
            let (rank, fault) = if rank < expected { (rank, "listed twice") } else { (expected, "missing") };
            return Err(fail(format!("rank {rank} is {fault}")));
        }
        let relative = name.strip_prefix("+n").and_then(|index| machine.hosts().get(index.parse::<usize>().ok()?));
        let name = relative.map_or(name, |host| &host.name);
        let (host, present, room) = *known.entry(name).or_insert_with(|| {
            plan.hosts.push(StoredHost::new(name, false));
            let present = finder.find(name);
            let slots = present.map_or(&[][..], |host| &machine.hosts()[host].shape.slots);
            (plan.hosts.len() - 1, present, slots.iter().map(|slot| slot.cpus.len()).sum::<usize>())
        });
        expand(list, present.map(|host| (machine, host)), &mut cores).map_err(fail)?;
        // One number more than the host has CPUs shows that the rank does not fit; all of them could fill the memory.
        cores.truncate(room + 1);
        threads.clear();
        // Plain numbers count hardware threads on a machine whose slots are such, as they do when we write them.
        if present.is_some_and(|host| numberings.counts_threads(host)) && !list.contains(':') {
            threads.extend(&cores);
        }
        plan.push(Seat { host, slots: &[], cores: &cores, threads: &threads, cpus: &[], gpus: &[] });
    }
    if entries.is_empty() {
        return Err(source.error("there are no ranks"));
    }
    Ok(plan)
}

/// The rank, host and slot list of a line.
fn split(line: &str) -> Option<(usize, &str, &str)> {
    let (rank, host, list) = line.splitn(3, '=').map(str::trim).collect_tuple()?;
    let (keyword, rank) = rank.split_at_checked(4)?;
    let (host, slot) = host.split_whitespace().collect_tuple()?;
    let well_formed =
        keyword.eq_ignore_ascii_case("rank") && ["slot", "slots"].iter().any(|word| slot.eq_ignore_ascii_case(word));
    let host = host.rsplit('@').next()?;
    well_formed.then_some((rank.trim().parse().ok()?, host, list))
}

/// Sets `cores` to the logical numbers of a slot list.
fn expand(list: &str, host: Option<(&Machine, usize)>, cores: &mut Vec<u32>) -> Result<(), String> {
    cores.clear();
    for part in list.split(';') {
        let Some((package, within)) = part.split_once(':') else {
            push_numbers(part, cores)?;
            continue;
        };
        if within.contains(':') {
            return Err(format!("{part:?} names a hardware thread, which Open MPI ignores; give `package:core`"));
        }
        let Some((machine, host)) = host else {
            cores.push(0);
            continue;
        };
        let slots = machine.hosts()[host].shape.slots.iter();
        let package: u32 = package.trim().parse().map_err(|_| format!("{package:?} is not the number of a package"))?;
        let own: Vec<u32> = slots.filter(|slot| slot.socket == package).map(|slot| slot.core).dedup().collect();
        let first = cores.len();
        match within.trim() {
            "*" => cores.extend(0..own.len().max(1) as u32),
            within => push_numbers(within, cores)?,
        }
        for core in &mut cores[first..] {
            *core = *own.get(*core as usize).ok_or_else(|| format!("package {package} has no core {core}"))?;
        }
    }
    if cores.len() > 1 {
        *cores = cores.iter().copied().unique().collect();
    }
    Ok(())
}

fn push_numbers(list: &str, numbers: &mut Vec<u32>) -> Result<(), String> {
    numbers.extend(hostlist::expand_numbers(list).map_err(|error| error.to_string())?);
    if numbers.len() > MAX_CORES_PER_RANK {
        return Err(format!("the rank's cores are past the limit of {MAX_CORES_PER_RANK}"));
    }
    Ok(())
}
