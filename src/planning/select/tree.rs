//! The hosts that have places, and the switches, routers and islands above them.

use itertools::Itertools;

use super::offers::Offers;
use crate::machine::Network;
use crate::machine::hierarchy::switch_levels;

/// Nodes are numbered: the hosts, then the switches or routers, then the islands of routers.
pub(super) struct Tree<'a> {
    pub offers: &'a Offers<'a>,
    /// Only those with places.
    children: Vec<Vec<usize>>,
    parents: Vec<Option<usize>>,
    /// 0 for a leaf switch or a router.
    levels: Vec<u8>,
}

impl<'a> Tree<'a> {
    pub fn new(offers: &'a Offers<'a>) -> Self {
        let machine = offers.machine;
        let (hosts, attachments) = (machine.hosts().len(), machine.network().attachment_count());
        let mut parents = machine.hosts().iter().map(|host| Some(hosts + host.attachment as usize)).collect_vec();
        let offering = || (0..hosts).filter(|&host| offers.places[host] > 0);
        let levels = if let Network::Switches(switches) = machine.network() {
            parents.extend(switches.iter().map(|switch| switch.parent.map(|parent| hosts + parent as usize)));
            switch_levels(switches)
        } else {
            parents.resize(hosts + attachments + offers.island_count(), None);
            for host in offering() {
                parents[hosts + machine.hosts()[host].attachment as usize] =
                    Some(hosts + attachments + offers.island_of[host]);
            }
            (hosts..parents.len()).map(|node| u8::from(node >= hosts + attachments)).collect()
        };
        let mut children = vec![Vec::new(); parents.len()];
        for mut node in offering() {
            while let Some(parent) = parents[node] {
                children[parent].push(node);
                if children[parent].len() > 1 {
                    break;
                }
                node = parent;
            }
        }
        Self { offers, children, parents, levels }
    }

    pub fn host_count(&self) -> usize {
        self.offers.places.len()
    }

    pub fn children(&self, node: usize) -> &[usize] {
        &self.children[node]
    }

    /// The nodes above the hosts.
    pub fn groups(&self) -> std::ops::Range<usize> {
        self.host_count()..self.parents.len()
    }

    pub fn is_root(&self, node: usize) -> bool {
        self.parents[node].is_none()
    }

    pub fn level(&self, group: usize) -> u8 {
        self.levels[group - self.host_count()]
    }

    /// Between a group's children; `None` if they are routers.
    pub fn distance(&self, group: usize) -> Option<f64> {
        let (machine, level) = (self.offers.machine, self.level(group));
        match machine.network() {
            Network::Switches(_) => Some(machine.costs().at_switch(level.into())),
            _ => (level == 0).then_some(machine.costs().router),
        }
    }

    /// By node, the places on the hosts that have at least `least`.
    pub fn places(&self, least: u32) -> Vec<u32> {
        let mut places = vec![0; self.parents.len()];
        for (host, &own) in self.offers.places.iter().enumerate().filter(|&(_, &own)| own >= least) {
            std::iter::successors(Some(host), |&node| self.parents[node]).for_each(|node| places[node] += own);
        }
        places
    }

    /// The hosts with places under a node.
    pub fn hosts_under(&self, node: usize) -> Vec<usize> {
        if node < self.host_count() {
            vec![node]
        } else {
            self.children(node).iter().flat_map(|&child| self.hosts_under(child)).collect()
        }
    }
}
