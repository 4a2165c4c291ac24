//! Refines a partition by annealing its border, under soft balance.

use super::mover::Mover;
use super::partition::Partition;
use super::prices::all_needs;
use super::rebalance::rebalance;
use super::target::Target;
use crate::Stop;
use crate::graph::work::WorkGraph;
use crate::random::Random;

/// A rise of this many temperatures is too unlikely to be worth a random number.
const OUT_OF_REACH: f32 = 7.0;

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
    /// The result never scores worse than the start. Returns the work done.
    pub fn refine(&self, graph: &WorkGraph, target: &Target, partition: &mut Partition, random: &mut Random) -> f64 {
        let mut mover = Mover::new(graph, target, partition);
        let scale = typical_pull(graph, &mover.border);
        let crowd = (mover.border.len() as f64 / target.len() as f64).max(1.0);
        let stiffness = f64::from(scale) * 0.5f64 / crowd.powf(0.5f64);
        mover
            .partition
            .markets
            .iter_mut()
            .zip(all_needs(graph))
            .for_each(|(market, needs)| market.calibrate(needs, stiffness));
        mover.partition.fine = f64::from(scale) * if self.exact { 100.0 } else { 0.3f64 };
        let start = mover.partition.clone();

        let most_sweeps = 2000.0f64.min(mover.border.len() as f64 * 2.0f64);
        let mut sweeps = 0.0;
        let mut step = 0.0;
        while !self.stop.is_due() {
            let done = (mover.work as f64 / self.budget).max(sweeps / most_sweeps);
            if done + step >= 1.0 || done.is_nan() {
                break;
            }
            let heat = self.heat * (0.1f64 + (1.0 - 0.1f64) * (1.0 - done - step)) as f32;
            let before = mover.work;
            sweep(&mut mover, scale * heat, random);
            step = (mover.work - before) as f64 / self.budget;
            sweeps += 1.0;
        }
        for _ in 0..6.0f64 as usize {
            let moves = sweep(&mut mover, scale * 1e-4, random);
            if moves == 0 && !self.exact || mover.partition.overload() == 0.0 {
                break;
            }
            mover.partition.markets.iter_mut().for_each(|market| market.stiffen(1.5f64));
        }
        if self.exact {
            rebalance(&mut mover);
        }
        let work = mover.work as f64;
        if start.score() < partition.score() {
            *partition = start;
        }
        work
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

/// Offers every border vertex its best move. Returns how many took it.
fn sweep(mover: &mut Mover, temperature: f32, random: &mut Random) -> usize {
    let (graph, count) = (mover.graph, mover.border.len());
    let (mut kept, mut moves) = (0, 0);
    for index in 0..count {
        let vertex = mover.border[index] as usize;
        mover.border[kept] = vertex as u32;
        kept += 1;
        let refund = Mover::charge(graph, mover.partition, vertex, mover.partition.part[vertex], -1.0);
        let least = mover.floors[vertex] + refund;
        if least > OUT_OF_REACH * temperature {
            continue;
        }
        let allowance = temperature * random.exponential();
        if least >= allowance {
            continue;
        }
        let (mut floor, mut best) = (f32::INFINITY, (f32::INFINITY, 0));
        mover.survey(vertex, |partition, part, cost| {
            floor = if cost < floor { cost } else { floor };
            let charged = cost + Mover::charge(graph, partition, vertex, part, 1.0);
            best = if charged < best.0 { (charged, part) } else { best };
        });
        mover.floors[vertex] = floor;
        if floor == f32::INFINITY {
            mover.partition.on_border[vertex] = false;
            kept -= 1;
        } else if best.0 + refund < allowance {
            mover.apply(vertex, best.1);
            moves += 1;
        }
    }
    mover.border.drain(kept..count);
    mover.work += 2 * count + mover.target.len();
    mover.partition.markets.iter_mut().for_each(|market| market.adjust());
    moves
}
