//! Describing this host, or every host of a launch, as a machine file.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::bind::host_name;
use super::gather::Peers;
use super::{affinity, speed};
use crate::formats::machine::{self, MachineFormat, ReadOptions};
use crate::formats::{Source, hostlist};
use crate::machine::{DeviceKind, Host, HostShape, speed_classes};
use crate::{Error, Result};

/// Describes this host as a machine file. With `measure_speed`, it times each core, and the slowest get speed 1.
///
/// Under `srun` or `mpirun`, the processes meet in `shared_folder`. The first returns the file of all their hosts,
/// and the others `None`.
pub fn probe(measure_speed: bool, shared_folder: &Path) -> Result<Option<String>> {
    let peers = Peers::of_this_process();
    let describe = || {
        let mut host = this_host(peers.as_ref().is_some_and(|peers| peers.is_srun))?;
        if measure_speed {
            speed::measure(&mut Arc::make_mut(&mut host.shape).slots)?;
        }
        Ok(host)
    };
    let mut hosts = match &peers {
        None => vec![describe()?],
        Some(peers) => {
            // One process speaks for each host, since several would disturb each other's timing.
            let part = if peers.is_first_on_host {
                describe().map(|host| machine::write_hosts(&[host]))
            } else {
                Ok(String::new())
            };
            let Some(parts) = peers.gather(part, shared_folder)? else { return Ok(None) };
            let hosts: Vec<Host> =
                parts.iter().filter(|part| !part.is_empty()).map(|part| read_part(part)).try_collect()?;
            hosts.into_iter().unique_by(|host| host.name.clone()).collect()
        }
    };
    let heading = if measure_speed {
        format!("# Speed 1 is {:.0} million steps of rhomap's kernel a second.\n", make_speeds_relative(&mut hosts))
    } else if hosts.iter().all(|host| host.shape.slots.iter().map(|slot| slot.speed).all_equal()) {
        String::new()
    } else {
        "# The speeds are estimated from the kinds of core; `rhomap probe --speed` measures them.\n".into()
    };
    Ok(Some(heading + &machine::write_hosts(&hosts)))
}

/// This host as a machine file, as far as this step of a Slurm job holds it. [`allocation`](super::allocation) runs it.
pub fn probe_step() -> Result<String> {
    let mut host = this_host(true)?;
    let bound = affinity::get()?;
    let is_held = |cpus: &[u32]| cpus.iter().any(|cpu| bound.binary_search(cpu).is_ok());
    host.reserved_cores = host.shape.slots.iter().filter(|slot| !is_held(&slot.cpus)).map(|slot| slot.core).collect();
    // Where a cgroup hides the other GPUs, the runtime counts those that are left from 0.
    let numbers = |name| hostlist::expand_numbers(&std::env::var(name).ok()?).ok();
    if let Some(held) = numbers("SLURM_STEP_GPUS") {
        let visible = numbers("CUDA_VISIBLE_DEVICES").or_else(|| numbers("ROCR_VISIBLE_DEVICES")).unwrap_or_default();
        Arc::make_mut(&mut host.shape).devices.retain_mut(|device| {
            let position =
                held.iter().position(|&index| index == device.index).filter(|_| device.kind == DeviceKind::Gpu);
            device.index = position.and_then(|position| visible.get(position)).copied().unwrap_or(device.index);
            position.is_some() || device.kind != DeviceKind::Gpu
        });
    }
    Ok(machine::write_hosts(&[host]))
}

/// The host in what another process wrote.
pub(super) fn read_part(text: &str) -> Result<Host> {
    read_host(Source::new("a host's description", text), MachineFormat::Toml).map(|(host, _)| host)
}

fn read_host(source: Source, format: MachineFormat) -> Result<(Host, Vec<String>)> {
    let loaded =
        machine::parse(&source, Path::new(""), &ReadOptions { format: Some(format), ..ReadOptions::default() })?;
    Ok((loaded.machine.hosts()[0].clone(), loaded.notes))
}

fn this_host(is_srun: bool) -> Result<Host> {
    // Other launchers copy Slurm's name of the first host to all the rest.
    let slurm_name = std::env::var("SLURMD_NODENAME").ok().filter(|_| is_srun);
    let name = slurm_name.unwrap_or_else(host_name);
    let (host, notes) = read_host(Source::new(&name, topology_xml()?), MachineFormat::Hwloc)?;
    notes.iter().for_each(|note| tracing::warn!("{note}"));
    Ok(Host { name, ..host })
}

#[cfg(feature = "hwloc")]
fn topology_xml() -> Result<Vec<u8>> {
    use hwlocality::topology::builder::TypeFilter;
    use hwlocality::topology::export::xml::XMLExportFlags;

    let export = || -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let topology = hwlocality::Topology::builder().with_io_type_filter(TypeFilter::KeepImportant)?.build()?;
        Ok(topology.export_xml(XMLExportFlags::empty())?.to_string().into())
    };
    export().map_err(|error| Error::invalid(format!("hwloc cannot describe this host: {error}")))
}

#[cfg(not(feature = "hwloc"))]
fn topology_xml() -> Result<Vec<u8>> {
    let run = |program| super::query::output(std::process::Command::new(program).args(["--of", "xml"]));
    let is_absent =
        |error: &Error| matches!(error, Error::Io { source, .. } if source.kind() == std::io::ErrorKind::NotFound);
    let found =
        ["lstopo-no-graphics", "lstopo"].into_iter().map(run).find(|outcome| !outcome.as_ref().is_err_and(is_absent));
    found.unwrap_or_else(|| {
        Err(Error::invalid("probing needs lstopo (the hwloc package), or a build with the hwloc feature"))
    })
}

/// Puts the speeds of all hosts into classes, as multiples of the slowest class, whose own speed is returned.
fn make_speeds_relative(hosts: &mut [Host]) -> f64 {
    let speeds = hosts.iter().flat_map(|host| &host.shape.slots).map(|slot| slot.speed).collect_vec();
    let classes = speed_classes(&speeds);
    let slowest = classes.iter().copied().fold(f64::INFINITY, f64::min);
    let shapes = hosts.iter_mut().map(|host| Arc::<HostShape>::make_mut(&mut host.shape));
    for (slot, class) in shapes.flat_map(|shape| &mut shape.slots).zip(classes) {
        slot.speed = (100.0 * class / slowest).round() / 100.0;
    }
    slowest
}
