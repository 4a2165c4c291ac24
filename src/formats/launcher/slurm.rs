//! `srun` with a host for each rank. Its CPU lists start anew on each host, so `rhomap bind` does the binding.

use super::{LaunchCommand, Ranks};

/// These describe the job's usual steps, and would narrow or lay out ours.
const OVERRULED: [&str; 4] = ["SRUN_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_NTASKS_PER_NODE", "SLURM_HINT"];

pub(super) fn command(ranks: &Ranks) -> LaunchCommand {
    let options =
        vec![format!("--ntasks={}", ranks.count()), "--distribution=arbitrary".into(), "--cpu-bind=none".into()];
    step(ranks, options).with_variable("SLURM_HOSTFILE", &ranks.setup.file)
}

/// A step that has every CPU which the job holds on its hosts.
pub(super) fn step(ranks: &Ranks, mut options: Vec<String>) -> LaunchCommand {
    options.push("--whole".into());
    options.extend(ranks.shared.then(|| "--overcommit".into()));
    let unset = OVERRULED.into_iter().filter(|&name| ranks.setup.variables.contains(name)).map(String::from).collect();
    LaunchCommand { unset, program: "srun".into(), options, ..LaunchCommand::default() }
}

impl Ranks<'_> {
    /// Puts an `srun` command into a job of its own that holds the plan's hosts whole.
    ///
    /// `srun --exclusive` would hold them too, but give its step only one core for each rank.
    pub fn in_new_allocation(&self, mut command: LaunchCommand) -> LaunchCommand {
        let srun = std::mem::replace(&mut command.program, "salloc".into());
        let hosts = [format!("--nodes={}", self.by_host.len()), format!("--nodelist={}", self.hostlist())];
        command.options.splice(..0, hosts.into_iter().chain(["--exclusive".into(), srun]));
        command
    }
}
