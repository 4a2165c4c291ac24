//! Who sits where during an annealing, where each sat at its best, and which exchanges are worth proposing.

use super::Move;
use crate::place::Problem;
use crate::random::Random;

const NOBODY: u32 = u32::MAX;

pub(super) struct Roster<'a> {
    problem: &'a Problem<'a>,
    slots: Vec<u32>,
    is_usable: Vec<bool>,
    /// One task of each slot. The tasks of a slot form a ring.
    first: Vec<u32>,
    next: Vec<u32>,
    previous: Vec<u32>,
    best: Vec<u32>,
    /// The tasks that have moved since the best placement.
    strayed: Vec<u32>,
    has_strayed: Vec<bool>,
}

impl<'a> Roster<'a> {
    pub fn new(problem: &'a Problem, slots: &[u32]) -> Self {
        let (tasks, all_slots) = (slots.len(), problem.machine.slot_count());
        let mut roster = Self {
            problem,
            slots: slots.to_vec(),
            is_usable: vec![false; all_slots],
            first: vec![NOBODY; all_slots],
            next: vec![NOBODY; tasks],
            previous: vec![NOBODY; tasks],
            best: slots.to_vec(),
            strayed: Vec::new(),
            has_strayed: vec![false; tasks],
        };
        problem.usable.iter().for_each(|&slot| roster.is_usable[slot as usize] = true);
        (0..).zip(slots).for_each(|(task, &slot)| roster.sit(task, slot));
        roster
    }

    /// Moves `task` to `to`, or else to somewhere near a neighbour, and maybe a task from there the other way.
    #[inline]
    pub fn propose(&mut self, task: u32, to: Option<u32>, random: &mut Random) -> Option<(Move, Option<Move>)> {
        let (from, to) = (self.slots[task as usize], to.unwrap_or_else(|| self.destination(task, random)));
        if from == to || !self.is_usable[to as usize] {
            return None;
        }
        let other = self.first[to as usize];
        let swaps = other != NOBODY && (self.problem.limit.exclusive || random.below(2) == 0);
        if swaps {
            self.first[to as usize] = self.next[other as usize];
        }
        Some((Move { task, from, to }, swaps.then_some(Move { task: other, from: to, to: from })))
    }

    #[inline]
    fn destination(&self, task: u32, random: &mut Random) -> u32 {
        let (usable, hierarchy) = (&self.problem.usable, self.problem.machine.hierarchy());
        let way = random.below(16);
        let Some(friend) = self.friend(task, random).filter(|_| way > 0) else {
            return usable[random.below(usable.len())];
        };
        let slot = self.slots[friend as usize];
        let leaf = &hierarchy.groups[hierarchy.leaf_of_slot[slot as usize] as usize].slots;
        if way < 3 {
            // Slots with near numbers are near, and may be idle.
            let reach = 2 * leaf.len();
            (slot as usize + random.below(2 * reach + 1)).saturating_sub(reach).min(self.first.len() - 1) as u32
        } else if self.problem.limit.exclusive && leaf.len() > 2 {
            leaf[random.below(leaf.len())]
        } else if way < 10 {
            slot
        } else {
            self.friend(friend, random).map_or(slot, |other| self.slots[other as usize])
        }
    }

    /// A random neighbour, more likely a heavy one.
    #[inline]
    fn friend(&self, task: u32, random: &mut Random) -> Option<u32> {
        let (neighbours, weights) = self.problem.graph.row(task as usize);
        let (a, b) = (random.below(neighbours.len()), random.below(neighbours.len()));
        Some(neighbours[if weights.get(a)? >= &weights[b] { a } else { b }])
    }

    pub fn apply(&mut self, Move { task, from, to }: Move) {
        let (before, after) = (self.previous[task as usize], self.next[task as usize]);
        (self.next[before as usize], self.previous[after as usize]) = (after, before);
        self.first[from as usize] = if after == task { NOBODY } else { after };
        self.sit(task, to);
        if !std::mem::replace(&mut self.has_strayed[task as usize], true) {
            self.strayed.push(task);
        }
    }

    fn sit(&mut self, task: u32, slot: u32) {
        let first = std::mem::replace(&mut self.first[slot as usize], task);
        let (before, after) = if first == NOBODY { (task, task) } else { (self.previous[first as usize], first) };
        (self.previous[task as usize], self.next[task as usize]) = (before, after);
        (self.next[before as usize], self.previous[after as usize]) = (task, task);
        self.slots[task as usize] = slot;
    }

    pub fn keep_as_best(&mut self) {
        for task in self.strayed.drain(..) {
            (self.best[task as usize], self.has_strayed[task as usize]) = (self.slots[task as usize], false);
        }
    }

    pub fn best(&self) -> &[u32] {
        &self.best
    }

    pub fn way_back_to_best(&self) -> Vec<Move> {
        let step = |&task: &u32| Move { task, from: self.slots[task as usize], to: self.best[task as usize] };
        self.strayed.iter().map(step).filter(|step| step.from != step.to).collect()
    }
}
