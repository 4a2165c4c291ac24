//! Picks, among placements that differ only by the machine's symmetries, the one that reads best: rank 0 on the first
//! host, and ranks ascending within a socket.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;
use itertools::Itertools;

use super::Problem;
use crate::machine::Network;
use crate::machine::hierarchy::Group;

pub(super) fn tidy(problem: &Problem, slots: &mut [u32]) {
    let machine = problem.machine;
    let mut first_task = vec![u32::MAX; machine.slot_count()];
    slots.iter().enumerate().rev().for_each(|(task, &slot)| first_task[slot as usize] = task as u32);
    let mut kind = vec![0; machine.slot_count()];
    problem.usable.iter().for_each(|&slot| kind[slot as usize] = machine.slot(slot).speed.to_bits());
    let mut tidier = Tidier {
        groups: &machine.hierarchy().groups,
        kind,
        first_task,
        outlines: Vec::new(),
        new_slot: (0..machine.slot_count() as u32).collect(),
    };
    tidier.outline_groups();
    let root = machine.hierarchy().root();
    match tidier.translation(problem) {
        Some(pairs) => pairs.into_iter().for_each(|(from, to)| tidier.relabel(from, to)),
        None => tidier.relabel(root, root),
    }
    slots.iter_mut().for_each(|slot| *slot = tidier.new_slot[*slot as usize]);
}

struct Tidier<'a> {
    groups: &'a [Group],
    /// By slot: slots of one kind can stand in for each other.
    kind: Vec<u64>,
    first_task: Vec<u32>,
    /// By group: its kind and its first task.
    outlines: Vec<(u64, u32)>,
    new_slot: Vec<u32>,
}

impl Tidier<'_> {
    fn outline_groups(&mut self) {
        for group in self.groups {
            let slots = group.slots.iter().map(|&slot| self.slot_outline(slot));
            let members = slots.chain(group.children.iter().map(|&child| self.outlines[child as usize]));
            let mut hasher = FixedState::default().build_hasher();
            group.distance.map(f64::to_bits).hash(&mut hasher);
            members.clone().map(|(kind, _)| kind).dedup_with_count().for_each(|run| run.hash(&mut hasher));
            self.outlines.push((hasher.finish(), members.map(|(_, task)| task).min().unwrap_or(u32::MAX)));
        }
    }

    fn slot_outline(&self, slot: u32) -> (u64, u32) {
        (self.kind[slot as usize], self.first_task[slot as usize])
    }

    /// Moves the tasks of group `from` to the like group `to`.
    fn relabel(&mut self, from: u32, to: u32) {
        let (source, target) = (&self.groups[from as usize], &self.groups[to as usize]);
        if self.outlines[from as usize].1 == u32::MAX {
            return;
        }
        for (old, new) in matched(&source.slots, &target.slots, |slot| self.slot_outline(slot)) {
            self.new_slot[old as usize] = new;
        }
        let children = match source.distance {
            Some(_) => matched(&source.children, &target.children, |child| self.outlines[child as usize]),
            None => source.children.iter().map(|&router| (router, router)).collect(),
        };
        children.into_iter().for_each(|(from, to)| self.relabel(from, to));
    }

    /// On a torus of like routers, where each goes in the shift that takes rank 0 to the first.
    fn translation(&self, problem: &Problem) -> Option<Vec<(u32, u32)>> {
        let (machine, root) = (problem.machine, self.groups.last()?);
        let Network::Grid { dims, wraps: true, .. } = machine.network() else { return None };
        let routers = &root.children;
        let are_alike = routers.iter().map(|&router| self.outlines[router as usize].0).all_equal();
        if root.distance.is_some() || routers.len() != machine.network().attachment_count() || !are_alike {
            return None;
        }
        let origin = machine.coordinates(*routers.iter().find(|&&router| self.outlines[router as usize].1 == 0)?);
        let shifted = |router: u32| {
            let axes =
                machine.coordinates(router).iter().zip(origin).zip(dims.iter().filter(|&&dim| dim > 1).collect_vec());
            routers[axes.rfold(0, |index, ((at, origin), dim)| index * dim + (at + dim - origin) % dim) as usize]
        };
        Some(routers.iter().map(|&router| (router, shifted(router))).collect())
    }
}

/// Pairs the members of each kind: `sources` by their first task, with `targets` in their own order.
fn matched(sources: &[u32], targets: &[u32], outline: impl Fn(u32) -> (u64, u32)) -> Vec<(u32, u32)> {
    let sources = sources.iter().map(|&source| (outline(source), source)).sorted_unstable().map(|(_, source)| source);
    sources.zip(targets.iter().copied().sorted_by_key(|&target| outline(target).0)).collect()
}
