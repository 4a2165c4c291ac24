//! Taking what other jobs hold, by `scontrol show nodes`, off the hosts.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::Record;
use crate::Result;
use crate::machine::{DeviceKind, Host, HostShape};

/// What is in use on each node.
#[derive(Default)]
pub(super) struct Busy(HashMap<String, Usage>);

struct Usage {
    is_reserved: bool,
    /// Slurm's CPUs are threads on some clusters and cores on others, so only their share counts.
    cpus: u32,
    all_cpus: Option<u32>,
    bytes: u64,
    gpus: usize,
}

impl Busy {
    pub fn read(records: &[Record]) -> Result<Self> {
        let usage = |node: &Record| {
            let mut resources = node.get("AllocTRES").unwrap_or_default().split(',');
            Ok(Usage {
                is_reserved: node.get("State").is_some_and(|state| state.split('+').any(|flag| flag == "RESERVED")),
                cpus: node.number("CPUAlloc")?.unwrap_or(0),
                all_cpus: node.number("CPUTot")?,
                bytes: node.number::<u64>("AllocMem")?.unwrap_or(0).saturating_mul(1 << 20),
                gpus: resources.find_map(|resource| resource.strip_prefix("gres/gpu=")?.parse().ok()).unwrap_or(0),
            })
        };
        let nodes = records.iter().filter_map(|node| Some((node.get("NodeName")?, node)));
        nodes.map(|(name, node)| Ok((name.into(), usage(node)?))).collect::<Result<_>>().map(Self)
    }

    /// Slurm gives only amounts, so the last cores and GPUs stand for those in use.
    pub fn take_off(&self, hosts: &mut [Host]) {
        let mut reduced = HashMap::new();
        for host in hosts {
            let Some(&Usage { is_reserved, cpus, all_cpus, bytes, gpus }) = self.0.get(&host.name) else { continue };
            host.drained |= is_reserved;
            let cores = host.shape.slots.len() as u64;
            let busy = (u64::from(cpus) * cores).div_ceil(all_cpus.map_or(cores, u64::from).max(1));
            host.reserved_cores.sort_unstable();
            let open = (0..cores as u32).rev().filter(|core| host.reserved_cores.binary_search(core).is_err());
            let taken: Vec<u32> = open.take(busy as usize).collect();
            host.reserved_cores.extend(taken);
            host.reserved_cores.sort_unstable();
            if (bytes, gpus) != (0, 0) {
                // The whole shape is kept alive, so that no other takes its address.
                let entry = reduced.entry((Arc::as_ptr(&host.shape), bytes, gpus));
                let (_, shape) =
                    entry.or_insert_with(|| (host.shape.clone(), Arc::new(less(&host.shape, bytes, gpus))));
                host.shape = shape.clone();
            }
        }
    }
}

fn less(shape: &HostShape, memory: u64, gpus: usize) -> HostShape {
    let mut shape = HostShape { memory: shape.memory.map(|whole| whole.saturating_sub(memory)), ..shape.clone() };
    shape.keep_gpus(shape.devices.iter().filter(|device| device.kind == DeviceKind::Gpu).count().saturating_sub(gpus));
    shape
}
