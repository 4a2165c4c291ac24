//! Annealing on the true cost by exchanging single tasks between slots, under hard limits.

mod costs;
mod roster;
mod rules;

use costs::Costs;
use roster::Roster;
pub(crate) use rules::{Move, Rules, SlotLoads};

use super::Problem;
use crate::random::Random;

/// The last temperature, relative to a small uphill exchange.
const COLDEST: f64 = 0.06;
/// Temperatures on the way down.
const STEPS: usize = 64;
/// Proposals that are measured to find the range of temperatures.
const SAMPLE: usize = 200;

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
    let budget = heat.passes * problem.graph.pass();
    let mut search = Search {
        costs: Costs::new(problem, slots, budget),
        roster: Roster::new(problem, slots),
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
    let back = search.roster.way_back_to_best();
    let is_at_best = back.is_empty() || search.rules.try_apply(&back);
    debug_assert!(is_at_best, "a placement that fitted once fits again");
    slots.copy_from_slice(search.roster.best());
}

struct Search<'a, R> {
    costs: Costs<'a>,
    roster: Roster<'a>,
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
            moves.iter().for_each(|&step| self.roster.apply(step));
            self.above_best += rise;
            if self.above_best < 0.0 {
                self.above_best = 0.0;
                self.roster.keep_as_best();
            }
        }
    }

    /// A move or swap, and its rise in cost, which is exact if it is within `allowance`.
    #[inline]
    fn propose(&mut self, allowance: f64) -> Option<((Move, Option<Move>), f64)> {
        self.costs.work += 12;
        let task = self.random.below(self.roster.best().len()) as u32;
        let home = self.rules.home(task).filter(|_| self.random.below(8) == 0);
        let (first, second) = self.roster.propose(task, home, &mut self.random)?;
        let toll = |step: Move| self.rules.toll(step.task, step.to) - self.rules.toll(step.task, step.from);
        let tolls = toll(first) + second.map_or(0.0, toll);
        if tolls == 0.0 && self.costs.is_neutral(first) {
            return None;
        }
        Some(((first, second), tolls + self.costs.rise(first, second.map(|second| second.task), allowance - tolls)))
    }
}
