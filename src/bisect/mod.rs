//! Splits a graph in two: coarsen, start from eigenvectors of L_p, and refine while uncoarsening.

pub(crate) mod coarsen;
mod exact;
mod fm;
mod queue;
mod start;

use coarsen::Coarse;

use crate::Start;
use crate::graph::work::{WorkGraph, gather};
use crate::random::Random;

/// The largest cluster, in average vertices.
const MAX_GROWTH: f64 = 4.0;

/// How much the first side may weigh.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Window {
    pub least: f64,
    pub most: f64,
}

impl Window {
    pub fn widened(self, by: f64) -> Self {
        Self { least: self.least - by, most: self.most + by }
    }

    #[inline]
    fn score(self, first_size: f64, cost: f64) -> Score {
        let (under, over) = (self.least - first_size, first_size - self.most);
        Score {
            miss: if under > 0.0 {
                under
            } else if over > 0.0 {
                over
            } else {
                0.0
            },
            cost,
        }
    }
}

/// Balance comes before cost.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
struct Score {
    miss: f64,
    cost: f64,
}

struct Halves {
    /// +1 on the first side, −1 on the second.
    signs: Vec<f32>,
    score: Score,
}

impl Halves {
    /// The earlier of two equal ones.
    fn better(self, other: Self) -> Self {
        if other.score < self.score { other } else { self }
    }
}

/// How hard one bisection tries.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bisector {
    pub start: Start,
    /// Eigenvectors are found on a graph of at most this many vertices.
    pub coarsest: usize,
    /// Directions to sweep.
    pub directions: usize,
    /// How many of the best sweeps are refined.
    pub finalists: usize,
}

impl Bisector {
    /// Each vertex's side, 0 or 1. `pulls` says how much cheaper each is on side 0, apart from its edges.
    pub fn bisect(&self, graph: &WorkGraph, pulls: &[f32], window: Window, random: &mut Random) -> Vec<u32> {
        self.best_of(1, graph, pulls, window, random)
    }

    /// As [`Self::bisect`], with the best of one or more `tries`.
    pub fn best_of(
        &self,
        tries: usize,
        graph: &WorkGraph,
        pulls: &[f32],
        window: Window,
        random: &mut Random,
    ) -> Vec<u32> {
        if graph.len() <= exact::MAX_VERTICES {
            let first = exact::best_subset(graph, pulls, window);
            return (0..graph.len()).map(|vertex| u32::from(first >> vertex & 1 == 0)).collect();
        }
        let best = (0..tries).map(|_| self.halves(graph, pulls, window, 0.0, random)).reduce(Halves::better);
        best.expect("there is a try").signs.iter().map(|&sign| u32::from(sign < 0.0)).collect()
    }

    fn halves(&self, graph: &WorkGraph, pulls: &[f32], strict: Window, play: f64, random: &mut Random) -> Halves {
        let window = strict.widened(play);
        let growth = (graph.len() as f64 / self.coarsest as f64 * 1.6).clamp(2.0, MAX_GROWTH);
        if let Some(coarse) = (graph.len() > self.coarsest).then(|| Coarse::of(graph, growth, random)).flatten() {
            // Coarse vertices cannot be split, so the balance may miss by half of one.
            let play = 0.5 * graph.total_size() / coarse.graph.len() as f64;
            let halves = self.halves(&coarse.graph, &coarse.sum(pulls), strict, play, random);
            return fm::refine(graph, pulls, window, gather(&halves.signs, &coarse.vertex_of));
        }
        let loose = window.widened(0.5 * graph.total_size() / graph.len() as f64);
        let mut splits = start::splits(graph, pulls, loose, self.start, self.directions, random);
        splits.sort_by(|a, b| a.score.miss.total_cmp(&b.score.miss).then(a.score.cost.total_cmp(&b.score.cost)));
        splits.dedup_by(|a, b| a.signs == b.signs);
        let refined =
            splits.into_iter().take(self.finalists).map(|split| fm::refine(graph, pulls, window, split.signs));
        refined.reduce(Halves::better).expect("there is a direction")
    }
}
