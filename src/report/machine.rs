//! A machine drawn as a tree, with capacities and ρ.

use std::sync::Arc;

use itertools::Itertools;

use crate::Machine;
use crate::formats::hostlist;
use crate::machine::{DeviceKind, Host, Network, Slot};
use crate::text::{amount, columns, counted, ranges};

/// One line of the drawing, and those below it.
struct Branch {
    name: String,
    slots: usize,
    capacity: f64,
    remark: String,
    below: Vec<Branch>,
}

impl Branch {
    fn of_slots<'a>(name: String, slots: impl IntoIterator<Item = &'a Slot>, remark: String) -> Self {
        let (slots, capacity) = slots.into_iter().fold((0, 0.0), |(count, sum), slot| (count + 1, sum + slot.speed));
        Self { name, slots, capacity, remark, below: Vec::new() }
    }

    fn over(name: String, below: Vec<Branch>, remark: String) -> Self {
        let (slots, capacity) = (below.iter().map(|it| it.slots).sum(), below.iter().map(|it| it.capacity).sum());
        Self { name, slots, capacity, remark, below }
    }

    fn draw(&self, lead: &str, indent: &str, total: f64, rows: &mut Vec<[String; 5]>) {
        let figures = [self.slots as f64, self.capacity, self.capacity / total].map(amount);
        let [slots, capacity, rho] = figures;
        rows.push([format!("{lead}{}", self.name), slots, capacity, rho, self.remark.clone()]);
        for (index, branch) in self.below.iter().enumerate() {
            let (fork, rail) = if index + 1 == self.below.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            branch.draw(&format!("{indent}{fork}"), &format!("{indent}{rail}"), total, rows);
        }
    }
}

/// The switches or routers with their hosts, like hosts on one line. A lone host is drawn down to its cores.
pub fn machine(machine: &Machine) -> String {
    let (hosts, network) = (machine.hosts(), machine.network());
    let roots = match (hosts, network) {
        ([host], _) => vec![Branch { below: inside(&host.shape.slots.iter().collect_vec(), 0), ..like_hosts(&[host]) }],
        (_, Network::Switches(_)) => switches(machine),
        _ => vec![routers(machine)],
    };
    let (total, mut rows) = (roots.iter().map(|root| root.capacity).sum(), Vec::new());
    roots.iter().for_each(|root| root.draw("", "", total, &mut rows));
    let islands = if roots.len() > 1 { format!(", on {} separate islands", roots.len()) } else { String::new() };
    format!(
        "{}\n{}, {}{islands}\ncosts: {}\n",
        columns(["", "slots", "capacity", "ρ", ""], rows),
        counted(hosts.len(), "host"),
        counted(machine.slot_count(), "slot"),
        costs(machine)
    )
}

/// The levels at which slots meet.
fn costs(machine: &Machine) -> String {
    let groups = machine.hierarchy().groups.iter().filter(|group| group.slots.len() != 1);
    let levels = groups.map(|group| (group.level, group.distance)).unique_by(|it| it.0).sorted_by_key(|it| it.0);
    let costs = levels.filter_map(|(level, distance)| match distance {
        Some(distance) => distance.is_finite().then(|| format!("{level} {}", amount(distance))),
        None if matches!(machine.network(), Network::Matrix { .. }) => Some("then the matrix".into()),
        None => Some(format!("hop {}", amount(machine.costs().hop))),
    });
    costs.pad_using(1, |_| "none".into()).join(", ")
}

fn switches(machine: &Machine) -> Vec<Branch> {
    let network = machine.network();
    let mut hosts = machine.hosts().iter().into_group_map_by(|host| host.attachment);
    let mut children = network.links().iter().map(|link| (link.ends[1], link.ends[0])).into_group_map();
    let mut is_root = vec![true; network.attachment_count()];
    children.values().flatten().for_each(|&child| is_root[child as usize] = false);
    let mut parts = |switch| (hosts.remove(&switch).unwrap_or_default(), children.remove(&switch).unwrap_or_default());
    (0..).zip(is_root).filter(|root| root.1).filter_map(|(root, _)| switch(network, root, &mut parts)).collect()
}

/// `None` if no host is below it. `parts` gives the hosts and the switches on a switch.
fn switch<'a>(network: &Network, id: u32, parts: &mut impl FnMut(u32) -> (Vec<&'a Host>, Vec<u32>)) -> Option<Branch> {
    let (hosts, children) = parts(id);
    let mut below = hosts.chunk_by(|a, b| are_alike(a, b)).map(like_hosts).collect_vec();
    below.extend(children.into_iter().filter_map(|child| switch(network, child, parts)));
    let name = network.attachment_name(id).rsplit('/').next().unwrap_or_default().into();
    (!below.is_empty()).then(|| Branch::over(name, below, String::new()))
}

