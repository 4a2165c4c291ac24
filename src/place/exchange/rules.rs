//! What exchanges may do.

use crate::place::Problem;

/// A task changing slots.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Move {
    pub task: u32,
    pub from: u32,
    pub to: u32,
}

/// The limits that exchanges keep, and any cost of a task's place apart from its traffic.
pub(crate) trait Rules {
    /// Records simultaneous moves if the result fits, and otherwise changes nothing.
    fn try_apply(&mut self, moves: &[Move]) -> bool;

    /// The cost of putting a task on a slot.
    fn toll(&self, _task: u32, _slot: u32) -> f64 {
        0.0
    }

    /// A slot that is worth offering to the task now and then.
    fn home(&self, _task: u32) -> Option<u32> {
        None
    }
}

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
