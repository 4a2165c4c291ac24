//! Makes a nearly valid placement keep the balance rule, moving few tasks and not far.

use std::collections::BinaryHeap;

use super::Problem;
use super::exchange::{Move, Rules};
use super::relieve::relieve;

/// Slots that a displaced task could take, among which it picks the cheapest.
const CHOICES: usize = 12;

/// The load on each slot, which keeps exchanges within the balance rule.
pub(crate) struct SlotLoads<'a> {
    problem: &'a Problem<'a>,
    carried: Vec<f64>,
}

impl<'a> SlotLoads<'a> {
    pub fn new(problem: &'a Problem, slots: &[u32]) -> Self {
        let mut carried = vec![0.0; problem.machine.slot_count()];
        slots.iter().zip(problem.graph.loads()).for_each(|(&slot, load)| carried[slot as usize] += load);
        Self { problem, carried }
    }

    fn shift(&mut self, moves: &[Move], sign: f64) {
        for step in moves {
            let load = sign * self.problem.graph.loads()[step.task as usize];
            self.carried[step.from as usize] -= load;
            self.carried[step.to as usize] += load;
        }
    }
}

impl Rules for SlotLoads<'_> {
    fn try_apply(&mut self, moves: &[Move]) -> bool {
        self.shift(moves, 1.0);
        let fits = moves.iter().all(|step| self.carried[step.to as usize] <= self.problem.room(step.to));
        if !fits {
            self.shift(moves, -1.0);
        }
        fits
    }
}

/// Tasks that do not fit look for a near slot, heaviest first, and may displace lighter ones. `None` if one finds none.
pub(super) fn repair(problem: &Problem, mut slots: Vec<u32>) -> Option<Vec<u32>> {
    if !problem.limit.exclusive {
        relieve(problem, &mut slots);
    }
    let loads = problem.graph.loads();
    let mut seated = vec![Vec::new(); problem.machine.slot_count()];
    (0..).zip(&slots).for_each(|(task, &slot)| seated[slot as usize].push(task));
    let mut repair =
        Repair { problem, carried: SlotLoads::new(problem, &slots).carried, seated, homeless: BinaryHeap::new() };
    problem.usable.iter().for_each(|&slot| repair.shed(slot));
    while let Some((_, task)) = repair.homeless.pop() {
        let cheapest = |accepts: &dyn Fn(u32) -> bool| {
            let choices = nearby(problem, &slots, task).filter(|&slot| accepts(slot)).take(CHOICES);
            choices.map(|slot| (problem.cost_at(task, slot, &slots), slot)).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let load = loads[task as usize];
        let (_, slot) = cheapest(&|slot| repair.has_room(slot, load))
            .or_else(|| cheapest(&|slot| repair.can_make_room(slot, load)))?;
        slots[task as usize] = slot;
        repair.seated[slot as usize].push(task);
        repair.carried[slot as usize] += load;
        repair.shed(slot);
    }
    Some(slots)
}

/// The slots of a task's neighbours, then all usable slots outwards from its own.
fn nearby<'a>(problem: &'a Problem, slots: &'a [u32], task: u32) -> impl Iterator<Item = u32> + 'a {
    let friends = problem.graph.row(task as usize).0.iter().map(|&other| slots[other as usize]);
    friends.chain(problem.outwards_from(slots[task as usize]))
}

struct Repair<'a> {
    problem: &'a Problem<'a>,
    carried: Vec<f64>,
    seated: Vec<Vec<u32>>,
    /// By the bits of their loads, which sort as the loads do.
    homeless: BinaryHeap<(u64, u32)>,
}

impl Repair<'_> {
    fn has_room(&self, slot: u32, load: f64) -> bool {
        let is_taken = self.problem.limit.exclusive && !self.seated[slot as usize].is_empty();
        !is_taken && self.carried[slot as usize] + load <= self.problem.room(slot)
    }

    fn can_make_room(&self, slot: u32, load: f64) -> bool {
        let staying = self.seated[slot as usize]
            .iter()
            .map(|&task| self.problem.graph.loads()[task as usize])
            .filter(|&other| other >= load);
        let is_taken = self.problem.limit.exclusive && staying.clone().next().is_some();
        !is_taken && staying.sum::<f64>() + load <= self.problem.room(slot)
    }

    /// Keeps a slot's tasks, heaviest first, as far as they fit.
    fn shed(&mut self, slot: u32) {
        let (index, loads) = (slot as usize, self.problem.graph.loads());
        if self.carried[index] <= self.problem.room(slot)
            && (!self.problem.limit.exclusive || self.seated[index].len() < 2)
        {
            return;
        }
        let mut tasks = std::mem::take(&mut self.seated[index]);
        tasks.sort_by(|&a, &b| loads[b as usize].total_cmp(&loads[a as usize]));
        self.carried[index] = 0.0;
        for task in tasks {
            let load = loads[task as usize];
            if self.has_room(slot, load) {
                self.seated[index].push(task);
                self.carried[index] += load;
            } else {
                self.homeless.push((load.abs().to_bits(), task));
            }
        }
    }
}
