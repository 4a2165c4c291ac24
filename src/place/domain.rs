//! The machine as one job sees it: nested domains that have room.

use super::Packing;
use crate::Machine;

/// The share of a domain's inner traffic that is expected to cross between its children.
const CROSSING: f64 = 0.3;

/// A bin, within which the choice of slot does not change the cost, or else two or more smaller domains.
pub(super) struct Domain {
    pub children: Vec<Domain>,
    /// A bin's slots.
    pub slots: Vec<u32>,
    /// The machine's group, from which distances are measured.
    pub group: u32,
    /// Between children; `None` if they are routers.
    pub distance: Option<f64>,
    /// The distance that traffic which stays inside is expected to travel.
    pub inner: f64,
    /// The number of bins in it.
    pub bins: usize,
    /// The room, then the supply of each further resource.
    pub supplies: Vec<f64>,
}

impl Domain {
    /// `None` if the group has no room. Where tasks share slots, each slot is a bin.
    pub fn of(machine: &Machine, group: u32, packing: &Packing, exclusive: bool) -> Option<Self> {
        let source = &machine.hierarchy().groups[group as usize];
        let bin = |slots: Vec<u32>| {
            let sum = |by_slot: &[f64]| slots.iter().map(|&slot| by_slot[slot as usize]).sum();
            let further = packing.resources.iter().map(|resource| sum(&resource.supply));
            let supplies = std::iter::once(sum(&packing.room)).chain(further).collect();
            let inner = if slots.len() > 1 { source.distance.unwrap_or(0.0) } else { 0.0 };
            Self { children: Vec::new(), slots, group, distance: Some(inner), inner, bins: 1, supplies }
        };
        let slots = source.slots.iter().copied().filter(|&slot| packing.room[slot as usize] > 0.0);
        let mut children: Vec<Self> = if !source.children.is_empty() {
            source.children.iter().filter_map(|&child| Self::of(machine, child, packing, exclusive)).collect()
        } else if exclusive {
            return Some(bin(slots.collect())).filter(|bin| !bin.slots.is_empty());
        } else {
            slots.map(|slot| bin(vec![slot])).collect()
        };
        if children.len() < 2 {
            return children.pop();
        }
        let total = |resource: usize| children.iter().map(|child| child.supplies[resource]).sum();
        let supplies = (0..=packing.resources.len()).map(total).collect();
        let below = children.iter().map(|child| child.inner).sum::<f64>() / children.len() as f64;
        let across = source.distance.unwrap_or_else(|| children[0].distance_to(&children[1], machine));
        let inner = below + CROSSING * (across - below);
        let bins = children.iter().map(|child| child.bins).sum();
        Some(Self { children, slots: Vec::new(), group, distance: source.distance, inner, bins, supplies })
    }

    pub fn room(&self) -> f64 {
        self.supplies[0]
    }

    #[inline]
    pub fn distance_to(&self, other: &Self, machine: &Machine) -> f64 {
        machine.group_separation(self.group, other.group).1
    }

    /// The children that tasks with these `needs` pack into: as few as leave them `headroom` times their size.
    pub fn children_for(&self, needs: &[f64], headroom: f64) -> Vec<&Self> {
        let suffices = |supplies: &[f64]| {
            supplies[0] >= needs[0] * headroom && supplies.iter().zip(needs).all(|(supply, need)| supply >= need)
        };
        let whole = self.children.iter().filter(|child| suffices(&child.supplies));
        if let Some(tightest) = whole.min_by(|a, b| a.spread_of(needs[0]).total_cmp(&b.spread_of(needs[0]))) {
            return vec![tightest];
        }
        // Which routers lie together is found by halving the network.
        if self.distance.is_none() {
            return self.children.iter().collect();
        }
        let scarce =
            (1..needs.len()).max_by(|&a, &b| (needs[a] * self.supplies[b]).total_cmp(&(needs[b] * self.supplies[a])));
        let scarce =
            scarce.filter(|&resource| needs[resource] * self.room() > needs[0] * self.supplies[resource]).unwrap_or(0);
        let mut order: Vec<usize> = (0..self.children.len()).collect();
        order.sort_by(|&a, &b| self.children[b].supplies[scarce].total_cmp(&self.children[a].supplies[scarce]));
        let mut gathered = vec![0.0; needs.len()];
        let enough = order.iter().position(|&child| {
            gathered.iter_mut().zip(&self.children[child].supplies).for_each(|(sum, supply)| *sum += supply);
            suffices(&gathered)
        });
        order.truncate(enough.map_or(order.len(), |last| last + 1));
        order.sort_unstable();
        order.into_iter().map(|child| &self.children[child]).collect()
    }

    /// How far the traffic of tasks of this total size is expected to travel in here.
    pub fn spread_of(&self, size: f64) -> f64 {
        let Some(largest) = self.children.iter().max_by(|a, b| a.room().total_cmp(&b.room())) else {
            return self.inner;
        };
        let (within, outside) = (largest.spread_of(size.min(largest.room())), (1.0 - largest.room() / size).max(0.0));
        within + outside * (self.inner - within)
    }

    /// The sum of the distances at this and each lower level, along the first children.
    pub fn depth_of_cost(&self) -> f64 {
        self.children.first().map_or(0.0, |child| self.step() + child.depth_of_cost())
    }

    /// What an edge costs more if it is cut here.
    pub fn step(&self) -> f64 {
        let below = self.children.iter().map(|child| child.inner).sum::<f64>() / self.children.len().max(1) as f64;
        ((self.inner - below) / CROSSING).max(0.0)
    }
}
