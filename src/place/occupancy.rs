//! Which tasks each slot holds, while a placement is mended.

use super::Problem;

pub(super) struct Occupancy<'a> {
    pub problem: &'a Problem<'a>,
    /// By task.
    pub slots: Vec<u32>,
    /// By slot. Tasks with a neighbour elsewhere are the cheap ones to move, so they come first.
    pub seated: Vec<Vec<u32>>,
    /// By slot; negative if it is overloaded.
    pub spare: Vec<f64>,
}

impl<'a> Occupancy<'a> {
    pub fn new(problem: &'a Problem, slots: Vec<u32>) -> Self {
        let is_inland = |&task: &u32| {
            problem.graph.row(task as usize).0.iter().all(|&other| slots[other as usize] == slots[task as usize])
        };
        let (inland, border): (Vec<u32>, Vec<u32>) = (0..slots.len() as u32).partition(is_inland);
        let all_slots = problem.machine.slot_count();
        let spare = (0..all_slots as u32).map(|slot| problem.room(slot)).collect();
        let mut occupancy = Self { problem, slots, seated: vec![Vec::new(); all_slots], spare };
        border.into_iter().chain(inland).for_each(|task| occupancy.sit(task, occupancy.slots[task as usize]));
        occupancy
    }

    pub fn load(&self, task: u32) -> f64 {
        self.problem.graph.loads()[task as usize]
    }

    /// For a task that no slot holds.
    pub fn sit(&mut self, task: u32, slot: u32) {
        self.slots[task as usize] = slot;
        self.seated[slot as usize].push(task);
        self.spare[slot as usize] -= self.load(task);
    }

    pub fn shift(&mut self, task: u32, to: u32) {
        let from = self.slots[task as usize] as usize;
        self.seated[from].retain(|&other| other != task);
        self.spare[from] += self.load(task);
        self.sit(task, to);
    }

    /// Empties a slot, and returns the tasks that it held.
    pub fn clear(&mut self, slot: u32) -> Vec<u32> {
        self.spare[slot as usize] = self.problem.room(slot);
        std::mem::take(&mut self.seated[slot as usize])
    }

    /// The slots of a task's neighbours.
    pub fn around(&self, task: u32) -> impl Iterator<Item = u32> + '_ {
        self.problem.graph.row(task as usize).0.iter().map(|&other| self.slots[other as usize])
    }
}
