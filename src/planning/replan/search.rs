//! Lowering cost plus the price of moves, from the mended placement, a fresh one, and one that is remapped.

use itertools::Itertools;
use tracing::info_span;

use super::mend::{Shedder, mend};
use crate::limits::NOWHERE;
use crate::place::constrained::{Constrained, Keeper, align};
use crate::place::{Heat, Move, Problem, Rules, exchange, remap};
use crate::{Preset, parallel};

/// Even a free move must save this much of the cost per task, so that none is made for nothing.
const LEAST_PRICE: f64 = 1e-4;
/// The most annealings, each at thrice the last price, that bring a remapped placement within a limit on moves.
const PRICE_RISES: usize = 4;

pub(super) struct Search<'a> {
    pub constrained: &'a Constrained<'a>,
    /// Where each task stays for free; [`NOWHERE`] if it has no such slot.
    pub homes: &'a [u32],
    pub price: f64,
    /// Of tasks that have a home.
    pub most_moves: usize,
}

#[derive(Clone)]
struct Candidate {
    slots: Vec<u32>,
    cost: f64,
    moves: usize,
}

impl Search<'_> {
    /// The best placement found within the most moves, or else the fewest moves of any.
    pub fn improve(&self, mended: Vec<u32>) -> Result<Vec<u32>, usize> {
        let problem = &self.constrained.problem;
        let mended = self.candidate(mended);
        let per_task = mended.cost / self.homes.len() as f64;
        let price = self.price.max(LEAST_PRICE * per_task).max(f64::MIN_POSITIVE);
        let mut found = vec![mended];
        if found[0].moves > self.most_moves || (found[0].moves < self.most_moves && !problem.options.stop.is_due()) {
            let aligned = align(problem, &self.constrained.solve(), self.homes);
            let fresh = self.constrained.complete(self.constrained.ledger(), &aligned);
            let by_host =
                (!problem.limit.exclusive).then(|| mend(self.constrained, self.homes, &[Shedder::Host, Shedder::Slot]));
            let starts = fresh.into_iter().chain(by_host.filter(|slots| *slots != found[0].slots));
            found.extend(starts.map(|slots| self.candidate(slots)).chain(self.remapped(price)));
        }

        let _phase = info_span!("exchange").entered();
        let runs = found.iter().cartesian_product([0.03, 0.15]).collect_vec();
        let annealed = parallel::map(runs, |(start, temperature)| self.anneal(start, price, usize::MAX, temperature));
        found.extend(annealed);
        let score = |candidate: &Candidate, price: f64| candidate.cost + price * candidate.moves as f64;
        let best = |found: &[Candidate], price: f64, most: usize| {
            let allowed = found.iter().filter(|candidate| candidate.moves <= most);
            allowed.min_by(|a, b| score(a, price).total_cmp(&score(b, price))).cloned()
        };
        // A limit on moves is met by raising their price: to where the best plans on either side of it are equal.
        for _ in 0..self.effort().1 {
            let (Some(within), Some(beyond)) = (best(&found, price, self.most_moves), best(&found, price, usize::MAX))
            else {
                break;
            };
            let over =
                found.iter().filter(|candidate| candidate.moves > self.most_moves && candidate.cost < within.cost);
            let slope = |over: &Candidate| (within.cost - over.cost) / (over.moves - within.moves) as f64;
            let steepest = over.max_by(|a, b| slope(a).total_cmp(&slope(b))).filter(|_| beyond.moves > self.most_moves);
            let Some(over) = steepest else { break };
            let raised = slope(over).max(price);
            let runs = [
                (over, raised, usize::MAX, 0.1),
                (&within, raised, self.most_moves, 0.1),
                (&within, price, self.most_moves, 0.01),
            ];
            let annealed =
                parallel::map(runs, |(start, price, most, temperature)| self.anneal(start, price, most, temperature));
            found.extend(annealed);
            found.extend(self.remapped(raised).into_iter().flat_map(|start| self.towards_limit(start, raised)));
        }
        let fewest = found.iter().map(|candidate| candidate.moves).min().unwrap_or(0);
        let best = best(&found, price, self.most_moves).ok_or(fewest)?;
        Ok(self.anneal(&best, price, self.most_moves, 0.01).slots)
    }

    /// Where tasks share slots, whole regions have to move, which single moves cannot find.
    fn remapped(&self, price: f64) -> Option<Candidate> {
        let Self { constrained, homes, .. } = self;
        let sketch = (!constrained.problem.limit.exclusive).then(|| remap(&constrained.problem, homes, price))??;
        constrained.complete(constrained.ledger(), &sketch).map(|slots| self.candidate(slots))
    }

    /// Anneals at ever higher prices until the moves are few enough, and returns each result.
    fn towards_limit(&self, start: Candidate, price: f64) -> Vec<Candidate> {
        let mut results: Vec<Candidate> = Vec::new();
        while results.len() < PRICE_RISES && results.last().is_none_or(|last| last.moves > self.most_moves) {
            let price = price * 3f64.powi(results.len() as i32);
            results.push(self.anneal(results.last().unwrap_or(&start), price, usize::MAX, 0.03));
        }
        results
    }

    /// The passes of each annealing, and the rounds of pricing.
    fn effort(&self) -> (f64, usize) {
        match self.constrained.problem.options.preset {
            Preset::Fast => (10.0, 2),
            Preset::Default => (150.0, 4),
            Preset::Strong => (1500.0, 6),
        }
    }

    fn candidate(&self, slots: Vec<u32>) -> Candidate {
        let moves = (0..).zip(&slots).filter(|&(task, &slot)| is_away(self.homes, task, slot)).count();
        Candidate { cost: self.constrained.problem.cost(&slots), moves, slots }
    }

    fn anneal(&self, start: &Candidate, price: f64, most_moves: usize, temperature: f64) -> Candidate {
        let (keeper, mut slots) = (Keeper::new(self.constrained, &start.slots), start.slots.clone());
        let mut tolls = Tolls { keeper, homes: self.homes, price, moves: start.moves, most_moves };
        let heat = Heat { temperature, passes: self.constrained.passes(self.effort().0), run: start.moves };
        // A task may have been on a slot that a fresh plan would not use.
        let Problem { graph, machine, options, usable, limit, .. } = &self.constrained.problem;
        let held =
            self.homes.iter().chain(&slots).filter(|&&slot| slot != NOWHERE && usable.binary_search(&slot).is_err());
        let usable = held.sorted_unstable().dedup().merge(usable).copied().collect();
        exchange(&Problem::on(graph, machine, options, usable, limit.clone()), &mut slots, &mut tolls, heat);
        self.candidate(slots)
    }
}

#[inline]
fn is_away(homes: &[u32], task: u32, slot: u32) -> bool {
    homes[task as usize] != slot && homes[task as usize] != NOWHERE
}

struct Tolls<'a> {
    keeper: Keeper<'a>,
    homes: &'a [u32],
    price: f64,
    moves: usize,
    most_moves: usize,
}

impl Rules for Tolls<'_> {
    fn try_apply(&mut self, moves: &[Move]) -> bool {
        let away =
            |end: fn(&Move) -> u32| moves.iter().filter(|step| is_away(self.homes, step.task, end(step))).count();
        let after = self.moves + away(|step| step.to) - away(|step| step.from);
        let fits = after <= self.most_moves && self.keeper.try_apply(moves);
        self.moves = if fits { after } else { self.moves };
        fits
    }

    fn toll(&self, task: u32, slot: u32) -> f64 {
        if is_away(self.homes, task, slot) { self.price } else { 0.0 }
    }

    fn home(&self, task: u32) -> Option<u32> {
        Some(self.homes[task as usize]).filter(|&home| home != NOWHERE)
    }
}
