//! Branch and bound for tiny jobs, where tight loads can leave no chain of swaps to the optimum.

use super::Problem;

const MAX_TASKS: usize = 10;
const MAX_SLOTS: usize = 64;
const MAX_STEPS: usize = 2_000_000;

/// The cheapest valid placement that costs less than `bound`, if the job is tiny and one is found.
pub(super) fn cheaper_than(problem: &Problem, bound: f64) -> Option<Vec<u32>> {
    if problem.graph.task_count() > MAX_TASKS || problem.usable.len() > MAX_SLOTS {
        return None;
    }
    let held = vec![(0, 0.0); problem.usable.len()];
    let mut search = Search { problem, slots: Vec::new(), held, bound, best: None, steps: 0 };
    search.extend(0.0);
    search.best
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    /// The slots of the first tasks.
    slots: Vec<u32>,
    /// The tasks and the load on each usable slot.
    held: Vec<(u32, f64)>,
    bound: f64,
    best: Option<Vec<u32>>,
    steps: usize,
}

impl Search<'_> {
    fn extend(&mut self, cost: f64) {
        let (problem, task) = (self.problem, self.slots.len());
        let Some(load) = problem.graph.loads().get(task) else {
            (self.bound, self.best) = (cost, Some(self.slots.clone()));
            return;
        };
        let mut last_empty = None;
        for (index, &slot) in problem.usable.iter().enumerate() {
            let (tasks, carried) = self.held[index];
            // Empty slots of one kind in one leaf are all the same.
            let kind = Some((problem.machine.hierarchy().leaf_of_slot[slot as usize], problem.room(slot)));
            let is_repeat = tasks == 0 && std::mem::replace(&mut last_empty, kind) == kind;
            let fits = (tasks == 0 || !problem.limit.exclusive) && carried + load <= problem.room(slot);
            self.steps += 1;
            if is_repeat || !fits || self.steps > MAX_STEPS {
                continue;
            }
            let placed = problem
                .graph
                .neighbours(task)
                .filter_map(|(other, weight)| Some((*self.slots.get(other as usize)?, weight)));
            let cost = cost + placed.map(|(other, weight)| weight * problem.machine.distance(slot, other)).sum::<f64>();
            if cost < self.bound * (1.0 - 1e-12) {
                self.held[index] = (tasks + 1, carried + load);
                self.slots.push(slot);
                self.extend(cost);
                self.slots.pop();
                self.held[index] = (tasks, carried);
            }
        }
    }
}
