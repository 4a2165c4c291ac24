//! Annealing on the time of a step: tasks on the busiest wires and slots move or swap, and hosts exchange their tasks.

use itertools::Itertools;

use super::pressure::Pressure;
use crate::objective::Demand;
use crate::objective::routing::Fabric;
use crate::objective::step::step_seconds;
use crate::place::{Move, Problem, Rules};
use crate::random::Random;

/// After each pass the true prediction is taken, and the norms are scaled anew.
const PASSES: u32 = 24;
/// The first temperature, as a share of what a move that does harm usually adds.
const HEAT: f64 = 0.02;
/// The share of the effort that goes to exchanging hosts.
const HOST_EFFORT: f64 = 0.3;

pub(super) struct Search<'a> {
    problem: &'a Problem<'a>,
    demand: &'a Demand,
    fabric: &'a Fabric<'a>,
    slots: Vec<u32>,
    tasks_on: Vec<Vec<u32>>,
    /// Each host's usable slots, fastest first.
    usable_on: Vec<Vec<u32>>,
    random: Random,
}

impl<'a> Search<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        demand: &'a Demand,
        fabric: &'a Fabric<'a>,
        slots: Vec<u32>,
        random: Random,
    ) -> Self {
        let machine = problem.machine;
        let (mut tasks_on, mut usable_on) =
            (vec![Vec::new(); machine.slot_count()], vec![Vec::new(); machine.hosts().len()]);
        (0..).zip(&slots).for_each(|(task, &slot)| tasks_on[slot as usize].push(task));
        for &slot in problem.usable.iter().sorted_by(|&&a, &&b| machine.slot(b).speed.total_cmp(&machine.slot(a).speed))
        {
            usable_on[machine.host_of(slot)].push(slot);
        }
        Self { problem, demand, fabric, slots, tasks_on, usable_on, random }
    }

    /// The quickest placement seen, and its step.
    pub fn run(mut self, effort: u64, rules: &mut dyn Rules) -> (f64, Vec<u32>) {
        let mut best = (step_seconds(self.demand, self.fabric, &self.slots), self.slots.clone());
        let (mut moves, mut usual_harm) = (Vec::new(), [0.0; 2]);
        for pass in (0..PASSES).take_while(|_| !self.problem.options.stop.is_due()) {
            let progress = f64::from(pass) / f64::from(PASSES - 1);
            let mut pressure = Pressure::new(self.demand, self.fabric, &self.slots, best.0, 3 + 3 * pass / PASSES);
            let hot = pressure.hot_tasks(&self.slots);
            let (start, mut on_hosts) = (pressure.effort, 0);
            while pressure.effort - start < effort / u64::from(PASSES) {
                let (before, task) = (pressure.effort, self.pick(&hot));
                let whole_hosts = (on_hosts as f64) < HOST_EFFORT * (before - start) as f64;
                moves.clear();
                if whole_hosts {
                    self.exchange_hosts(task, &mut moves)
                } else {
                    self.move_or_swap(task, &mut moves)
                }
                let (added, harm) = (pressure.try_moves(&moves), &mut usual_harm[usize::from(whole_hosts)]);
                let allowed = HEAT * (1.0 - progress).powi(2) * *harm * f64::from(self.random.exponential());
                if added > 0.0 && added.is_finite() {
                    // Follows the median, which one ruinous move does not lift.
                    *harm = if *harm == 0.0 { added } else { *harm * if added > *harm { 1.05 } else { 1.0 / 1.05 } };
                }
                let keep = added < allowed && added.abs() > 1e-12 * best.0 && rules.try_apply(&moves);
                pressure.settle(&moves, keep);
                if keep {
                    self.apply(&moves);
                }
                on_hosts += if whole_hosts { pressure.effort - before } else { 0 };
            }
            let seconds = step_seconds(self.demand, self.fabric, &self.slots);
            if seconds < best.0 {
                best = (seconds, self.slots.clone());
            }
        }
        best
    }

    fn pick(&mut self, hot: &[u32]) -> u32 {
        let task = one_of(hot, &mut self.random).filter(|_| self.random.below(4) > 0);
        task.unwrap_or_else(|| self.random.below(self.slots.len()) as u32)
    }

    fn anywhere(&mut self) -> u32 {
        self.problem.usable[self.random.below(self.problem.usable.len())]
    }

    /// Mostly the slot of a partner, which is on another host if one such is soon found.
    fn somewhere_for(&mut self, task: u32) -> u32 {
        let (machine, partners) = (self.problem.machine, self.problem.graph.row(task as usize).0);
        let home = machine.host_of(self.slots[task as usize]);
        if partners.is_empty() || self.random.below(10) == 0 {
            return self.anywhere();
        }
        let tries = (0..4).map(|_| self.slots[partners[self.random.below(partners.len())] as usize]);
        tries.find_or_last(|&slot| machine.host_of(slot) != home).unwrap_or_default()
    }

    fn move_or_swap(&mut self, task: u32, moves: &mut Vec<Move>) {
        let (from, near, exclusive) =
            (self.slots[task as usize], self.somewhere_for(task), self.problem.limit.exclusive);
        let beside = one_of(&self.usable_on[self.problem.machine.host_of(near)], &mut self.random);
        let to = beside.filter(|_| exclusive || self.random.below(4) == 0).unwrap_or(near);
        if to != from {
            let other = one_of(&self.tasks_on[to as usize], &mut self.random)
                .filter(|_| exclusive || self.random.below(3) == 0);
            moves.push(Move { task, from, to });
            moves.extend(other.map(|task| Move { task, from: to, to: from }));
        }
    }

    /// Each host's taken slots go to the other's fastest ones, in their order, if it has enough.
    fn exchange_hosts(&mut self, task: u32, moves: &mut Vec<Move>) {
        let [a, b] = [self.slots[task as usize], self.anywhere()].map(|slot| self.problem.machine.host_of(slot));
        let taken = |host: usize| self.usable_on[host].iter().filter(|&&slot| !self.tasks_on[slot as usize].is_empty());
        let ways = [(a, b), (b, a)];
        if a == b || ways.iter().any(|&(from, to)| taken(from).count() > self.usable_on[to].len()) {
            return;
        }
        for (&from, &to) in ways.into_iter().flat_map(|(from, to)| taken(from).zip(&self.usable_on[to])) {
            moves.extend(self.tasks_on[from as usize].iter().map(|&task| Move { task, from, to }));
        }
    }

    fn apply(&mut self, moves: &[Move]) {
        for &Move { task, from, to } in moves {
            self.tasks_on[from as usize].retain(|&other| other != task);
            self.tasks_on[to as usize].push(task);
            self.slots[task as usize] = to;
        }
    }
}

fn one_of(choices: &[u32], random: &mut Random) -> Option<u32> {
    choices.get(random.below(choices.len())).copied()
}
