//! Refines a partition by annealing its border, under soft balance.

use std::sync::LazyLock;

use super::bands::redraw_borders;
use super::mover::{INLAND, Mover, further_charge};
use super::partition::Partition;
use super::prices::all_needs;
use super::rebalance::rebalance;
use super::target::Target;
use crate::Stop;
use crate::graph::work::WorkGraph;
use crate::random::Random;

/// Cooling ends at this share of the first temperature.
const LAST_WARMTH: f32 = 0.25;
/// A temperature at which only moves that cost nothing are still made.
const FROZEN: f32 = 1e-4;
/// A short border has nothing more to find after this many sweeps.
const SWEEPS_PER_BORDER_VERTEX: usize = 2;
const MAX_SWEEPS: usize = 20_000;
/// The share of the work that goes to minimum cuts, where borders are thin.
const BANDS_SHARE: f64 = 0.4;
/// Border vertices are screened this many at a time, without branches.
const BATCH: usize = 64;

/// Each batch reads its thermal noise from a random place in here.
static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut random = Random::new(0);
    (0..2048).map(|_| random.exponential()).collect()
});

pub(super) struct Annealing<'a> {
    /// Steps of work to spend.
    pub budget: f64,
    /// The first temperature, relative to a typical vertex's edges.
    pub heat: f32,
    /// Whether the limits must hold at the end, as they must on the finest graph.
    pub exact: bool,
    pub stop: &'a Stop,
}

impl Annealing<'_> {
    /// The result never scores worse than the start.
    pub fn refine(&self, graph: &WorkGraph, target: &Target, mut start: Partition, random: &mut Random) -> Partition {
        let mut mover = Mover::new(graph, target, &start);
        let pull = typical_pull(graph, &mover.border);
        let crowd = (mover.border.len() as f64 / target.len() as f64).max(1.0);
        for (market, needs) in mover.markets.iter_mut().zip(all_needs(graph)) {
            market.calibrate(needs, f64::from(pull), crowd);
        }
        start.markets = mover.markets.clone();
        let has_room_for_bands = target.uniform && graph.needs.is_empty() && 4 * mover.border.len() < graph.len();
        let for_bands = if has_room_for_bands { BANDS_SHARE * self.budget } else { 0.0 };

        let mut sweeper = Sweeper { prices: vec![0.0; target.len()], random };
        self.cool(&mut sweeper, &mut mover, pull * self.heat, self.budget - for_bands);
        self.settle(&mut sweeper, &mut mover, pull * FROZEN);
        if self.exact {
            rebalance(&mut mover);
        }
        if !self.stop.is_due() {
            redraw_borders(&mut mover, for_bands);
        }
        start.better_of(mover.finish(), self.exact)
    }

    fn cool(&self, sweeper: &mut Sweeper, mover: &mut Mover, hottest: f32, budget: f64) {
        let most_sweeps = (SWEEPS_PER_BORDER_VERTEX * mover.border.len()).min(MAX_SWEEPS);
        let mut last_sweep = 0;
        for sweep in 0..most_sweeps {
            let done = ((mover.work + last_sweep) as f64 / budget).max(sweep as f64 / most_sweeps as f64);
            if done >= 1.0 || self.stop.is_due() {
                break;
            }
            let before = mover.work;
            sweeper.sweep(mover, hottest * (1.0 - (1.0 - LAST_WARMTH) * done as f32));
            last_sweep = mover.work - before;
        }
    }

    /// Sweeps without heat, at rising prices if the limits must hold.
    fn settle(&self, sweeper: &mut Sweeper, mover: &mut Mover, temperature: f32) {
        for _ in 0..if self.exact { 3 } else { 2 } {
            sweeper.sweep(mover, temperature);
            if mover.markets.iter().all(|market| market.overload() == 0.0) {
                break;
            }
            if self.exact {
                mover.markets.iter_mut().for_each(|market| market.stiffen(1.5));
            }
        }
    }
}

/// The median, over a sample of vertices, of the root of the sum of squared weights.
fn typical_pull(graph: &WorkGraph, border: &[u32]) -> f32 {
    let pull =
        |&vertex: &u32| graph.edges(vertex as usize).iter().map(|edge| edge.weight * edge.weight).sum::<f32>().sqrt();
    let mut pulls: Vec<f32> = border.iter().step_by(border.len() / 48 + 1).map(pull).collect();
    let middle = pulls.len() / 2;
    if pulls.is_empty() { 1.0 } else { *pulls.select_nth_unstable_by(middle, f32::total_cmp).1 }
}

struct Sweeper<'a> {
    /// Each part's price of room, which is the most that it pays for a unit that leaves.
    prices: Vec<f32>,
    random: &'a mut Random,
}

impl Sweeper<'_> {
    /// Offers every border vertex its best move.
    fn sweep(&mut self, mover: &mut Mover, temperature: f32) {
        (0..).zip(&mut self.prices).for_each(|(part, price)| *price = mover.markets[0].price(part, 0.0) as f32);
        let (count, noise) = (mover.border.len(), &NOISE[..]);
        let (mut hopeful, mut inland) = ([(0, 0.0); BATCH], Vec::new());
        for first in (0..count).step_by(BATCH) {
            let (batch, mut found) = (first..count.min(first + BATCH), 0);
            let noise = &noise[self.random.below(noise.len() - BATCH)..];
            for (index, noise) in batch.zip(noise) {
                let vertex = mover.border[index] as usize;
                let (state, allowance) = (mover.states[vertex], temperature * noise);
                let refund = further_charge(mover.graph, &mover.markets, vertex, state.part, -1.0)
                    - state.size * self.prices[state.part as usize];
                hopeful[found % BATCH] = (index, allowance);
                found += usize::from(state.floor + refund < allowance);
            }
            for &(index, allowance) in &hopeful[..found] {
                if !self.visit(mover, mover.border[index] as usize, allowance) {
                    inland.push(index);
                }
            }
        }
        inland.into_iter().rev().for_each(|index| _ = mover.border.swap_remove(index));
        mover.work += count + 4 * mover.target.len();
        mover.markets.iter_mut().for_each(|market| market.adjust());
    }

    /// Makes a vertex's best move if it costs less than `allowance`. Returns whether the vertex is on the border.
    #[inline]
    fn visit(&mut self, mover: &mut Mover, vertex: usize, allowance: f32) -> bool {
        let (graph, state) = (mover.graph, mover.states[vertex]);
        let size = f64::from(state.size);
        let (mut floor, mut best) = (INLAND, (f32::INFINITY, 0));
        mover.survey(vertex, |markets, part, cost| {
            floor = if cost < floor { cost } else { floor };
            let charged = cost + markets[0].charge(part, size) + further_charge(graph, markets, vertex, part, 1.0);
            best = if charged < best.0 { (charged, part) } else { best };
        });
        mover.states[vertex].floor = floor;
        let refund = mover.markets[0].charge(state.part, -size)
            + further_charge(graph, &mover.markets, vertex, state.part, -1.0);
        if best.0 + refund < allowance {
            mover.apply(vertex, best.1);
            for part in [state.part, best.1] {
                self.prices[part as usize] = mover.markets[0].price(part, 0.0) as f32;
            }
        }
        floor != INLAND
    }
}
