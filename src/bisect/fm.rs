//! Two-way refinement after Fiduccia and Mattheyses (1982): move the best vertex again and again, and keep the best state.

use super::queue::Queue;
use super::{Halves, Score, Window};
use crate::graph::work::WorkGraph;

const MAX_PASSES: usize = 8;
/// The fewest fruitless moves after which a pass ends.
const LEAST_PATIENCE: usize = 6;

struct Search<'a> {
    graph: &'a WorkGraph,
    /// +1 on the first side, −1 on the second.
    signs: Vec<f32>,
    /// For each vertex, how much cheaper it is on the first side.
    leanings: Vec<f32>,
    first_size: f64,
    cost: f64,
}

/// Improves a split. `pulls` says how much cheaper each vertex is on the first side, apart from its edges.
pub(super) fn refine(graph: &WorkGraph, pulls: &[f32], window: Window, signs: Vec<f32>) -> Halves {
    let (mut leanings, mut first_size, mut cost) = (Vec::with_capacity(graph.len()), 0.0, 0.0);
    for (vertex, (&sign, &pull)) in signs.iter().zip(pulls).enumerate() {
        let leaning: f32 = graph.edges(vertex).iter().map(|edge| edge.weight * signs[edge.to as usize]).sum();
        leanings.push(leaning + pull);
        // The cut, up to a constant.
        cost -= f64::from(sign * (leaning / 4.0 + pull / 2.0));
        first_size += graph.sizes[vertex] * f64::from(sign + 1.0) / 2.0;
    }
    let mut search = Search { graph, signs, leanings, first_size, cost };
    let mut queues = [Queue::new(graph.len()), Queue::new(graph.len())];
    let mut moved = Vec::with_capacity(graph.len());
    for _ in 0..MAX_PASSES {
        if !search.pass(window, &mut queues, &mut moved) {
            break;
        }
    }
    Halves { score: window.score(search.first_size, search.cost), signs: search.signs }
}

impl Search<'_> {
    /// Whether the pass improved anything.
    fn pass(&mut self, window: Window, queues: &mut [Queue; 2], moved: &mut Vec<usize>) -> bool {
        for (queue, side) in queues.iter_mut().zip([1.0, -1.0]) {
            let key = |(&sign, leaning): (&f32, &f32)| if sign == side { -sign * leaning } else { Queue::ABSENT };
            queue.refill(self.signs.iter().zip(&self.leanings).map(key));
        }
        let patience = LEAST_PATIENCE + self.graph.len().isqrt();
        let (mut best, mut kept) = (window.score(self.first_size, self.cost), 0);
        moved.clear();
        while moved.len() < kept + patience {
            let (side, (gain, vertex)) = if self.first_size > window.most {
                (0, queues[0].top())
            } else if self.first_size < window.least {
                (1, queues[1].top())
            } else {
                let (first, second) = (queues[0].top(), queues[1].top());
                let first_is_fuller = 2.0 * self.first_size > window.least + window.most;
                if first.0 > second.0 || first.0 == second.0 && first_is_fuller { (0, first) } else { (1, second) }
            };
            if gain == Queue::ABSENT {
                break;
            }
            queues[side].remove(vertex);
            self.flip(vertex, |other, change| {
                queues[0].raise(other, -change);
                queues[1].raise(other, change);
            });
            moved.push(vertex);
            let score = window.score(self.first_size, self.cost);
            if score < (Score { cost: best.cost - 1e-7 * best.cost.abs(), ..best }) {
                (best, kept) = (score, moved.len());
            }
        }
        moved[kept..].iter().rev().for_each(|&vertex| self.flip(vertex, |_, _| ()));
        kept > 0
    }

    #[inline]
    fn flip(&mut self, vertex: usize, mut leaning_changed: impl FnMut(usize, f32)) {
        let sign = -self.signs[vertex];
        self.signs[vertex] = sign;
        self.cost -= f64::from(sign * self.leanings[vertex]);
        self.first_size += f64::from(sign) * self.graph.sizes[vertex];
        for edge in self.graph.edges(vertex) {
            let change = 2.0 * sign * edge.weight;
            self.leanings[edge.to as usize] += change;
            leaning_changed(edge.to as usize, change);
        }
    }
}
