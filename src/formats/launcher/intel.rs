//! Intel MPI: a machine file with a host for each rank. Its pinning list is one for all hosts, so `rhomap bind` binds.

use super::{LaunchCommand, Ranks};

pub(super) fn command(ranks: &Ranks) -> LaunchCommand {
    LaunchCommand::new("mpiexec.hydra", ["-machinefile", &ranks.setup.file, "-n", &ranks.count()])
        .with_variable("I_MPI_PIN", "off")
        // Inside a job, the scheduler's counts would otherwise override the file's.
        .with_variable("I_MPI_JOB_RESPECT_PROCESS_PLACEMENT", "off")
}
