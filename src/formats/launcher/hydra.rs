//! MPICH's Hydra: a machine file with one line for each host, and a map from ranks to lines.
//!
//! A line for each rank would be simpler, but ranks of different lines do not share memory. Lines follow Slurm's order
//! of hosts, because inside a job Hydra deals them out in that order whatever they name.

use itertools::Itertools;

use super::LaunchCommand;
use super::ranks::{Ranks, append};
use crate::{Error, Result};

/// Hydra reads the rest of a longer line as another host.
const MAX_LINE: usize = 16_000;

pub(super) fn machinefile(ranks: &Ranks) -> Result<String> {
    let (binds, mut file) = (ranks.cpus_known(), String::new());
    for (host, own) in &ranks.by_host {
        let start = file.len();
        append(&mut file, format_args!("{host}:{}", own.len()));
        if binds {
            let lists = own.iter().map(|&rank| ranks.plan.seat(rank).cpus.iter().format("+"));
            append(&mut file, format_args!(" binding=user:{}", lists.format(",")));
        }
        if file.len() - start > MAX_LINE {
            return Err(Error::invalid(format!("the CPU list of {host} is past Hydra's {MAX_LINE} characters a line")));
        }
        file.push('\n');
    }
    Ok(file)
}

pub(super) fn command(ranks: &Ranks) -> LaunchCommand {
    let mut lines = vec![0; ranks.plan.task_count()];
    for (line, (_, own)) in ranks.by_host.iter().enumerate() {
        own.iter().for_each(|&rank| lines[rank] = line);
    }
    let unbound = (!ranks.cpus_known()).then_some(["-bind-to", "none"]);
    let options = ["-f", &ranks.setup.file, "-n", &ranks.count(), "-rankmap", &rank_map(&lines)];
    LaunchCommand::new("mpiexec", options.into_iter().chain(unbound.into_iter().flatten()))
}

/// Each rank's line, or if that is shorter, blocks of `(first line, lines, ranks on each)`.
fn rank_map(lines: &[usize]) -> String {
    let runs = lines.iter().dedup_with_count().map(|(each, &line)| (line, 1, each));
    let blocks =
        runs.coalesce(|a, b| if a.0 + a.1 == b.0 && a.2 == b.2 { Ok((a.0, a.1 + 1, a.2)) } else { Err((a, b)) });
    let blocks = blocks.format_with(",", |(line, count, each), write| write(&format_args!("({line},{count},{each})")));
    std::cmp::min_by_key(lines.iter().join(","), format!("(vector,{blocks})"), String::len)
}
