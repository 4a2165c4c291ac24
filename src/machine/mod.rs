//! Slots, hosts, networks and the distances between them.

mod default_costs;
pub(crate) mod hierarchy;
mod host;
mod meetings;
mod network;
mod routers;
mod validate;

use std::ops::Range;

pub(crate) use default_costs::GivenCosts;
use hierarchy::Hierarchy;
pub use hierarchy::Level;
pub(crate) use host::speed_classes;
pub use host::{Device, DeviceKind, Host, HostShape, Slot};
pub use network::{Costs, Dragonfly, Link, Network, Switch, Wire};
pub use routers::MAX_TABLED_ROUTERS;
pub(crate) use routers::RouterDistances;
pub use validate::{MAX_HOSTS, MAX_SLOTS, MAX_SWITCH_LEVELS};

use crate::{Error, Result};

/// A checked machine, which threads can share. Slots count from 0, host by host.
#[derive(Debug, Clone)]
pub struct Machine {
    hosts: Vec<Host>,
    network: Network,
    costs: Costs,
    first_slots: Vec<u32>,
    host_of_slot: Vec<u32>,
    hierarchy: Hierarchy,
    routers: RouterDistances,
}

impl Machine {
    /// Checks a description and prepares its distances.
    pub fn new(hosts: Vec<Host>, network: Network, costs: Costs) -> Result<Self> {
        validate::costs(&costs)?;
        validate::network(&network)?;
        let routers = RouterDistances::new(&network, costs.hop)?;
        Self::attach(hosts, network, costs, routers)
    }

    /// Other hosts on the same network, at the same costs and distances.
    pub fn with_hosts(&self, hosts: Vec<Host>) -> Result<Self> {
        Self::attach(hosts, self.network.clone(), self.costs.clone(), self.routers.clone())
    }

    /// Only the hosts with these indices, in the order given. Their slots count from 0 again, and keep their distances.
    pub fn part(&self, hosts: impl IntoIterator<Item = usize>) -> Result<Self> {
        self.with_hosts(hosts.into_iter().map(|host| self.hosts[host].clone()).collect())
    }

    /// The same machine with the cores of these slots reserved, as when other jobs hold them. Slots keep their numbers.
    pub fn without_slots(&self, slots: &[u32]) -> Result<Self> {
        let mut machine = self.clone();
        for &slot in slots {
            self.check_slot(slot)?;
            machine.hosts[self.host_of(slot)].reserved_cores.push(self.slot(slot).core);
        }
        for host in &mut machine.hosts {
            host.reserved_cores.sort_unstable();
            host.reserved_cores.dedup();
        }
        Ok(machine)
    }

    /// Refuses a slot that the machine does not have, on which the other methods would panic.
    pub fn check_slot(&self, slot: u32) -> Result<()> {
        match self.slot_count() {
            slots if (slot as usize) < slots => Ok(()),
            slots => Err(Error::invalid(format!("slot {slot} is past the machine's {slots} slots"))),
        }
    }

    fn attach(hosts: Vec<Host>, network: Network, costs: Costs, routers: RouterDistances) -> Result<Self> {
        validate::hosts(&hosts, network.attachment_count())?;
        let (mut first_slots, mut host_of_slot) = (vec![0], Vec::new());
        for (index, host) in hosts.iter().enumerate() {
            host_of_slot.extend(std::iter::repeat_n(index as u32, host.shape.slots.len()));
            first_slots.push(host_of_slot.len() as u32);
        }
        let hierarchy = Hierarchy::new(&hosts, &network, &costs);
        Ok(Self { hosts, network, costs, first_slots, host_of_slot, hierarchy, routers })
    }

    /// Hosts on one switch, at the default costs.
    pub fn flat(hosts: Vec<Host>) -> Result<Self> {
        Self::new(hosts, Network::one_switch(), Costs::default())
    }

    /// The hosts, in slot order.
    pub fn hosts(&self) -> &[Host] {
        &self.hosts
    }

    /// What joins the hosts.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The cost of each level.
    pub fn costs(&self) -> &Costs {
        &self.costs
    }

    /// The number of slots, at least 1.
    pub fn slot_count(&self) -> usize {
        self.host_of_slot.len()
    }

    /// The slots of the host with this index.
    pub fn slots_of(&self, host: usize) -> Range<u32> {
        self.first_slots[host]..self.first_slots[host + 1]
    }

    /// The index of a slot's host.
    #[inline]
    pub fn host_of(&self, slot: u32) -> usize {
        self.host_of_slot[slot as usize] as usize
    }

    /// A slot's core, CPUs and speed.
    #[inline]
    pub fn slot(&self, slot: u32) -> &Slot {
        let host = self.host_of(slot);
        &self.hosts[host].shape.slots[(slot - self.first_slots[host]) as usize]
    }

    /// The cost of one unit of traffic between two slots: 0 within a slot, and infinite between islands.
    #[inline]
    pub fn distance(&self, a: u32, b: u32) -> f64 {
        self.separation(a, b).map_or(0.0, |(_, distance)| distance)
    }

    /// The closest thing that two slots share, and their distance; `None` if they are one slot.
    #[inline]
    pub fn separation(&self, a: u32, b: u32) -> Option<(Level, f64)> {
        let leaves = &self.hierarchy.leaf_of_slot;
        (a != b).then(|| self.group_separation(leaves[a as usize], leaves[b as usize]))
    }

    /// As [`Self::separation`], for two groups of which neither holds the other, or for one leaf twice.
    #[inline]
    pub(crate) fn group_separation(&self, a: u32, b: u32) -> (Level, f64) {
        let Hierarchy { groups, meetings, levels, .. } = &self.hierarchy;
        let (level, distance) = levels[meetings.level(meetings.position(a), meetings.position(b))];
        let routed = || self.routers.between(groups[a as usize].attachment, groups[b as usize].attachment);
        (level, distance.unwrap_or_else(routed))
    }

    pub(crate) fn router_distances(&self) -> &RouterDistances {
        &self.routers
    }

    /// On a mesh or torus, a group's place along each axis that is longer than 1; otherwise empty.
    pub(crate) fn coordinates(&self, group: u32) -> &[u32] {
        self.routers.coordinates(self.hierarchy.groups[group as usize].attachment)
    }

    pub(crate) fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }
}
