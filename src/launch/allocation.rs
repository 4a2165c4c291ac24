//! The machine that the surrounding Slurm job holds: its hosts, and only the cores that it was granted.

use std::collections::HashMap;
use std::env;
use std::path::Path;
use std::process::Command;

use super::{probe, query};
use crate::formats::machine::slurm::{self, Allocation, Fabric, Record};
use crate::formats::machine::{Description, Loaded, ReadOptions};
use crate::formats::{Source, hostlist};
use crate::machine::Host;
use crate::{Error, Machine, Result};

/// Reads the allocation from the job's environment and `scontrol`.
///
/// `rhomap` is the program's path on the job's hosts. With it, a short step reads each host's cores and CPU numbers;
/// without it, or if the step fails, they are assumed from Slurm's counts.
pub fn allocation(rhomap: Option<&Path>, options: &ReadOptions) -> Result<Loaded> {
    let _span = tracing::info_span!("read machine").entered();
    allocation_from(|name| env::var(name).ok(), query::output, rhomap, options)
}

/// As [`allocation`], with stand-ins for the environment and for running a command, as the fuzzer needs.
#[doc(hidden)]
pub fn allocation_from(
    variable: impl Fn(&str) -> Option<String>,
    output: impl Fn(&mut Command) -> Result<Vec<u8>>,
    rhomap: Option<&Path>,
    options: &ReadOptions,
) -> Result<Loaded> {
    let scontrol = |arguments: &[&str]| {
        let text = output(Command::new("scontrol").args(arguments))?;
        Ok(Source::new(format!("scontrol {}", arguments[..2].join(" ")), text))
    };
    let mut notes = Vec::new();
    let mut job = Allocation::from_variables(&variable, &mut notes)?;
    let fabric = scontrol(&["show", "topology"]).and_then(|text| Fabric::from_records(&Record::all(&text)?));
    let fabric = fabric.unwrap_or_else(|error| {
        notes.push(format!("all hosts are taken to share one switch, since Slurm shows no topology ({error})"));
        Fabric::flat()
    });
    let list = hostlist::compress(job.names());
    match scontrol(&["show", "nodes", &list]).and_then(|text| slurm::read_nodes(&text)) {
        Ok(nodes) => job.set_nodes(nodes),
        Err(error) => notes.push(format!("Slurm shows no sockets or memory for the hosts ({error})")),
    }
    // Without a job that Slurm knows, `srun` would ask for a new one.
    let id = variable("SLURM_JOB_ID").ok_or_else(|| Error::invalid("SLURM_JOB_ID is not set"));
    let probed = id.and_then(|id| {
        job.set_grants(&scontrol(&["--details", "show", "job", &id])?)?;
        let rhomap = rhomap.ok_or_else(|| Error::invalid("there is no program to run on them"))?;
        probed_hosts(&output(&mut probe_command(rhomap, job.names().count()))?)
    });
    match probed {
        Ok(hosts) => job.set_probed(hosts, &mut notes),
        Err(error) => notes.push(format!("CPU numbers are assumed, since the hosts were not probed ({error})")),
    }
    let mut hosts = job.into_hosts(options.threads_per_core.is_some_and(|threads| threads != 1))?;
    let network = fabric.attach(&mut hosts, &mut notes);
    Description::new(hosts, network, notes).load(options)
}

/// The slots of `machine` that hold `cpus` CPUs as the surrounding job counts them, which may be in hardware threads.
pub fn slots_for_slurm_cpus(cpus: u32, machine: &Machine) -> u32 {
    let job = Allocation::from_variables(|name| env::var(name).ok(), &mut Vec::new());
    let per_slot = job.ok().and_then(|job| job.cpus_per_slot(machine.hosts())).unwrap_or(1);
    // `--hint=nomultithread` and `--threads-per-core` leave threads out of the count for each task.
    let counted = env::var("SLURM_THREADS_PER_CORE").ok().and_then(|threads| threads.parse().ok());
    cpus.div_ceil(per_slot.min(counted.unwrap_or(per_slot)).max(1))
}

fn probe_command(rhomap: &Path, count: usize) -> Command {
    let mut srun = Command::new("srun");
    // These would lay out or bind the step as the job's own tasks are.
    let prefixes = ["SLURM_CPU_BIND", "SLURM_NTASKS", "SLURM_DISTRIBUTION", "SLURM_HOSTFILE", "SLURM_HINT", "SRUN_"];
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in names.filter(|name| prefixes.iter().any(|it| name.starts_with(it)) || name.ends_with("_PER_TASK")) {
        srun.env_remove(name);
    }
    srun.args([format!("--nodes={count}"), format!("--ntasks={count}")]);
    srun.args(["--ntasks-per-node=1", "--whole", "--overlap", "--cpu-bind=none", "--mpi=none", "--export=ALL"]);
    srun.args(["--immediate=60", "--time=2", "--job-name=rhomap-probe", "--input=none", "--label", "--quiet"]);
    srun.arg(rhomap).args(["--quiet", "probe", "--step"]);
    srun
}

fn probed_hosts(output: &[u8]) -> Result<Vec<Host>> {
    // The hosts' lines come interleaved, each after its task's number. A site's prolog may print others.
    let (output, mut parts) = (String::from_utf8_lossy(output), HashMap::<&str, String>::new());
    for (task, line) in output.lines().filter_map(|line| line.split_once(": ")) {
        if line.starts_with("version =") || parts.contains_key(task) {
            parts.entry(task).or_default().extend([line, "\n"]);
        }
    }
    parts.values().map(|part| probe::read_part(part)).collect()
}
