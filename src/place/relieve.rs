//! Relieves overloaded shared slots by moves and swaps with near slots.
//!
//! With unequal loads, the spare room lies in pieces too small for any task. A swap with a slightly lighter task fits them.

use itertools::Itertools;

use super::Problem;
use super::exchange::Move;

/// The tasks of a slot that are considered for an exchange.
const CANDIDATES: usize = 32;
/// The search ends after this many slots that could help, or after this many in all.
const HELPERS: usize = 6;
const REACH: usize = 512;

/// Lowers the overload of each slot as far as near slots allow, and overloads no other.
pub(super) fn relieve(problem: &Problem, slots: &mut [u32]) {
    let mut seated = vec![Vec::new(); problem.machine.slot_count()];
    // Tasks with a neighbour elsewhere are the cheap ones to move, so they come first.
    let is_inland = |task: &u32| {
        problem.graph.row(*task as usize).0.iter().all(|&other| slots[other as usize] == slots[*task as usize])
    };
    let (inland, border): (Vec<u32>, Vec<u32>) = (0..slots.len() as u32).partition(is_inland);
    border.into_iter().chain(inland).for_each(|task| seated[slots[task as usize] as usize].push(task));
    let loads = problem.graph.loads();
    let spare = |(slot, tasks): (u32, &Vec<u32>)| {
        problem.room(slot) - tasks.iter().map(|&task| loads[task as usize]).sum::<f64>()
    };
    let mut relief = Relief { problem, spare: (0..).zip(&seated).map(spare).collect(), slots, seated };
    for &slot in &problem.usable {
        while relief.spare[slot as usize] < 0.0
            && let Some(exchange) = relief.best_exchange(slot)
        {
            exchange.moves.into_iter().flatten().for_each(|step| relief.apply(step));
        }
    }
}

struct Relief<'a> {
    problem: &'a Problem<'a>,
    slots: &'a mut [u32],
    seated: Vec<Vec<u32>>,
    /// By slot; negative if it is overloaded.
    spare: Vec<f64>,
}

struct Exchange {
    /// The rise in cost, for each unit of overload removed.
    price: f64,
    moves: [Option<Move>; 2],
}

impl Relief<'_> {
    fn best_exchange(&self, slot: u32) -> Option<Exchange> {
        let problem = self.problem;
        let tasks = self.seated[slot as usize].iter().take(CANDIDATES);
        let friends =
            tasks.flat_map(|&task| problem.graph.row(task as usize).0).map(|&other| self.slots[other as usize]);
        let least = -self.spare[slot as usize] / 16.0;
        let near = friends.take(REACH).chain(problem.outwards_from(slot).take(REACH));
        let open = near.filter(|&other| self.spare[other as usize] > least).unique();
        let open =
            open.sorted_by(|&a, &b| problem.machine.distance(slot, a).total_cmp(&problem.machine.distance(slot, b)));
        open.filter_map(|other| self.best_with(slot, other)).take(HELPERS).min_by(|a, b| a.price.total_cmp(&b.price))
    }

    fn best_with(&self, from: u32, to: u32) -> Option<Exchange> {
        let (overload, spare) = (-self.spare[from as usize], self.spare[to as usize]);
        let load = |step: Option<Move>| step.map_or(0.0, |step| self.problem.graph.loads()[step.task as usize]);
        let returns = self.cheapest_moves(to, from).chain([(0.0, None)]).collect_vec();
        let exchanges =
            self.cheapest_moves(from, to).cartesian_product(&returns).filter_map(|((rise, there), &(more, back))| {
                let shifted = load(there) - load(back);
                // Even a gain is priced by the distance, so that far slots come last.
                let price = ((rise + more).max(0.0) + self.problem.machine.distance(from, to) * f64::EPSILON)
                    / shifted.min(overload);
                (shifted <= spare && shifted > overload / 16.0).then_some(Exchange { price, moves: [there, back] })
            });
        exchanges.min_by(|a, b| a.price.total_cmp(&b.price))
    }

    /// Moves between two slots, each with its rise in cost.
    fn cheapest_moves(&self, from: u32, to: u32) -> impl Iterator<Item = (f64, Option<Move>)> {
        let (problem, slots) = (self.problem, &*self.slots);
        let priced = move |&task: &u32| {
            (problem.cost_at(task, to, slots) - problem.cost_at(task, from, slots), Some(Move { task, from, to }))
        };
        self.seated[from as usize].iter().take(CANDIDATES).map(priced)
    }

    fn apply(&mut self, Move { task, from, to }: Move) {
        let load = self.problem.graph.loads()[task as usize];
        self.seated[from as usize].retain(|&other| other != task);
        self.seated[to as usize].push(task);
        self.spare[from as usize] += load;
        self.spare[to as usize] -= load;
        self.slots[task as usize] = to;
    }
}