fn routers(machine: &Machine) -> Branch {
    let (network, hosts) = (machine.network(), machine.hosts().iter().collect_vec());
    let below = hosts.chunk_by(|a, b| are_alike(a, b)).map(|like| {
        let ends = [like[0], like[like.len() - 1]].map(|host| network.attachment_name(host.attachment));
        let branch = like_hosts(like);
        Branch { remark: format!("{}; at {}", branch.remark, ends.iter().dedup().join(" to ")), ..branch }
    });
    let name = match network {
        Network::Grid { dims, wraps, .. } => {
            format!("{} {}", if *wraps { "torus" } else { "mesh" }, dims.iter().join("x"))
        }
        Network::Links { links, .. } => counted(links.len(), "link"),
        _ => "distance matrix".into(),
    };
    Branch::over(name, below.collect(), format!("with {}", counted(network.attachment_count(), "router")))
}

fn are_alike(a: &Host, b: &Host) -> bool {
    (Arc::ptr_eq(&a.shape, &b.shape) || a.shape == b.shape)
        && (a.drained, a.max_tasks, &a.reserved_cores, &a.features)
            == (b.drained, b.max_tasks, &b.reserved_cores, &b.features)
}

fn like_hosts(hosts: &[&Host]) -> Branch {
    let Host { shape, max_tasks, reserved_cores, drained, features, .. } = hosts[0];
    let count = |key: fn(&Slot) -> u32| shape.slots.iter().map(key).unique().count();
    let devices = |kind, noun| {
        Some(shape.devices.iter().filter(|it| it.kind == kind).count()).filter(|&n| n > 0).map(|n| counted(n, noun))
    };
    let speeds = shape.slots.iter().map(|slot| slot.speed).sorted_by(f64::total_cmp).dedup().collect_vec();
    let facts = [
        Some(counted(count(|slot| slot.socket), "socket")),
        Some(counted(count(|slot| slot.core), "core")),
        Some(format!("speed {}", [speeds[0], speeds[speeds.len() - 1]].into_iter().dedup().map(amount).join(" to "))),
        shape.memory.map(|bytes| format!("{} GiB", amount(bytes as f64 / f64::from(1 << 30)))),
        devices(DeviceKind::Gpu, "GPU"),
        devices(DeviceKind::Nic, "NIC"),
        (!features.is_empty()).then(|| features.join(", ")),
        max_tasks.map(|tasks| format!("at most {}", counted(tasks as usize, "task"))),
        (!reserved_cores.is_empty()).then(|| format!("reserved {}", ranges(reserved_cores.iter().copied()))),
        drained.then(|| "drained".into()),
    ];
    let each = if hosts.len() > 1 { "each with" } else { "with" };
    let name = hostlist::compress(hosts.iter().map(|host| &host.name));
    Branch::of_slots(
        name,
        hosts.iter().flat_map(|host| &host.shape.slots),
        format!("{each} {}", facts.iter().flatten().join(", ")),
    )
}

/// The sockets, NUMA nodes and caches from `depth` down, where there are several, and then the cores of each speed.
fn inside(slots: &[&Slot], depth: usize) -> Vec<Branch> {
    type Key = fn(&Slot) -> u32;
    let levels: [(&str, Key); 3] = [("socket", |it| it.socket), ("NUMA node", |it| it.numa), ("cache", |it| it.cache)];
    let Some(&(noun, key)) = levels.get(depth) else {
        let cores = |like: &[&Slot]| {
            let cpus = ranges(like.iter().flat_map(|slot| slot.cpus.iter().copied()).sorted());
            let name = format!("cores {}", ranges(like.iter().map(|slot| slot.core).dedup()));
            Branch::of_slots(name, like.iter().copied(), format!("speed {}, CPUs {cpus}", amount(like[0].speed)))
        };
        return slots.chunk_by(|a, b| a.speed == b.speed).map(cores).collect();
    };
    let parts = slots.iter().copied().into_group_map_by(|slot| key(slot));
    if parts.len() == 1 {
        return inside(slots, depth + 1);
    }
    let branch =
        |(id, part): (u32, Vec<&Slot>)| Branch::over(format!("{noun} {id}"), inside(&part, depth + 1), String::new());
    parts.into_iter().sorted_by_key(|part| part.0).map(branch).collect()
}
