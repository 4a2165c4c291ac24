//! `srun` with a host for each rank. Its CPU lists start anew on each host, so `rhomap bind` does the binding.

use super::{LaunchCommand, Ranks};

pub(super) fn command(ranks: &Ranks) -> LaunchCommand {
    let tasks = format!("--ntasks={}", ranks.count());
    LaunchCommand::new(
        "srun",
        [&tasks, "--distribution=arbitrary", "--cpu-bind=none"].into_iter().chain(sharing(ranks)),
    )
    .with_variable("SLURM_HOSTFILE", &ranks.setup.file)
}

/// Gives the step every CPU that the job has on its hosts. A step that is its own job asks for whole hosts.
pub(super) fn sharing<'a>(ranks: &Ranks) -> impl Iterator<Item = &'a str> {
    let whole = if ranks.setup.allocation.is_empty() { "--exclusive" } else { "--whole" };
    [whole].into_iter().chain(ranks.shared.then_some("--overcommit"))
}
