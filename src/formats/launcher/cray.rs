//! Cray MPICH's `MPICH_RANK_ORDER`: the ranks in the order in which they fill the launcher's slots.
//!
//! The file names no hosts or CPUs, so the slots must be those that `srun` makes by itself.

use itertools::Itertools;

use super::ranks::append;
use super::{LaunchCommand, Ranks, slurm};
use crate::{Error, Result};

/// Each host's ranks by core.
fn fill_order<'a>(ranks: &Ranks<'a>) -> Vec<(&'a str, Vec<usize>)> {
    let mut by_host = ranks.by_host.clone();
    let position = |&rank: &usize| (ranks.plan.seat(rank).cores, ranks.plan.seat(rank).cpus);
    by_host.iter_mut().for_each(|(_, own)| own.sort_by_cached_key(position));
    by_host
}

pub(super) fn rank_order(ranks: &Ranks) -> String {
    let mut file = String::new();
    for (_, own) in fill_order(ranks) {
        append(&mut file, format_args!("{}\n", own.iter().format(",")));
    }
    file
}

pub(super) fn command(ranks: &Ranks) -> Result<LaunchCommand> {
    let refuse = |reason: String| {
        Error::invalid(format!("a Cray rank order cannot express this plan: {reason}; the slurm format can"))
    };
    if ranks.has_gpus || ranks.setup.notes_file.is_some() {
        return Err(refuse("ranks are renumbered after they start, too late to check them or give them GPUs".into()));
    }
    let by_host = fill_order(ranks);
    let (first, each) = (by_host[0].0, by_host[0].1.len());
    if let Some((other, own)) = by_host.iter().find(|(_, own)| own.len() != each) {
        return Err(refuse(format!("srun fills hosts evenly, but {first} has {each} ranks and {other} {}", own.len())));
    }
    let mut options = vec![
        format!("--nodes={}", by_host.len()),
        format!("--ntasks={}", ranks.count()),
        format!("--ntasks-per-node={each}"),
        format!("--nodelist={}", ranks.hostlist()),
        "--distribution=block:block".into(),
    ];
    options.extend(binding(ranks, &by_host).map_err(refuse)?);
    Ok(slurm::step(ranks, options)
        .with_variable("MPICH_RANK_REORDER_METHOD", "3")
        .with_variable("MPICH_RANK_REORDER_FILE", &ranks.setup.file))
}

/// The options that bind each host's slots.
fn binding(ranks: &Ranks, by_host: &[(&str, Vec<usize>)]) -> Result<Vec<String>, String> {
    let seat = |rank| ranks.plan.seat(rank);
    let one_list = |conflict| format!("one map_cpu list serves all hosts, but {conflict}");
    if ranks.cpus_known() {
        let list = Ranks::common_list(by_host, |rank| seat(rank).cpus).map_err(one_list)?;
        return Ok(vec![format!("--cpu-bind=mask_cpu:{}", list.into_iter().map(mask).join(","))]);
    }
    let list = Ranks::common_list(by_host, |rank| (seat(rank).cores, seat(rank).threads)).map_err(one_list)?;
    let width = list[0].0.len();
    let in_turn = list.iter().flat_map(|(cores, _)| *cores).zip(0..).all(|(&core, next)| core == next);
    if !in_turn || list.iter().any(|(cores, threads)| cores.len() != width || !threads.is_empty()) {
        return Err("without the hosts' OS CPU numbers, ranks must take whole cores in turn from core 0".into());
    }
    Ok(vec![format!("--cpus-per-task={width}"), "--threads-per-core=1".into(), "--cpu-bind=cores".into()])
}

/// A hexadecimal mask of any width.
fn mask(cpus: &[u32]) -> String {
    let mut digits = vec![0u8; cpus.iter().max().map_or(0, |&cpu| cpu as usize / 4) + 1];
    cpus.iter().for_each(|&cpu| digits[cpu as usize / 4] |= 1 << (cpu % 4));
    format!("0x{:x}", digits.iter().rev().format(""))
}
