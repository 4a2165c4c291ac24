//! The wires of a machine, and the one route that traffic takes between two hosts.

use std::borrow::Cow;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::machine::{Link, Network, RouterDistances, Switch, Wire, hierarchy::switch_levels};
use crate::{Error, Machine, Result};

/// Bytes per second at which a core copies a message, on a host whose memory bandwidth is not given.
pub(crate) const COPY_BANDWIDTH: f64 = 1e10;
/// Stands in for a link of no length, round which a route could circle for ever.
const SHORTEST_LINK: f64 = 1e-6;

/// One direction of a wire: twice the wire's number, plus 1 for the way down or back.
pub(crate) type Channel = u32;

/// What a wire joins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkKind {
    /// The cores of one host.
    Memory,
    /// A host and its switch or router.
    Nic,
    /// A switch and the one above it.
    Uplink,
    /// Two routers.
    Link,
}

/// Wires are numbered: each host's NIC, each host's memory, and then the network's.
pub(crate) struct Fabric<'a> {
    pub machine: &'a Machine,
    /// `(seconds per byte, latency)` of each wire; 0 where the machine does not say.
    speeds: Vec<(f64, f64)>,
    routing: Routing<'a>,
}

enum Routing<'a> {
    /// Up to the lowest common switch, and down.
    Tree { switches: &'a [Switch], levels: Vec<u8> },
    /// Along each axis in turn. Each router owns the wire to its next neighbour on each axis.
    Grid { dims: Vec<u32>, wraps: bool },
    /// A shortest path. `exits` holds each router's `(neighbour, length, channel)`.
    Shortest { links: &'a [Link], exits: Vec<Vec<(u32, f64, Channel)>>, distances: Cow<'a, RouterDistances> },
    /// A distance matrix names no wires between its routers.
    Direct,
}

/// Whether any wire has a bandwidth, so that time can be predicted.
pub(crate) fn has_bandwidths(machine: &Machine) -> bool {
    let known = |wire: &Wire| wire.bandwidth.is_some();
    machine.hosts().iter().any(|host| known(&host.nic) || known(&host.memory_wire))
        || match machine.network() {
            Network::Switches(switches) => switches.iter().any(|switch| known(&switch.uplink)),
            Network::Grid { wire, .. } => known(wire),
            Network::Links { links, .. } => links.iter().any(|link| known(&link.wire)),
            Network::Matrix { .. } => false,
        }
}

/// Refuses a machine without bandwidths, which `what` needs.
pub(crate) fn require_bandwidths(machine: &Machine, what: &str) -> Result<()> {
    let complaint =
        || Error::invalid(format!("{what} needs a machine with bandwidths, such as nic_bandwidth = \"100 Gbit/s\""));
    has_bandwidths(machine).then_some(()).ok_or_else(complaint)
}

impl<'a> Fabric<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        let speed = |wire: Wire| (wire.bandwidth.map_or(0.0, f64::recip), wire.latency.unwrap_or(0.0));
        let hosts = machine.hosts().iter();
        let memory = hosts.clone().map(|host| {
            let all_cores = COPY_BANDWIDTH * host.shape.slots.len() as f64;
            speed(Wire { bandwidth: host.memory_wire.bandwidth.or(Some(all_cores)), ..host.memory_wire })
        });
        let mut speeds = hosts.map(|host| speed(host.nic)).chain(memory).collect_vec();
        let routing = match machine.network() {
            Network::Switches(switches) => {
                speeds.extend(switches.iter().map(|switch| speed(switch.uplink)));
                Routing::Tree { switches, levels: switch_levels(switches) }
            }
            network @ Network::Grid { dims, wraps, wire } => {
                let dims = dims.iter().copied().filter(|&dim| dim > 1).collect_vec();
                speeds.extend(std::iter::repeat_n(speed(*wire), network.attachment_count() * dims.len()));
                Routing::Grid { dims, wraps: *wraps }
            }
            Network::Links { links, .. } => {
                speeds.extend(links.iter().map(|link| speed(link.wire)));
                shortest_routing(machine, links)
            }
            Network::Matrix { .. } => Routing::Direct,
        };
        Self { machine, speeds, routing }
    }

    pub fn channel_count(&self) -> usize {
        2 * self.speeds.len()
    }

    /// 0 if the channel has no limit.
    #[inline]
    pub fn seconds_per_byte(&self, channel: Channel) -> f64 {
        self.speeds[channel as usize / 2].0
    }

    #[inline]
    pub fn latency(&self, channel: Channel) -> f64 {
        self.speeds[channel as usize / 2].1
    }

    /// The channel that all traffic inside a host shares.
    #[inline]
    pub fn memory(&self, host: usize) -> Channel {
        2 * (self.machine.hosts().len() + host) as u32
    }

    /// Whether each message inside a host is also held to [`COPY_BANDWIDTH`].
    #[inline]
    pub fn limits_copies(&self, host: usize) -> bool {
        self.machine.hosts()[host].memory_wire.bandwidth.is_none()
    }

    /// Replaces `route` with the channels from one host to another, and tells whether there is a way.
    #[inline]
    pub fn route(&self, from: usize, to: usize, route: &mut Vec<Channel>) -> bool {
        route.clear();
        if from == to {
            route.push(self.memory(from));
            return true;
        }
        let hosts = self.machine.hosts();
        let (a, b, first) = (hosts[from].attachment, hosts[to].attachment, 4 * hosts.len() as u32);
        route.push(2 * from as u32);
        let arrived = a == b
            || match &self.routing {
                Routing::Tree { switches, levels } => climb(switches, levels, a, b, first, route),
                Routing::Grid { dims, wraps } => {
                    follow_axes(dims, *wraps, a, b, first, route);
                    true
                }
                Routing::Shortest { exits, distances, .. } => descend(exits, distances, a, b, to, route),
                Routing::Direct => true,
            };
        route.push(2 * to as u32 + 1);
        arrived
    }

    pub fn kind(&self, channel: Channel) -> LinkKind {
        match (channel as usize / 2 / self.machine.hosts().len(), &self.routing) {
            (0, _) => LinkKind::Nic,
            (1, _) => LinkKind::Memory,
            (_, Routing::Tree { .. }) => LinkKind::Uplink,
            _ => LinkKind::Link,
        }
    }

    /// Such as `NIC n1 -> leaf1`, `uplink spine -> leaf1` or `link (0,1) -> (1,1)`.
    pub fn name(&self, channel: Channel) -> String {
        let (hosts, wire) = (self.machine.hosts(), channel as usize / 2);
        let place = |attachment: u32| self.machine.network().attachment_name(attachment);
        let (kind, mut ends) = match (wire.checked_sub(2 * hosts.len()), &self.routing) {
            (Some(wire), Routing::Tree { switches, .. }) => {
                ("uplink", [wire as u32, switches[wire].parent.unwrap_or(wire as u32)].map(place))
            }
            (Some(wire), Routing::Grid { dims, .. }) => {
                let (router, axis) = ((wire / dims.len()) as u32, wire % dims.len());
                let (stride, dim) = (dims[..axis].iter().product::<u32>(), dims[axis]);
                let at = router / stride % dim;
                ("link", [router, router - at * stride + (at + 1) % dim * stride].map(place))
            }
            (Some(wire), Routing::Shortest { links, .. }) => ("link", links[wire].ends.map(place)),
            _ if wire < hosts.len() => ("NIC", [hosts[wire].name.clone(), place(hosts[wire].attachment)]),
            _ => return format!("memory of {}", hosts[wire - hosts.len()].name),
        };
        ends.rotate_left(channel as usize % 2);
        format!("{kind} {}", ends.join(" -> "))
    }
}

