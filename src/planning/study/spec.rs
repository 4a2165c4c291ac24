//! What a capacity study asks: the jobs, and the nodes and networks to choose from.

use std::sync::Arc;

use itertools::Itertools;

use crate::machine::{Host, HostShape, MAX_HOSTS, MAX_SLOTS, Slot, Wire};
use crate::{Error, Job, Result};

/// The most candidates in one study.
pub const MAX_CANDIDATES: usize = 100_000;

/// Jobs, and the clusters that might run them: every choice of a count for each node type and a network option.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Study {
    /// They run one after another, each with the whole cluster to itself.
    pub jobs: Vec<StudyJob>,
    /// The types of node.
    pub nodes: Vec<NodeType>,
    /// The network options.
    pub networks: Vec<NetworkOption>,
    /// Seconds for all jobs.
    pub deadline: Option<f64>,
    /// The highest price.
    pub budget: Option<f64>,
    /// The most watts.
    pub max_power: Option<f64>,
    /// Whether candidates that a bound rules out are skipped.
    pub skip: bool,
    /// Whether the loss of each host and switch is tried.
    pub losses: bool,
}

/// One job of a [`Study`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StudyJob {
    /// Its name.
    pub name: String,
    /// Its tasks, traffic and timing.
    pub job: Job,
    /// How many times it runs.
    pub runs: u32,
    /// Seconds for all of its runs.
    pub deadline: Option<f64>,
    /// Whether tasks may share cores where there are too few.
    pub oversubscribe: bool,
    /// The job at each size of its scaling curve.
    pub sizes: Vec<Job>,
    /// What its sizes have in common.
    pub scaling: Scaling,
}

/// What the sizes of a job have in common.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scaling {
    /// The total work.
    #[default]
    Strong,
    /// The work of a rank.
    Weak,
}

/// What one part costs to buy and to run.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Outlay {
    /// In any one currency.
    pub price: f64,
    /// Watts.
    pub power: f64,
}

/// A type of node that could be bought.
#[derive(Debug, Clone)]
pub struct NodeType {
    /// One such node, under the type's name. If its NIC is slower than a network, that holds.
    pub host: Host,
    /// The counts to try.
    pub counts: Vec<u32>,
    /// Of one node.
    pub outlay: Outlay,
}

/// A network that could be bought: leaf switches under one spine, or a torus of routers.
#[derive(Debug, Clone)]
pub struct NetworkOption {
    /// Its name.
    pub name: String,
    /// From each host to its switch or router.
    pub nic: Wire,
    /// Hosts fill the switches or routers in turn. Without a count, a tree is one switch and a router has one host.
    pub hosts_per_switch: Option<u32>,
    /// The routers along each axis, for a torus.
    pub torus: Option<Vec<u32>>,
    /// From each leaf to the spine, or between two routers, with all of its cables together.
    pub link: Wire,
    /// Of each host's adapter and cable.
    pub per_host: Outlay,
    /// Of each leaf, spine or router.
    pub per_switch: Outlay,
    /// Of each `link`.
    pub per_link: Outlay,
}

impl StudyJob {
    /// One run with no deadline of its own, and no scaling curve.
    pub fn new(name: impl Into<String>, job: Job) -> Self {
        let (name, scaling) = (name.into(), Scaling::Strong);
        Self { name, job, runs: 1, deadline: None, oversubscribe: false, sizes: Vec::new(), scaling }
    }
}

impl Study {
    /// With no deadline and no limits.
    pub fn new(jobs: Vec<StudyJob>, nodes: Vec<NodeType>, networks: Vec<NetworkOption>) -> Self {
        Self { jobs, nodes, networks, deadline: None, budget: None, max_power: None, skip: true, losses: true }
    }

    /// Refuses a study that is empty or past the limits.
    pub(crate) fn check(&self) -> Result<()> {
        let require = |holds: bool, complaint: String| if holds { Ok(()) } else { Err(Error::Invalid(complaint)) };
        let names = [
            ("job", self.jobs.iter().map(|job| &job.name).collect_vec()),
            ("node type", self.nodes.iter().map(|node| &node.host.name).collect()),
            ("network", self.networks.iter().map(|network| &network.name).collect()),
        ];
        for (what, names) in names {
            require(!names.is_empty(), format!("a study needs at least one {what}"))?;
            if let Some(name) = names.into_iter().duplicates().next() {
                return Err(Error::invalid(format!("more than one {what} is named {name:?}")));
            }
        }
        let candidates =
            self.nodes.iter().map(|node| node.counts.len() as f64).product::<f64>() * self.networks.len() as f64;
        require(
            candidates <= MAX_CANDIDATES as f64,
            format!("{candidates} candidates are past the limit of {MAX_CANDIDATES}; try larger steps"),
        )?;
        let most = |node: &NodeType| node.counts.iter().max().map_or(0, |&count| count as usize);
        let hosts: usize = self.nodes.iter().map(most).sum();
        let slots: usize = self.nodes.iter().map(|node| most(node) * node.host.shape.slots.len()).sum();
        require(candidates > 0.0 && hosts > 0, "no candidate has any nodes".into())?;
        require(
            hosts <= MAX_HOSTS && slots <= MAX_SLOTS,
            format!("the largest candidate is past the limit of {MAX_HOSTS} hosts and {MAX_SLOTS} cores"),
        )?;
        for NetworkOption { name, nic, hosts_per_switch, torus, .. } in &self.networks {
            require(nic.bandwidth.is_some(), format!("network {name:?} has no bandwidth"))?;
            require(*hosts_per_switch != Some(0), format!("network {name:?} has 0 hosts_per_switch"))?;
            let routers = torus.iter().flatten().map(|&dim| f64::from(dim)).product::<f64>();
            require(
                (1.0..=MAX_HOSTS as f64).contains(&routers),
                format!("the torus of network {name:?} must have 1 to {MAX_HOSTS} routers"),
            )?;
        }
        self.jobs.iter().flat_map(|job| job.sizes.iter().chain([&job.job])).try_for_each(|job| job.timing.check())
    }
}

impl NodeType {
    /// The most tasks that have a core each.
    pub(super) fn cores(&self) -> usize {
        let free = self.host.shape.slots.iter().filter(|slot| !self.host.reserved_cores.contains(&slot.core)).count();
        free.min(self.host.max_tasks.map_or(usize::MAX, |count| count as usize))
    }

    /// Of its slowest and its fastest core.
    pub(super) fn speeds(&self) -> (f64, f64) {
        let speeds = self.host.shape.slots.iter().map(|slot| slot.speed);
        speeds.minmax().into_option().unwrap_or((1.0, 1.0))
    }

    /// Its inside without sockets, NUMA nodes or caches, which take time to plan for and mean nothing to the prediction.
    pub(super) fn flat_shape(&self) -> Arc<HostShape> {
        let slots = self.host.shape.slots.iter().map(|slot| Slot { cache: 0, numa: 0, socket: 0, ..slot.clone() });
        Arc::new(HostShape { slots: slots.collect(), ..HostShape::default() })
    }

    /// Its NIC on a network.
    pub(super) fn nic(&self, network: &NetworkOption) -> Wire {
        let wires = [self.host.nic, network.nic];
        Wire {
            bandwidth: wires.iter().filter_map(|wire| wire.bandwidth).reduce(f64::min),
            latency: wires.iter().filter_map(|wire| wire.latency).reduce(f64::max),
        }
    }
}
