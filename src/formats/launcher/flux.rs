//! Flux: a host file for `--taskmap`, and one CPU map that starts anew on each host.
//!
//! The file has no comments, but Flux uses only as many hosts as there are ranks, so the notes may follow them.

use itertools::Itertools;

use super::{LaunchCommand, Ranks};
use crate::text::ranges;

/// The value of `cpu-affinity`, if one map of OS numbers suits all hosts.
pub(super) fn cpu_map(ranks: &Ranks) -> Option<String> {
    let list = Ranks::common_list(&ranks.by_host, |rank| ranks.plan.seat(rank).cpus).ok()?;
    ranks.cpus_known().then(|| format!("map:{}", list.iter().map(|cpus| ranges(cpus.iter().copied())).join(";")))
}

pub(super) fn command(ranks: &Ranks) -> LaunchCommand {
    let options = vec![
        "run".into(),
        format!("--nodes={}", ranks.by_host.len()),
        format!("--ntasks={}", ranks.count()),
        "--exclusive".into(),
        format!("--requires=host:{}", ranks.hostlist()),
        format!("--taskmap=hostfile:{}", ranks.setup.file),
        format!("--setopt=cpu-affinity={}", cpu_map(ranks).as_deref().unwrap_or("on")),
    ];
    LaunchCommand { program: "flux".into(), options, ..LaunchCommand::default() }
}