fn shortest_routing<'a>(machine: &'a Machine, links: &'a [Link]) -> Routing<'a> {
    let (routers, hop) = (machine.network().attachment_count(), machine.costs().hop);
    let (lengths, distances) = if links.iter().all(|link| link.hops * hop > 0.0) {
        (links.iter().map(|link| link.hops * hop).collect_vec(), Cow::Borrowed(machine.router_distances()))
    } else {
        let links = links.iter().map(|link| Link { hops: link.hops.max(SHORTEST_LINK), ..link.clone() }).collect_vec();
        (links.iter().map(|link| link.hops).collect(), Cow::Owned(RouterDistances::of_links(routers, &links, 1.0)))
    };
    let mut exits = vec![Vec::new(); routers];
    for ((link, length), channel) in links.iter().zip(lengths).zip((4 * machine.hosts().len() as u32..).step_by(2)) {
        let [a, b] = link.ends;
        exits[a as usize].push((b, length, channel));
        exits[b as usize].push((a, length, channel + 1));
    }
    Routing::Shortest { links, exits, distances }
}

fn climb(switches: &[Switch], levels: &[u8], mut a: u32, mut b: u32, first: Channel, route: &mut Vec<Channel>) -> bool {
    let mut turn = route.len();
    while a != b {
        let going_down = levels[b as usize] < levels[a as usize];
        let lower = if going_down { &mut b } else { &mut a };
        let Some(parent) = switches[*lower as usize].parent else { return false };
        route.insert(turn, first + 2 * *lower + u32::from(going_down));
        turn += usize::from(!going_down);
        *lower = parent;
    }
    true
}

/// Goes the shorter way round each ring. Half way round, even coordinates go forwards and odd ones backwards.
fn follow_axes(dims: &[u32], wraps: bool, mut router: u32, goal: u32, first: Channel, route: &mut Vec<Channel>) {
    let mut stride = 1;
    for (axis, &dim) in (0..).zip(dims) {
        let (mut at, end) = (router / stride % dim, goal / stride % dim);
        let (ahead, ring_start) = ((end + dim - at) % dim, router - at * stride);
        let forwards = if wraps { 2 * ahead + at % 2 <= dim } else { end > at };
        while at != end {
            let next = (at + if forwards { 1 } else { dim - 1 }) % dim;
            let owner = ring_start + stride * if forwards { at } else { next };
            route.push(first + 2 * (owner * dims.len() as u32 + axis) + u32::from(!forwards));
            at = next;
        }
        router = ring_start + end * stride;
        stride *= dim;
    }
}

/// Among equally short ways on, the number of the receiving host chooses, as in InfiniBand's fat-tree routing.
fn descend(
    exits: &[Vec<(u32, f64, Channel)>],
    distances: &RouterDistances,
    mut router: u32,
    goal: u32,
    mut chooser: usize,
    route: &mut Vec<Channel>,
) -> bool {
    while router != goal {
        let left = distances.between(goal, router);
        let mut ways = exits[router as usize].iter().filter(|&&(next, length, _)| {
            let then = distances.between(goal, next);
            then < left && then + length <= left * (1.0 + 1e-9)
        });
        let count = ways.clone().count().max(1);
        let Some(&(next, _, channel)) = ways.nth(chooser % count) else { return false };
        route.push(channel);
        (router, chooser) = (next, chooser / count);
    }
    true
}
