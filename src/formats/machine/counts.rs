//! A host that is known only by its counts of sockets, cores and threads.

use crate::machine::{Device, DeviceKind, HostShape, Slot};
use crate::{Error, Result};

/// The most CPUs that a host may have.
pub(super) const MAX_CPUS: u32 = 1 << 16;
/// The most GPUs that a host may have.
const MAX_GPUS: u32 = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Counts {
    pub sockets: u32,
    pub cores_per_socket: u32,
    pub threads_per_core: u32,
    pub numa_per_socket: u32,
    pub caches_per_numa: u32,
}

impl Counts {
    /// With one NUMA node and one cache for each socket.
    pub fn new(sockets: u32, cores_per_socket: u32, threads_per_core: u32) -> Self {
        Self { sockets, cores_per_socket, threads_per_core, numa_per_socket: 1, caches_per_numa: 1 }
    }

    /// The cores, or an error if the host has no CPUs or too many.
    pub fn cores(self) -> Result<u32> {
        let cores = self.sockets.saturating_mul(self.cores_per_socket);
        if !(1..=MAX_CPUS).contains(&cores.saturating_mul(self.threads_per_core)) {
            return Err(Error::invalid(format!("sockets × cores × threads must be from 1 to {MAX_CPUS} on a host")));
        }
        Ok(cores)
    }

    /// Cores of speed 1. CPU numbers are a guess at Linux's usual order: every core's first thread, then the second.
    pub fn shape(self) -> Result<HostShape> {
        let cores = self.cores()?;
        let caches = self.numa_per_socket.saturating_mul(self.caches_per_numa);
        if !self.cores_per_socket.is_multiple_of(caches) {
            return Err(Error::invalid(format!(
                "a socket's {} cores do not divide evenly into numa_per_socket × caches_per_numa = {caches} groups",
                self.cores_per_socket
            )));
        }
        let slot = |core| Slot {
            core,
            cpus: (0..self.threads_per_core).map(|thread| core + thread * cores).collect(),
            speed: 1.0,
            cache: core / (self.cores_per_socket / caches),
            numa: core / (self.cores_per_socket / self.numa_per_socket),
            socket: core / self.cores_per_socket,
        };
        Ok(HostShape { slots: (0..cores).map(slot).collect(), assumed_cpus: true, ..HostShape::default() })
    }
}

/// GPUs that are known only by their number, dealt out over the sockets in order where they divide evenly.
pub(super) fn counted_gpus(count: u32, slots: &[Slot]) -> Result<Vec<Device>> {
    if count > MAX_GPUS {
        return Err(Error::invalid(format!("{count} GPUs on a host are past the limit of {MAX_GPUS}")));
    }
    let sockets = slots.iter().map(|slot| slot.socket + 1).max().unwrap_or(1);
    let gpu = |index| {
        let is_near =
            |slot: &&Slot| sockets > 1 && count.is_multiple_of(sockets) && slot.socket == index / (count / sockets);
        let mut numa: Vec<u32> = slots.iter().filter(is_near).map(|slot| slot.numa).collect();
        numa.dedup();
        Device { kind: DeviceKind::Gpu, name: format!("gpu{index}"), index, numa }
    };
    Ok((0..count).map(gpu).collect())
}
