//! Each host's capacity, ρ and p, on the graph of the network's links.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::potential;
use crate::machine::hierarchy::switch_levels;
use crate::machine::{Host, Network};
use crate::{Machine, Result, TaskGraph};

/// The ρ of a switch or an empty router, as a share of the smallest host's: p needs every ρ to be positive.
const EMPTY_SHARE: f64 = 0.01;

/// What the method sees of one host.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct HostWeight {
    /// The sum of its slots' speeds.
    pub capacity: f64,
    /// Its share of the machine's capacity.
    pub rho: f64,
    /// The potential p at its vertex.
    pub potential: f64,
}

/// The weights of every host, in order. Hosts on one router have that router's p.
pub fn host_weights(machine: &Machine) -> Result<Vec<HostWeight>> {
    let capacities = machine.hosts().iter().map(Host::capacity).collect_vec();
    let total: f64 = capacities.iter().sum();
    let graph = unnamed_graph(machine, &capacities)?;
    let potential = potential(&graph, graph.loads());
    let weights =
        |(host, capacity)| HostWeight { capacity, rho: capacity / total, potential: potential[vertex(machine, host)] };
    Ok(capacities.into_iter().enumerate().map(weights).collect())
}

/// The graph of the network's links, with names, and with ρ as its loads.
///
/// In a tree, the switches and then the hosts are the vertices. Otherwise the routers are, each with the ρ of its hosts.
/// A link weighs its share of the highest bandwidth if all bandwidths are known, and else 1 ÷ the distance across it.
pub fn machine_graph(machine: &Machine) -> Result<TaskGraph> {
    let (hosts, network) = (machine.hosts(), machine.network());
    let graph = unnamed_graph(machine, &hosts.iter().map(Host::capacity).collect_vec())?;
    let carried = (0..hosts.len()).into_group_map_by(|&host| vertex(machine, host));
    let name = |vertex| match carried.get(&vertex).map(Vec::as_slice) {
        Some(&[only]) => hosts[only].name.clone(),
        _ => network.attachment_name(vertex as u32),
    };
    let names = (0..graph.task_count()).map(name).collect();
    graph.with_names(names)
}

fn vertex(machine: &Machine, host: usize) -> usize {
    match machine.network() {
        Network::Switches(switches) => switches.len() + host,
        _ => machine.hosts()[host].attachment as usize,
    }
}

fn unnamed_graph(machine: &Machine, capacities: &[f64]) -> Result<TaskGraph> {
    let total: f64 = capacities.iter().sum();
    let mut rho = vec![0.0; machine.network().attachment_count().max(vertex(machine, capacities.len() - 1) + 1)];
    capacities.iter().enumerate().for_each(|(host, capacity)| rho[vertex(machine, host)] += capacity / total);
    let empty = EMPTY_SHARE * capacities.iter().copied().fold(total, f64::min) / total;
    rho.iter_mut().for_each(|rho| *rho = rho.max(empty));

    let edges = edges(machine);
    let fastest = edges.iter().try_fold(0.0, |fastest, edge| Some(edge.bandwidth?.max(fastest)));
    let weight = |edge: &Edge| match edge.bandwidth.zip(fastest) {
        Some((bandwidth, fastest)) => bandwidth / fastest,
        None if edge.distance > 0.0 => edge.distance.recip().min(1e15),
        None => 0.0,
    };
    TaskGraph::from_pairs(rho.len(), edges.iter().map(|edge| (edge.ends[0], edge.ends[1], weight(edge))))?
        .with_loads(rho)
}

struct Edge {
    ends: [u32; 2],
    bandwidth: Option<f64>,
    distance: f64,
}

fn edges(machine: &Machine) -> Vec<Edge> {
    let (network, costs) = (machine.network(), machine.costs());
    match network {
        Network::Switches(switches) => {
            let levels = switch_levels(switches);
            let up = |ends: [u32; 2], bandwidth| Edge {
                ends,
                bandwidth,
                distance: costs.at_switch(levels[ends[1] as usize].into()),
            };
            let hosts = (switches.len() as u32..).zip(machine.hosts());
            let nics = hosts.map(|(vertex, host)| up([vertex, host.attachment], host.nic.bandwidth));
            network.links().iter().map(|link| up(link.ends, link.wire.bandwidth)).chain(nics).collect()
        }
        Network::Matrix { size, distances } => {
            let pair = |(a, b)| Edge { ends: [a as u32, b as u32], bandwidth: None, distance: distances[a * size + b] };
            (0..*size).tuple_combinations().map(pair).collect()
        }
        _ => (network.links().iter())
            .map(|link| Edge { ends: link.ends, bandwidth: link.wire.bandwidth, distance: link.hops * costs.hop })
            .collect(),
    }
}
