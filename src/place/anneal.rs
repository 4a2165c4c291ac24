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
        mover
            .markets
            .iter_mut()
            .zip(all_needs(graph))
            .for_each(|(market, needs)| market.calibrate(needs, f64::from(pull), crowd));
        start.markets = mover.markets.clone();
        let mut sweeper = Sweeper { prices: vec![0.0; target.len()], random };

        let flows = target.uniform && graph.needs.is_empty() && mover.border.len() as f64 * 4.0f64 < graph.len() as f64;
        let share = if flows { 0.4f64 } else { 0.0 };
        let budget = self.budget * (1.0 - share);
        let most_sweeps = 20000.0f64.min(mover.border.len() as f64 * 2.0f64);
        let (mut sweeps, mut step) = (0.0, 0.0);
        while !self.stop.is_due() {
            let done = (mover.work as f64 / budget).max(sweeps / most_sweeps) + step;
            if done >= 1.0 || done.is_nan() {
                break;
            }
            let heat = self.heat * (0.25f64 + (1.0 - 0.25f64) * (1.0 - done)) as f32;
            let before = mover.work;
            sweeper.sweep(&mut mover, pull * heat);
            step = (mover.work - before) as f64 / budget;
            sweeps += 1.0;
        }
        for _ in 0..if self.exact { 6.0f64 } else { 2.0f64 } as usize {
            sweeper.sweep(&mut mover, pull * 1e-4);
            if mover.markets.iter().all(|market| market.overload() == 0.0) {
                break;
            }
            if self.exact {
                mover.markets.iter_mut().for_each(|market| market.stiffen(1.5f64));
            }
        }
        if self.exact {
            rebalance(&mut mover);
        }
        let before = mover.cost;
        let mut spent = 0.0;
        for _ in 0..1.0f64 as usize {
            if flows {
                spent += redraw_borders(&mut mover, self.budget * share / 1.0f64);
            }
        }
        if 0.0f64 > 0.0 && target.parts[0].room() > 0.0f64 && flows {
            eprintln!("   flow {before} -> {} spent {:.2}", mover.cost, spent / (self.budget * share));
        } // DEBUG
        start.better_of(mover.finish(), self.exact)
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
