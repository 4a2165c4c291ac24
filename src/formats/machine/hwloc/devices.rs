//! The GPUs and NICs in lstopo's XML, and the NUMA nodes next to them.

use itertools::Itertools;
use roxmltree::Node;

use super::{Xml, info, is_object, objects};
use crate::Result;
use crate::machine::{Device, DeviceKind, Slot};

/// The most devices of one kind that a host may have.
const MAX_DEVICES: usize = 1024;
/// What hwloc calls a GPU under each runtime, followed by the runtime's number for it.
const RUNTIMES: [&str; 4] = ["cuda", "nvml", "rsmi", "ze"];

pub(super) fn read(xml: &Xml, machine: Node, slots: &[Slot]) -> Result<Vec<Device>> {
    let mut cards = objects(machine, &["PCIDev"]).collect_vec();
    cards.sort_by_key(|card| card.attribute("pci_busid"));
    let mut gpus = cards.iter().copied().filter(|&card| is_gpu(card)).collect_vec();
    if gpus.is_empty() {
        // A GPU on the processor's own fabric is under no PCI device.
        gpus.extend(
            objects(machine, &["OSDev"])
                .filter_map(|node| Some((node, runtime_number(node)?)))
                .unique_by(|it| it.1)
                .map(|it| it.0),
        );
    }
    let nics = cards
        .iter()
        .copied()
        .filter(|&card| ["02", "0c06"].iter().any(|class| pci_type(card).starts_with(class)))
        .collect_vec();
    if gpus.len().max(nics.len()) > MAX_DEVICES {
        return Err(xml.error(machine, format!("GPUs or NICs are past the limit of {MAX_DEVICES}")));
    }
    // Without a runtime's numbers, the order on the bus is the one that nvidia-smi and rocm-smi use.
    let numbers: Option<Vec<u32>> = gpus.iter().map(|&gpu| runtime_number(gpu)).collect();
    let numbers =
        numbers.filter(|numbers| numbers.iter().all_unique()).unwrap_or_else(|| (0..gpus.len() as u32).collect());
    let gpus =
        numbers.into_iter().zip(gpus).sorted_by_key(|gpu| gpu.0).map(|(index, node)| (DeviceKind::Gpu, index, node));
    let nics = (0..).zip(nics).map(|(index, node)| (DeviceKind::Nic, index, node));
    let device = |(kind, index, node)| Ok(Device { kind, name: name(node), index, numa: nearest(xml, node, slots)? });
    gpus.chain(nics).map(device).collect()
}

/// As in `0302 [10de:15f9] ...`: the class, then the vendor and model.
fn pci_type<'a>(card: Node<'a, 'a>) -> &'a str {
    card.attribute("pci_type").unwrap_or_default()
}

/// A server's management chip is a VGA controller too, so that class alone is not enough.
fn is_gpu(card: Node) -> bool {
    let classes = ["0302", "0380", "1200 [1002", "0300 [10de"];
    classes.iter().any(|class| pci_type(card).starts_with(class)) || runtime_number(card).is_some()
}

fn runtime_number(device: Node) -> Option<u32> {
    let names = || objects(device, &["OSDev"]).filter_map(|node| node.attribute("name"));
    RUNTIMES.iter().find_map(|runtime| names().find_map(|name| name.strip_prefix(runtime)?.parse().ok()))
}

fn name(device: Node) -> String {
    let parts = || objects(device, &["OSDev"]);
    let model = parts().find_map(|part| info(part, "GPUModel"));
    let os_name = parts().filter_map(|part| part.attribute("name")).last();
    model.or(os_name).or(device.attribute("pci_busid")).unwrap_or_default().into()
}

/// The NUMA nodes under the closest object that has CPUs; none if that is all of them.
fn nearest(xml: &Xml, device: Node, slots: &[Slot]) -> Result<Vec<u32>> {
    let holder = device
        .ancestors()
        .find(|&node| node.has_attribute("cpuset") && !is_object(node, &["PCIDev", "OSDev", "Bridge"]));
    let cpus = holder.map(|holder| xml.bitmap(holder, "cpuset")).transpose()?.flatten().unwrap_or_default();
    let is_near = |slot: &&Slot| cpus.has(slot.cpus[0]);
    if slots.iter().all(|slot| is_near(&slot)) {
        return Ok(Vec::new());
    }
    Ok(slots.iter().filter(is_near).map(|slot| slot.numa).sorted().dedup().collect())
}
