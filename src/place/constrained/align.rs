//! Renaming parts of the machine that are alike, so that a placement agrees with some wishes at no change in cost.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;

use crate::limits::NOWHERE;
use crate::place::Problem;

/// An equally dear placement that puts many tasks on or near the slots in `wishes`, where [`NOWHERE`] is no wish.
pub(crate) fn align(problem: &Problem, slots: &[u32], wishes: &[u32]) -> Vec<u32> {
    let tree = Tree::new(problem);
    let mut images = vec![NOWHERE; problem.machine.slot_count()];
    let voters = slots.iter().copied().zip(wishes.iter().copied()).filter(|&(_, wish)| wish != NOWHERE).collect();
    let root = tree.node_of_group(problem.machine.hierarchy().root());
    tree.pair(root, root, voters, &mut images);
    slots.iter().map(|&slot| Some(images[slot as usize]).filter(|&image| image != NOWHERE).unwrap_or(slot)).collect()
}

/// The machine's hierarchy, whose nodes are its slots and then its groups.
struct Tree<'a> {
    problem: &'a Problem<'a>,
    /// By node: equal for those that can trade their tasks, and 0 with no usable slot.
    kinds: Vec<u32>,
}

impl<'a> Tree<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let machine = problem.machine;
        let mut tree = Self { problem, kinds: vec![0; machine.slot_count()] };
        let mut known: HashMap<(u64, Vec<u32>), u32> = HashMap::new();
        let mut kind = |description| {
            let next = known.len() as u32 + 1;
            *known.entry(description).or_insert(next)
        };
        problem
            .usable
            .iter()
            .for_each(|&slot| tree.kinds[slot as usize] = kind((machine.slot(slot).speed.to_bits(), Vec::new())));
        for (index, group) in (0..).zip(&machine.hierarchy().groups) {
            let children = tree.children(tree.node_of_group(index)).into_iter().map(|child| tree.kinds[child as usize]);
            let children = children.sorted_unstable().collect_vec();
            tree.kinds.push(if children.is_empty() {
                0
            } else {
                kind((group.distance.map_or(0, f64::to_bits), children))
            });
        }
        tree
    }

    fn node_of_group(&self, group: u32) -> u32 {
        self.problem.machine.slot_count() as u32 + group
    }

    fn group_of_node(&self, node: u32) -> Option<usize> {
        (node as usize).checked_sub(self.problem.machine.slot_count())
    }

    /// Those with a usable slot.
    fn children(&self, node: u32) -> Vec<u32> {
        let group = self.group_of_node(node).map(|group| &self.problem.machine.hierarchy().groups[group]);
        let children = group.into_iter().flat_map(|group| {
            group.children.iter().map(|&child| self.node_of_group(child)).chain(group.slots.iter().copied())
        });
        children.filter(|&child| self.kinds[child as usize] != 0).collect()
    }

    /// The child of `group` that holds `slot`, if any does.
    fn child_towards(&self, group: usize, slot: u32) -> Option<u32> {
        let hierarchy = self.problem.machine.hierarchy();
        let (mut child, mut above) = (slot, hierarchy.leaf_of_slot[slot as usize]);
        while (above as usize) < group {
            (child, above) = (self.node_of_group(above), hierarchy.groups[above as usize].parent);
        }
        (above as usize == group).then_some(child)
    }

    /// Sends what is under `from` to `to`, which is of its kind. `voters` are (slot, wish) of the tasks under `from`.
    fn pair(&self, from: u32, to: u32, voters: Vec<(u32, u32)>, images: &mut [u32]) {
        let Some((source, target)) = self.group_of_node(from).zip(self.group_of_node(to)) else {
            images[from as usize] = to;
            return;
        };
        let ballots = voters.into_iter().filter_map(|(slot, wish)| {
            Some(((self.child_towards(source, slot)?, self.child_towards(target, wish)?), (slot, wish)))
        });
        // Routers are not equally far apart, so each keeps its place.
        let can_trade = self.problem.machine.hierarchy().groups[source].distance.is_some();
        let ballots =
            ballots.into_group_map().into_iter().sorted_by_key(|(pair, voters)| (Reverse(voters.len()), *pair));
        let [mut sources, mut targets] =
            [from, to].map(|node| self.children(node).into_iter().collect::<std::collections::BTreeSet<_>>());
        for ((from, to), voters) in ballots {
            let is_possible = from == to || (can_trade && self.kinds[from as usize] == self.kinds[to as usize]);
            if is_possible && sources.contains(&from) && targets.remove(&to) {
                sources.remove(&from);
                self.pair(from, to, voters, images);
            }
        }
        let [sources, targets] =
            [sources, targets].map(|rest| rest.into_iter().sorted_by_key(|&node| self.kinds[node as usize]));
        sources.zip(targets).for_each(|(from, to)| self.pair(from, to, Vec::new(), images));
    }
}
