//! Flux: a host file for `--taskmap`, and one CPU map that starts anew on each host.

use itertools::Itertools;

use super::{LaunchCommand, Ranks};
use crate::formats::hostlist;
use crate::report::text::ranges;
use crate::{Error, Result};

pub(super) fn binds(ranks: &Ranks) -> bool {
    cpu_map(ranks).is_ok()
}

/// The value of `cpu-affinity`, or why there is none.
fn cpu_map(ranks: &Ranks) -> Result<String, String> {
    if !ranks.cpus_known() {
        return Err("its CPU map takes OS numbers, which the machine's description does not give".into());
    }
    let list = Ranks::common_list(&ranks.by_host, |rank| ranks.plan.seat(rank).cpus)
        .map_err(|conflict| format!("it takes one CPU map for all hosts, but {conflict}"))?;
    Ok(format!("map:{}", list.iter().map(|cpus| ranges(cpus.iter().copied())).join(";")))
}

pub(super) fn command(ranks: &Ranks) -> Result<LaunchCommand> {
    let map = cpu_map(ranks);
    let obstacle = map.as_ref().err().map(String::as_str).or(ranks.has_gpus.then_some("it cannot name a rank's GPUs"));
    // Its host file takes no comments, so `rhomap bind` would need a second file.
    if let Some(reason) = obstacle.filter(|_| ranks.setup.notes_file.is_none()) {
        return Err(Error::invalid(format!(
            "Flux alone cannot follow this plan: {reason}; write it as JSON and use `rhomap run --launcher flux`"
        )));
    }
    let options = [
        "run".into(),
        format!("--nodes={}", ranks.by_host.len()),
        format!("--ntasks={}", ranks.count()),
        "--exclusive".into(),
        format!("--requires=host:{}", hostlist::compress(ranks.by_host.iter().map(|(host, _)| *host))),
        format!("--taskmap=hostfile:{}", ranks.setup.file),
        format!("--setopt=cpu-affinity={}", map.as_deref().unwrap_or("on")),
    ];
    Ok(LaunchCommand::new("flux", options.iter().map(String::as_str)))
}
