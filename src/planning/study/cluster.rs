//! One cluster of a study, whole or damaged, and the machine that it is.

use std::sync::Arc;

use itertools::Itertools;

use super::{NetworkOption, Outlay, Study};
use crate::machine::{Costs, Host, HostShape, Network, Switch, Wire};
use crate::{Machine, Result};

/// What is bought.
#[derive(Debug, Clone)]
pub(super) struct Order {
    /// By node type.
    pub counts: Vec<u32>,
    pub network: usize,
}

/// Hosts on a network. The fastest types come first, so that a job that leaves hosts idle takes the first ones.
#[derive(Debug, Clone)]
pub(super) struct Cluster {
    pub members: Vec<Member>,
    pub network: usize,
    /// A router of a torus that traffic must go round.
    pub lost_router: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Member {
    /// Its node type.
    pub kind: usize,
    /// Among those of its type, from 1.
    pub number: u32,
    pub attachment: u32,
}

impl NetworkOption {
    fn hosts_on_each(&self) -> u32 {
        self.hosts_per_switch.unwrap_or(if self.torus.is_some() { 1 } else { u32::MAX })
    }

    /// With `leaves` leaf switches, if it is a tree.
    pub(super) fn build(&self, leaves: u32) -> Network {
        if let Some(dims) = &self.torus {
            return Network::Grid { dims: dims.clone(), wraps: true, wire: self.link };
        }
        let parent = (leaves > 1).then_some(leaves);
        let leaves = (1..=leaves).map(|leaf| Switch { name: format!("leaf{leaf}"), parent, uplink: self.link });
        let spine = parent.map(|_| Switch { name: "spine".into(), parent: None, uplink: Wire::default() });
        Network::Switches(leaves.chain(spine).collect())
    }
}

impl Order {
    pub fn hosts(&self) -> u32 {
        self.counts.iter().sum()
    }

    pub fn cores(&self, study: &Study) -> usize {
        study.nodes.iter().zip(&self.counts).map(|(node, &count)| node.cores() * count as usize).sum()
    }

    /// The numbers of switches or routers, and of links between them.
    pub fn switches_and_links(&self, study: &Study) -> (usize, usize) {
        let network = &study.networks[self.network];
        if let Some(dims) = &network.torus {
            let routers = dims.iter().product::<u32>() as usize;
            // A ring of two routers has one link, and a ring of one has none.
            return (routers, dims.iter().map(|&dim| routers * (dim as usize - 1).min(2) / 2).sum());
        }
        match self.hosts().div_ceil(network.hosts_on_each()) as usize {
            leaves @ 2.. => (leaves + 1, leaves),
            leaves => (leaves, 0),
        }
    }

    pub fn outlay(&self, study: &Study) -> Outlay {
        let (network, (switches, links)) = (&study.networks[self.network], self.switches_and_links(study));
        let nodes = study.nodes.iter().zip(&self.counts).map(|(node, &count)| (node.outlay, count as usize));
        let wiring =
            [(network.per_host, self.hosts() as usize), (network.per_switch, switches), (network.per_link, links)];
        nodes.chain(wiring).fold(Outlay::default(), |sum, (each, count)| Outlay {
            price: sum.price + each.price * count as f64,
            power: sum.power + each.power * count as f64,
        })
    }

    pub fn cluster(&self, study: &Study) -> Cluster {
        let speed = |&kind: &usize| study.nodes[kind].speeds().1;
        let kinds = (0..self.counts.len()).sorted_by(|a, b| speed(b).total_cmp(&speed(a)));
        let hosts = kinds.flat_map(|kind| (1..=self.counts[kind]).map(move |number| (kind, number)));
        let each = study.networks[self.network].hosts_on_each();
        let members = (0..).zip(hosts).map(|(index, (kind, number))| Member { kind, number, attachment: index / each });
        Cluster { members: members.collect(), network: self.network, lost_router: None }
    }
}

impl Member {
    pub fn name(&self, study: &Study) -> String {
        format!("{}-{}", study.nodes[self.kind].host.name, self.number)
    }
}

impl Cluster {
    pub fn cores(&self, study: &Study) -> usize {
        let kinds = self.members.chunk_by(|a, b| a.kind == b.kind);
        kinds.map(|members| study.nodes[members[0].kind].cores() * members.len()).sum()
    }

    /// The switches or routers up to the last that has a host.
    pub fn attachments(&self) -> u32 {
        self.members.last().map_or(0, |member| member.attachment + 1)
    }

    /// Its first `hosts` hosts, with the `shapes` of their types. The costs are the defaults, so that one plan serves networks of any speed.
    pub fn machine(&self, study: &Study, shapes: &[Arc<HostShape>], hosts: usize) -> Result<Machine> {
        let (option, members) = (&study.networks[self.network], &self.members[..hosts]);
        let host = |member: &Member| {
            let (node, shape) = (&study.nodes[member.kind], shapes[member.kind].clone());
            Host {
                name: member.name(study),
                attachment: member.attachment,
                nic: node.nic(option),
                shape,
                ..node.host.clone()
            }
        };
        let mut network = option.build(members.last().map_or(1, |member| member.attachment + 1));
        if let Some(lost) = self.lost_router {
            let routers = (0..network.attachment_count() as u32).map(|router| network.attachment_name(router));
            let links = network.links().iter().filter(|link| !link.ends.contains(&lost)).cloned().collect();
            network = Network::Links { routers: routers.collect(), links };
        }
        Machine::new(members.iter().map(host).collect(), network, Costs::default())
    }
}
