//! Makes a nearly valid placement keep the balance rule, moving few tasks and not far.

use std::collections::{BTreeSet, BinaryHeap};

use super::Problem;
use super::occupancy::Occupancy;
use super::relieve::relieve;

/// Slots that a displaced task could take, among which it picks the cheapest.
const CHOICES: usize = 12;

/// Tasks without a slot, by the bits of their loads, which sort as the loads do.
type Homeless = BinaryHeap<(u64, u32)>;

/// Tasks that do not fit look for a near slot, heaviest first, and may displace lighter ones. `None` if one finds none.
pub(super) fn repair(problem: &Problem, slots: Vec<u32>) -> Option<Vec<u32>> {
    let (mut occupancy, mut homeless) = (Occupancy::new(problem, slots), Homeless::new());
    if !problem.limit.exclusive {
        relieve(&mut occupancy);
    }
    problem.usable.iter().for_each(|&slot| shed(&mut occupancy, slot, &mut homeless));
    if homeless.is_empty() {
        return Some(occupancy.slots);
    }
    let mut lists = [free_room, room_beside_heavier].map(|room| Shortlist::new(problem, room));
    while let Some((_, task)) = homeless.pop() {
        let (_, slot) = lists.iter_mut().find_map(|list| {
            let choices = list.choices(&occupancy, task).into_iter();
            choices.map(|slot| (cost_at(&occupancy, task, slot), slot)).min_by(|a, b| a.0.total_cmp(&b.0))
        })?;
        occupancy.sit(task, slot);
        shed(&mut occupancy, slot, &mut homeless);
        lists.iter_mut().for_each(|list| _ = list.open.insert(slot));
    }
    Some(occupancy.slots)
}

/// The room that a slot offers to a task of some load, and no more to a lighter one; negative if it takes none.
type Room = fn(&Occupancy, u32, f64) -> f64;

/// The slots that may have room, for tasks that come heaviest first.
struct Shortlist {
    room: Room,
    open: BTreeSet<u32>,
    /// Slots that wait for a task that is light enough, by the bits of their room.
    waiting: BinaryHeap<(u64, u32)>,
}

impl Shortlist {
    fn new(problem: &Problem, room: Room) -> Self {
        Self { room, open: problem.usable.iter().copied().collect(), waiting: BinaryHeap::new() }
    }

    /// Slots that take the task: those of its neighbours, then those with numbers near to its own.
    fn choices(&mut self, occupancy: &Occupancy, task: u32) -> Vec<u32> {
        let (load, own) = (occupancy.load(task), occupancy.slots[task as usize]);
        while let Some(&(bits, slot)) = self.waiting.peek()
            && f64::from_bits(bits) >= load
        {
            self.waiting.pop();
            self.open.insert(slot);
        }
        let outwards = itertools::interleave(self.open.range(own..), self.open.range(..own).rev());
        let (mut choices, mut refusing) = (Vec::new(), Vec::new());
        for slot in occupancy.around(task).chain(outwards.copied()) {
            match (self.room)(occupancy, slot, load) {
                _ if choices.len() == CHOICES => break,
                room if room >= load => choices.push(slot),
                room => refusing.push((room, slot)),
            }
        }
        for (room, slot) in refusing {
            if self.open.remove(&slot) && room >= 0.0 {
                self.waiting.push((room.to_bits(), slot));
            }
        }
        choices
    }
}

/// The cost of a task's traffic if it alone were moved to `slot`.
fn cost_at(occupancy: &Occupancy, task: u32, slot: u32) -> f64 {
    let Problem { graph, machine, .. } = occupancy.problem;
    let neighbours = graph.neighbours(task as usize);
    neighbours.map(|(other, weight)| weight * machine.distance(slot, occupancy.slots[other as usize])).sum()
}

fn free_room(occupancy: &Occupancy, slot: u32, _: f64) -> f64 {
    let is_taken = occupancy.problem.limit.exclusive && !occupancy.seated[slot as usize].is_empty();
    if is_taken { -1.0 } else { occupancy.spare[slot as usize] }
}

fn room_beside_heavier(occupancy: &Occupancy, slot: u32, load: f64) -> f64 {
    let loads = occupancy.seated[slot as usize].iter().map(|&task| occupancy.load(task));
    let staying = loads.filter(|&other| other >= load);
    let is_taken = occupancy.problem.limit.exclusive && staying.clone().next().is_some();
    if is_taken { -1.0 } else { occupancy.problem.room(slot) - staying.sum::<f64>() }
}

/// Keeps a slot's tasks, heaviest first, as far as they fit. Of equal ones, those that are cheap to move go.
fn shed(occupancy: &mut Occupancy, slot: u32, homeless: &mut Homeless) {
    let is_crowded = occupancy.problem.limit.exclusive && occupancy.seated[slot as usize].len() > 1;
    if !is_crowded && occupancy.spare[slot as usize] >= 0.0 {
        return;
    }
    let mut tasks = occupancy.clear(slot);
    tasks.sort_by(|&a, &b| occupancy.load(a).total_cmp(&occupancy.load(b)));
    for task in tasks.into_iter().rev() {
        let load = occupancy.load(task);
        if load <= free_room(occupancy, slot, load) {
            occupancy.sit(task, slot);
        } else {
            homeless.push((load.abs().to_bits(), task));
        }
    }
}
