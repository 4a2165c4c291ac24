//! Writing probed hosts as a machine file that needs no other file.

use itertools::Itertools;
use toml::Value;

use super::VERSION;
use crate::formats::hostlist;
use crate::machine::{Device, DeviceKind, Host, Slot};

/// The hosts' names, cores, memory, devices and reserved cores. Like hosts in a row share a table.
pub(crate) fn write_hosts(hosts: &[Host]) -> String {
    let mut text = format!("version = {VERSION}\n");
    for like in hosts.chunk_by(|a, b| a.shape == b.shape && a.reserved_cores == b.reserved_cores) {
        let Host { shape, reserved_cores, .. } = &like[0];
        let names = hostlist::compress(like.iter().map(|host| &host.name));
        text += &format!("\n[[nodes]]\nhosts = {}\n", Value::from(names));
        text.extend(shape.memory.map(|bytes| format!("memory = {}\n", size(bytes))));
        // An item for each line: launchers break long lines of output.
        list(&mut text, "numa_memory", shape.numa_memory.iter().map(|&bytes| size(bytes)));
        list(
            &mut text,
            "reserved_cores",
            reserved_cores.iter().chunks(16).into_iter().map(|mut cores| cores.join(", ")),
        );
        for (key, kind) in [("gpus", DeviceKind::Gpu), ("nics", DeviceKind::Nic)] {
            list(&mut text, key, shape.devices.iter().filter(|device| device.kind == kind).map(device));
        }
        list(&mut text, "cores", shape.slots.iter().map(core));
    }
    text
}

fn list(text: &mut String, key: &str, items: impl Iterator<Item = String>) {
    let items = items.map(|item| format!("  {item},\n")).collect::<String>();
    if !items.is_empty() {
        *text += &format!("{key} = [\n{items}]\n");
    }
}

/// Rounded down, since hosts of one type differ by a few pages.
fn size(bytes: u64) -> String {
    format!("\"{} MiB\"", bytes >> 20)
}

fn device(Device { name, index, numa, .. }: &Device) -> String {
    format!("{{ index = {index}, numa = {numa:?}, name = {} }}", Value::from(name.replace(char::is_control, " ")))
}

fn core(Slot { cpus, speed, cache, numa, socket, .. }: &Slot) -> String {
    format!("{{ cpus = {cpus:?}, socket = {socket}, numa = {numa}, cache = {cache}, speed = {speed:?} }}")
}
