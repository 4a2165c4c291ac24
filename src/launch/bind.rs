//! What a rank does on its host just before the program starts: check the host, take its CPUs, and name its GPUs.

use std::net::{ToSocketAddrs, UdpSocket};

use itertools::Itertools;

use super::{affinity, local_cores};
use crate::formats::launcher::{Binding, Target};
use crate::formats::plan::same_host;
use crate::text::ranges;
use crate::{Error, Result};

/// The variable by which a scheduler grants GPUs.
const GRANTED_GPUS: &str = "CUDA_VISIBLE_DEVICES";

/// Who gives a rank its CPUs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binder<'a> {
    /// The launcher has bound it, which is only checked.
    Launcher,
    /// The rank takes them from those that it has.
    Rank,
    /// Likewise, or from these logical cores of the whole host, as Slurm lists those that it grants: `0-3,8`.
    Plugin(&'a str),
}

/// Checks the host, binds the calling thread, and returns the variables that show the rank only its own GPUs.
///
/// `variable` looks into the rank's environment. An error's text goes on from the rank's name.
pub fn settle(
    binding: &Binding,
    binder: Binder,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Vec<(&'static str, String)>> {
    check_host(binding, variable("SLURMD_NODENAME").as_deref())?;
    let cpus = planned_cpus(binding)?;
    match binder {
        Binder::Launcher => {}
        Binder::Rank => take_cpus(&cpus, Vec::new())?,
        Binder::Plugin(cores) => take_cpus(&cpus, cpus_of_cores(cores)?)?,
    }
    check_cpus(&cpus)?;
    gpu_variables(binding, variable(GRANTED_GPUS).as_deref())
}

pub(super) fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into()
}

/// Fails unless this is the binding's host: by its name, by the name that Slurm has for it, or by address.
fn check_host(binding: &Binding, slurm_name: Option<&str>) -> Result<()> {
    let (planned, own) = (binding.host.as_str(), host_name());
    // Only a host's own addresses can be bound. Nothing is sent.
    let has_address = || (planned, 0).to_socket_addrs().is_ok_and(|mut all| all.any(|it| UdpSocket::bind(it).is_ok()));
    if same_host(planned, &own) || slurm_name == Some(planned) || has_address() {
        return Ok(());
    }
    Err(Error::invalid(format!("started on {own}, but is planned for {planned}")))
}

/// The OS numbers of the binding's CPUs on this host, ascending.
fn planned_cpus(binding: &Binding) -> Result<Vec<u32>> {
    let (noun, units) = match binding.target {
        Target::Cpus => return Ok(binding.numbers.iter().copied().sorted().dedup().collect()),
        Target::Cores => ("core", local_cores::allowed()?),
        Target::Threads => ("thread", local_cores::allowed()?.concat().into_iter().map(|cpu| vec![cpu]).collect()),
    };
    let lacking = |number| {
        Error::invalid(format!("is planned on {noun} {number}, but {} allows only {}", binding.host, units.len()))
    };
    let cpus = binding.numbers.iter().map(|&number| units.get(number as usize).ok_or_else(|| lacking(number)));
    cpus.process_results(|cpus| cpus.flatten().copied().sorted().dedup().collect())
}

fn cpus_of_cores(list: &str) -> Result<Vec<u32>> {
    let (cores, numbers) = (local_cores::all()?, crate::formats::hostlist::expand_numbers(list)?);
    Ok(numbers.iter().filter_map(|&core| cores.get(core as usize)).flatten().copied().collect())
}

/// Binds the calling thread to `cpus`. It takes none that it neither has nor was `granted`.
fn take_cpus(cpus: &[u32], granted: Vec<u32>) -> Result<()> {
    let held = affinity::get()?.into_iter().chain(granted).sorted().dedup().collect_vec();
    if cpus.iter().any(|cpu| held.binary_search(cpu).is_err()) {
        let [cpus, held] = [cpus, &held].map(|list| ranges(list.iter().copied()));
        return Err(Error::invalid(format!("is planned on CPUs {cpus}, but the job holds only {held} on this host")));
    }
    affinity::set(cpus).map_err(|error| Error::invalid(format!("cannot take its CPUs: {error}")))
}

/// Fails unless the calling thread is bound to exactly `cpus`, which ascend.
fn check_cpus(cpus: &[u32]) -> Result<()> {
    let own = affinity::get()?;
    if own == cpus {
        return Ok(());
    }
    Err(Error::invalid(format!("is bound to CPUs {}, but planned on {}", ranges(own), ranges(cpus.iter().copied()))))
}

/// `granted` is the value of [`GRANTED_GPUS`] so far.
fn gpu_variables(binding: &Binding, granted: Option<&str>) -> Result<Vec<(&'static str, String)>> {
    let Some(gpus) = &binding.gpus else { return Ok(Vec::new()) };
    let numbers = gpus.iter().map(u32::to_string).collect_vec();
    let list = match granted.map(|list| list.split(',').map(str::trim).filter(|it| !it.is_empty()).collect_vec()) {
        Some(granted) if !numbers.iter().all(|number| granted.contains(&number.as_str())) => {
            let complaint = || {
                let (planned, granted) = (numbers.join(","), granted.join(","));
                Error::invalid(format!("is planned on GPUs {planned}, but {GRANTED_GPUS} grants {granted:?}"))
            };
            // A list of identifiers has no numbers but its positions.
            let identifier = |&gpu: &u32| granted.get(gpu as usize).filter(|name| name.parse::<u32>().is_err());
            gpus.iter().map(identifier).collect::<Option<Vec<_>>>().ok_or_else(complaint)?.iter().join(",")
        }
        _ => numbers.join(","),
    };
    // ROCR_VISIBLE_DEVICES is left alone: HIP would apply its own list to what that one leaves.
    let names = [GRANTED_GPUS, "HIP_VISIBLE_DEVICES", "ZE_AFFINITY_MASK"];
    let order = ("CUDA_DEVICE_ORDER", "PCI_BUS_ID".into());
    Ok(names.into_iter().map(|name| (name, list.clone())).chain([order]).collect())
}
