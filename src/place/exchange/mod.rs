//! Annealing on the true cost by exchanging single tasks between slots, under hard limits.

mod costs;
mod seating;

use costs::Costs;
use seating::Seating;

use super::Problem;
use crate::random::Random;

/// The last temperature, relative to a small uphill exchange.
const COLDEST: f64 = 0.06;
/// Temperatures on the way down.
const STEPS: usize = 64;
/// Proposals that are measured to find the range of temperatures.
const SAMPLE: usize = 200;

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

/// How an annealing runs.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Heat {
    /// The first temperature, relative to a typical uphill exchange: 0.02 polishes, and 0.3 melts.
    pub temperature: f64,
    /// The work to spend, in passes over the graph.
    pub passes: f64,
    /// Runs that differ in this draw different numbers.
    pub run: usize,
}

/// Lowers the cost plus tolls of a placement that keeps `rules`. It never gets worse.
pub(crate) fn exchange(problem: &Problem, slots: &mut [u32], rules: &mut impl Rules, heat: Heat) {
    let graph = problem.graph;
    let budget = heat.passes * (2 * graph.pair_count() + 4 * graph.task_count()) as f64;
    let mut search = Search {
        costs: Costs::new(problem, slots, budget),
        seating: Seating::new(problem, slots),
        random: Random::new(problem.options.seed).branch(heat.run),
        rules,
        above_best: 0.0,
    };
    let (hottest, coldest) = search.temperatures(heat.temperature);
    for step in 0..STEPS {
        let cooled = step as f64 / (STEPS - 2) as f64;
        let temperature = if cooled > 1.0 { 0.0 } else { hottest * (coldest / hottest).powf(cooled) };
        let mut trials = 0;
        while (search.costs.work as f64) < budget * (step + 1) as f64 / STEPS as f64 {
            if trials % 1024 == 0 && problem.options.stop.is_due() {
                break;
            }
            search.trial(temperature);
            trials += 1;
        }
    }
    let back = search.seating.way_back_to_best();
    let is_at_best = back.is_empty() || search.rules.try_apply(&back);
    debug_assert!(is_at_best, "a placement that fitted once fits again");
    slots.copy_from_slice(search.seating.best());
}

struct Search<'a, R> {
    costs: Costs<'a>,
    seating: Seating<'a>,
    random: Random,
    rules: &'a mut R,
    above_best: f64,
}

impl<R: Rules> Search<'_, R> {
    fn temperatures(&mut self, relative: f64) -> (f64, f64) {
        let sample = (0..SAMPLE).filter_map(|_| self.propose(f64::INFINITY));
        let mut rises: Vec<f64> = sample.map(|(_, rise)| rise).filter(|rise| rise.is_normal() && *rise > 0.0).collect();
        rises.sort_by(f64::total_cmp);
        let quantile =
            |fraction: f64| rises.get((rises.len() as f64 * fraction) as usize).map_or(f64::MIN_POSITIVE, |rise| *rise);
        let hottest = (relative * quantile(0.5)).max(f64::MIN_POSITIVE);
        (hottest, (COLDEST * quantile(0.1)).clamp(f64::MIN_POSITIVE, hottest))
    }

    #[inline]
    fn trial(&mut self, temperature: f64) {
        let allowance = temperature * f64::from(self.random.exponential());
        let Some(((first, second), rise)) = self.propose(allowance) else { return };
        let both = [first, second.unwrap_or(first)];
        let moves = &both[..1 + usize::from(second.is_some())];
        if rise <= allowance && self.rules.try_apply(moves) {
            self.costs.apply(moves);
            moves.iter().for_each(|&step| self.seating.apply(step));
            self.above_best += rise;
            if self.above_best < 0.0 {
                self.above_best = 0.0;
                self.seating.keep_as_best();
            }
        }
    }

    /// A move or swap, and its rise in cost, which is exact if it is within `allowance`.
    #[inline]
    fn propose(&mut self, allowance: f64) -> Option<((Move, Option<Move>), f64)> {
        self.costs.work += 12;
        let task = self.random.below(self.seating.best().len()) as u32;
        let home = self.rules.home(task).filter(|_| self.random.below(8) == 0);
        let (first, second) = self.seating.propose(task, home, &mut self.random)?;
        let toll = |step: Move| self.rules.toll(step.task, step.to) - self.rules.toll(step.task, step.from);
        let tolls = toll(first) + second.map_or(0.0, toll);
        if tolls == 0.0 && self.costs.is_neutral(first) {
            return None;
        }
        Some(((first, second), tolls + self.costs.rise(first, second.map(|second| second.task), allowance - tolls)))
    }
}
