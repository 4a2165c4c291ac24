//! The costs that a description leaves out: from its bandwidths and latencies, or in order with those that it gives.

use super::hierarchy::switch_levels;
use super::{Costs, Host, Network, Wire};

/// The message size, in bytes, at which a latency is weighed against a bandwidth.
const MESSAGE_BYTES: f64 = 65536.0;
/// Stands in for a host's memory where nothing is known of it.
const USUAL_MEMORY: Wire = Wire { bandwidth: Some(100e9), latency: None };

/// As [`Costs`], with gaps.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct GivenCosts {
    /// Core, cache, NUMA node, socket and host.
    pub inside: [Option<f64>; 5],
    pub switch: Vec<f64>,
    pub router: Option<f64>,
    pub hop: Option<f64>,
}

impl GivenCosts {
    /// Fills the gaps with the defaults, moved where they would not lie between their given neighbours.
    pub fn complete(self, network: &Network) -> Costs {
        let usual = Costs::default();
        let defaults = [usual.core, usual.cache, usual.numa, usual.socket, usual.node];
        let inside = || self.inside.into_iter().zip(defaults);
        let tree = fill(inside().chain([(self.switch.first().copied(), usual.switch[0])]).collect());
        // Hosts on one router must be nearer than those on the nearest two routers.
        let shortest = |lengths: &mut dyn Iterator<Item = f64>| lengths.filter(|&length| length > 0.0).reduce(f64::min);
        let (hop, step) = match network {
            Network::Matrix { distances, .. } => (shortest(&mut distances.iter().copied()), 1.0),
            Network::Links { links, .. } => {
                (self.hop, shortest(&mut links.iter().map(|link| link.hops)).unwrap_or(1.0))
            }
            _ => (self.hop, 1.0),
        };
        let step = step.min(1.0);
        let routed =
            fill(inside().chain([(self.router, usual.router), (hop.map(|hop| hop * step), usual.hop)]).collect());
        let chain = if matches!(network, Network::Switches(_)) { &tree } else { &routed };
        let scaled = || usual.switch.iter().map(|cost| cost * tree[5] / usual.switch[0]).collect();
        Costs {
            core: chain[0],
            cache: chain[1],
            numa: chain[2],
            socket: chain[3],
            node: chain[4],
            switch: if self.switch.is_empty() { scaled() } else { self.switch },
            router: routed[5],
            hop: hop.unwrap_or(routed[6] / step),
        }
    }
}

/// Completes a rising chain of `(given, default)`.
fn fill(chain: Vec<(Option<f64>, f64)>) -> Vec<f64> {
    let anchor = |&(given, default): &(Option<f64>, f64)| Some((given?, default));
    let mut values = Vec::new();
    for run in chain.chunk_by(|a, b| a.0.is_none() && b.0.is_none()) {
        let (low, usual_low) = chain[..values.len()].last().and_then(anchor).unwrap_or((0.0, 0.0));
        let above = chain.get(values.len() + run.len()).and_then(anchor);
        let in_order = low < run[0].1 && above.is_none_or(|(high, _)| run[run.len() - 1].1 < high);
        values.extend(run.iter().map(|&(given, default)| match (given, above) {
            (Some(given), _) => given,
            _ if in_order => default,
            (_, Some((high, usual_high))) => low + (high - low) * (default - usual_low) / (usual_high - usual_low),
            (_, None) => default * low / usual_low,
        }));
    }
    values
}

impl Costs {
    /// The costs that follow from bandwidths and latencies, with the defaults where none are known.
    ///
    /// Each wire that a message crosses adds the time that the message takes on it, in units of its time in a host's
    /// memory. Wires of one level are averaged.
    pub fn from_wires(hosts: &[Host], network: &Network) -> Self {
        let unit = mean_time(hosts.iter().map(|host| host.memory_wire)).or(mean_time([USUAL_MEMORY])).unwrap_or(1.0);
        // Two digits after the point keep reports readable; a step is never rounded away.
        let add = |cost: f64, time: f64| (100.0 * (cost + (time / unit).max(0.01))).round() / 100.0;
        let usual = Self::default();
        let nic = mean_time(hosts.iter().map(|host| host.nic)).map(|time| add(usual.node, 2.0 * time));
        let mut given = GivenCosts::default();
        if let Network::Switches(switches) = network {
            let levels = switch_levels(switches);
            given.switch.push(nic.unwrap_or(usual.switch[0]));
            for level in 0..levels.iter().copied().fold(1, u8::max) {
                let here = switches.iter().zip(&levels).filter(|&(switch, &at)| at == level && switch.parent.is_some());
                let (below, at) = (given.switch[usize::from(level)], usize::from(level));
                given.switch.push(match mean_time(here.map(|(switch, _)| switch.uplink)) {
                    Some(time) => add(below, 2.0 * time),
                    None => below * usual.at_switch(at + 1) / usual.at_switch(at),
                });
            }
        } else {
            let link = match network {
                Network::Grid { wire, .. } => mean_time([*wire]),
                _ => mean_time(network.links().iter().map(|link| link.wire)),
            };
            given.router = nic.filter(|_| !matches!(network, Network::Matrix { .. }));
            given.hop = link.map(|time| add(nic.unwrap_or(usual.router), time));
        }
        given.complete(network)
    }
}

/// Seconds for each byte of a message, over the wires whose bandwidth is known.
fn mean_time(wires: impl IntoIterator<Item = Wire>) -> Option<f64> {
    let times =
        wires.into_iter().filter_map(|wire| Some(1.0 / wire.bandwidth? + wire.latency.unwrap_or(0.0) / MESSAGE_BYTES));
    let (sum, count) = times.fold((0.0, 0.0), |(sum, count), time| (sum + time, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
