//! Open MPI's rankfile, which names logical cores, or logical hardware threads where slots are such.

use itertools::Itertools;

use super::LaunchCommand;
use super::ranks::{Ranks, append, append_ranges};
use crate::{Error, Result};

/// Open MPI 4 aborts on a longer slot list, and Open MPI 5 cuts it short without a word.
const MAX_SLOT_LIST: usize = 63;

fn counts_threads(ranks: &Ranks) -> bool {
    ranks.plan.seats().any(|seat| !seat.threads.is_empty())
}

pub(super) fn rankfile(ranks: &Ranks) -> Result<String> {
    let (by_thread, mut file, mut numbers) = (counts_threads(ranks), String::new(), Vec::new());
    for (rank, seat) in ranks.plan.seats().enumerate() {
        let host = ranks.host(seat);
        numbers.clear();
        numbers.extend(if by_thread { seat.threads } else { seat.cores });
        numbers.sort_unstable();
        if numbers.is_empty() {
            return Err(Error::invalid(format!(
                "a rankfile counts either cores or hardware threads; this plan needs threads, but those of {host} \
                 are unknown: describe it with `rhomap probe`"
            )));
        }
        append(&mut file, format_args!("rank {rank}={host} slot="));
        let start = file.len();
        append_ranges(&mut file, &numbers);
        if file.len() - start > MAX_SLOT_LIST {
            return Err(Error::invalid(format!(
                "rank {rank} needs the slot list {}, but Open MPI reads only {MAX_SLOT_LIST} characters",
                &file[start..]
            )));
        }
        file.push('\n');
    }
    Ok(file)
}

pub(super) fn command_4(ranks: &Ranks) -> LaunchCommand {
    let flags = [(counts_threads(ranks), "--use-hwthread-cpus"), (ranks.shared, "--oversubscribe")];
    let flags = flags.into_iter().filter_map(|(wanted, flag)| wanted.then_some(flag));
    mpirun(ranks, ["--rankfile", &ranks.setup.file].into_iter().chain(flags))
}

pub(super) fn command_5(ranks: &Ranks) -> LaunchCommand {
    let file = ranks.setup.file.as_str();
    let qualifiers = [(counts_threads(ranks), ":hwtcpus"), (ranks.shared, ":oversubscribe")];
    let qualifiers = qualifiers.into_iter().filter_map(|(wanted, word)| wanted.then_some(word)).join("");
    let map_by = format!("rankfile:file={file}{qualifiers}");
    // Version 5 must be told the hosts, and reads a rankfile as a host file too.
    let options = ["--hostfile", file, "--map-by", &map_by];
    // Without this, sharing one core leaves every rank unbound, and nothing says so.
    let overload = if counts_threads(ranks) { "hwthread:overload-allowed" } else { "core:overload-allowed" };
    let overload = ranks.shared.then_some(["--bind-to", overload]);
    mpirun(ranks, options.into_iter().chain(overload.into_iter().flatten()))
}

fn mpirun<'a>(ranks: &'a Ranks, options: impl Iterator<Item = &'a str>) -> LaunchCommand {
    // Ranks that are started through ssh would not see the OpenMP settings that the local ones see.
    let open_mp = ranks.setup.variables.iter().filter(|name| name.starts_with("OMP_")).flat_map(|name| ["-x", name]);
    let mut command = LaunchCommand::new("mpirun", options.chain(open_mp));
    command.options.splice(..0, ["-np".into(), ranks.count()]);
    command
}
