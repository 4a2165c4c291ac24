//! Decides how many tasks each part of the machine takes, before it is known which tasks.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::place::Problem;

/// How a group with room to spare shares its tasks among its children.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Filling {
    /// The largest children are filled, and one takes the rest.
    Full,
    /// As few children as that, but each in proportion to its room: 1,000 ranks on hosts of 128 make cubes of 125.
    Even,
    /// Every child, in proportion to its room.
    Everywhere,
}

/// The seats in one group of the machine.
#[derive(Debug)]
pub(super) struct Block {
    pub seats: usize,
    /// Between its children, or else between its seats.
    pub distance: f64,
    /// None, or at least two.
    pub children: Vec<Block>,
}

/// A seat for each task.
pub(super) struct Seating {
    pub root: Block,
    /// The slot of each seat. A block's seats follow each other.
    pub slots: Vec<u32>,
}

/// The number of tasks that fit on each slot and in each group.
pub(super) struct Room<'a> {
    pub problem: &'a Problem<'a>,
    /// The loads, if tasks share slots and differ, so that counting them is not enough.
    pub uneven_loads: Option<&'a [f64]>,
    pub in_group: Vec<usize>,
    on_slot: Vec<u32>,
}

impl<'a> Room<'a> {
    /// `None` if the heaviest tasks need particular slots.
    pub fn new(problem: &'a Problem) -> Option<Self> {
        let Problem { graph, machine, limit, .. } = problem;
        let (loads, tasks) = (graph.loads(), graph.task_count());
        let (lightest, heaviest) = loads.iter().copied().minmax().into_option()?;
        let uneven_loads = (!limit.exclusive && lightest < heaviest).then_some(loads);
        let load = uneven_loads.map_or(heaviest, |loads| loads.iter().sum::<f64>() / tasks as f64);
        let most = if limit.exclusive { 1 } else { tasks as u32 };
        let mut on_slot = vec![0; machine.slot_count()];
        let fitting = |room: f64| if load > 0.0 { room / load } else { f64::INFINITY };
        // Uneven loads may fill a slot to its last part.
        let rounding = if uneven_loads.is_some() { 1.0 - 1e-9 } else { 0.0 };
        for &slot in &problem.usable {
            on_slot[slot as usize] = most.min((fitting(problem.room(slot)) + rounding) as u32);
        }
        let mut in_group: Vec<usize> = Vec::new();
        for group in &machine.hierarchy().groups {
            let own = group.slots.iter().map(|&slot| on_slot[slot as usize] as usize);
            in_group.push(own.chain(group.children.iter().map(|&child| in_group[child as usize])).sum());
        }
        (*in_group.last()? >= tasks).then_some(Self { problem, uneven_loads, in_group, on_slot })
    }

    /// Whether tasks that were put on seats keep the balance limit.
    pub fn admits(&self, slots: &[u32]) -> bool {
        self.uneven_loads.is_none() || self.problem.admits(slots)
    }

    /// Seats `tasks` tasks in a group that has room for them.
    pub fn seat(&self, group: u32, tasks: usize, filling: Filling) -> Seating {
        let mut slots = Vec::with_capacity(tasks);
        Seating { root: self.block(group, tasks, filling, &mut slots), slots }
    }

    fn block(&self, group: u32, seats: usize, filling: Filling, slots: &mut Vec<u32>) -> Block {
        let machine = self.problem.machine;
        let group = &machine.hierarchy().groups[group as usize];
        let mut children = Vec::new();
        if group.slots.is_empty() {
            let rooms = group.children.iter().map(|&child| self.in_group[child as usize]).collect();
            let taken = group.children.iter().zip(share(seats, rooms, filling)).filter(|&(_, seats)| seats > 0);
            children.extend(taken.map(|(&child, seats)| self.block(child, seats, filling, slots)));
        } else if self.problem.limit.exclusive {
            slots.extend(group.slots.iter().filter(|&&slot| self.on_slot[slot as usize] > 0).take(seats));
        } else {
            let rooms = group.slots.iter().map(|&slot| self.on_slot[slot as usize] as usize).collect();
            for (&slot, seats) in group.slots.iter().zip(share(seats, rooms, filling)).filter(|&(_, seats)| seats > 0) {
                slots.extend(std::iter::repeat_n(slot, seats));
                children.push(Block { seats, distance: 0.0, children: Vec::new() });
            }
        }
        match children.len() {
            1 => children.remove(0),
            _ => Block { seats, distance: group.distance.unwrap_or(machine.costs().hop), children },
        }
    }
}

/// Divides `tasks` among children with these rooms.
fn share(tasks: usize, mut rooms: Vec<usize>, filling: Filling) -> Vec<usize> {
    if filling != Filling::Everywhere {
        let mut left = tasks;
        for child in (0..rooms.len()).sorted_by_key(|&child| Reverse(rooms[child])) {
            let taken = rooms[child].min(left);
            left -= taken;
            if filling == Filling::Full || taken == 0 {
                rooms[child] = taken;
            }
        }
    }
    let total = rooms.iter().sum::<usize>() as u128;
    let tasks_within = |room: usize| (room as u128 * tasks as u128).div_ceil(total) as usize;
    let mut seen = 0;
    for room in &mut rooms {
        seen += *room;
        *room = tasks_within(seen) - tasks_within(seen - *room);
    }
    rooms
}
