//! Taking what other jobs hold, by `scontrol show nodes`, off the hosts.

use std::collections::HashMap;
use std::sync::Arc;

use super::Record;
use crate::Result;
use crate::machine::{DeviceKind, Host, HostShape};

/// Slurm gives only amounts, so the last cores and GPUs stand for those in use.
pub(crate) fn leave_only_free(records: &[Record], hosts: &mut [Host]) -> Result<()> {
    let nodes: HashMap<&str, &Record> = records.iter().filter_map(|it| Some((it.get("NodeName")?, it))).collect();
    let mut reduced = HashMap::new();
    for host in hosts {
        let Some(node) = nodes.get(host.name.as_str()) else { continue };
        host.drained |= node.get("State").is_some_and(|state| state.split('+').any(|flag| flag == "RESERVED"));

        // Slurm's CPUs are threads on some clusters and cores on others.
        let cores = host.shape.slots.len() as u64;
        let total = node.number::<u32>("CPUTot")?.map_or(cores, u64::from).max(1);
        let busy = (u64::from(node.number::<u32>("CPUAlloc")?.unwrap_or(0)) * cores).div_ceil(total);
        let open = (0..cores as u32).rev().filter(|core| !host.reserved_cores.contains(core));
        let taken: Vec<u32> = open.take(busy as usize).collect();
        host.reserved_cores.extend(taken);
        host.reserved_cores.sort_unstable();

        let memory = node.number::<u64>("AllocMem")?.unwrap_or(0).saturating_mul(1 << 20);
        let mut resources = node.get("AllocTRES").unwrap_or_default().split(',');
        let gpus = resources.find_map(|resource| resource.strip_prefix("gres/gpu=")?.parse().ok()).unwrap_or(0);
        if (memory, gpus) != (0, 0) {
            // The whole shape is kept alive, so that no other takes its address.
            let entry = reduced.entry((Arc::as_ptr(&host.shape), memory, gpus));
            let (_, shape) = entry.or_insert_with(|| (host.shape.clone(), Arc::new(less(&host.shape, memory, gpus))));
            host.shape = shape.clone();
        }
    }
    Ok(())
}

fn less(shape: &HostShape, memory: u64, gpus: usize) -> HostShape {
    let mut shape = HostShape { memory: shape.memory.map(|whole| whole.saturating_sub(memory)), ..shape.clone() };
    shape.keep_gpus(shape.devices.iter().filter(|device| device.kind == DeviceKind::Gpu).count().saturating_sub(gpus));
    shape
}
