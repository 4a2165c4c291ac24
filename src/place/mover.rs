//! Single moves of border vertices between parts: what they would cost, and making them.

use super::partition::Partition;
use super::target::Target;
use crate::graph::tally::Tally;
use crate::graph::work::WorkGraph;

/// With more neighbouring parts than this, only the strongly tied ones are tried as destinations.
const FEW_PARTS: usize = 6;

pub(super) struct Mover<'a> {
    pub graph: &'a WorkGraph,
    pub target: &'a Target<'a>,
    pub partition: &'a mut Partition,
    /// The vertices marked as on the border.
    pub border: Vec<u32>,
    /// For each vertex, a value that the cost of its best move is not below. Most visits need look no further.
    pub floors: Vec<f32>,
    /// Steps taken so far.
    pub work: usize,
    ties: Tally,
}

impl<'a> Mover<'a> {
    pub fn new(graph: &'a WorkGraph, target: &'a Target<'a>, partition: &'a mut Partition) -> Self {
        let border = (0..).zip(&partition.on_border).filter_map(|(vertex, &marked)| marked.then_some(vertex)).collect();
        let floors = vec![f32::NEG_INFINITY; graph.len()];
        Self { graph, target, partition, border, floors, work: 0, ties: Tally::new(target.len()) }
    }

    /// Calls `offer` with each neighbouring part and the cost of moving there. Returns the cost of a move to none of them.
    #[inline]
    pub fn survey(&mut self, vertex: usize, mut offer: impl FnMut(&Partition, u32, f32)) -> f32 {
        let (partition, edges, target) = (&*self.partition, self.graph.edges(vertex), self.target);
        let own = partition.part[vertex];
        self.ties.add_all(edges.iter().map(|edge| (partition.part[edge.to as usize], edge.weight)));
        self.work += edges.len() + 10;
        let (ties, home) = (&self.ties, self.ties.get(own));
        let foreign = ties.keys().iter().copied().filter(|&part| part != own);
        if target.uniform {
            foreign.for_each(|part| offer(partition, part, home - ties.get(part)));
        } else if foreign.clone().next().is_some() {
            let cost_at =
                |at: u32| ties.keys().iter().map(|&part| ties.get(part) * target.distance(at, part)).sum::<f32>();
            let strongest = || foreign.clone().map(|part| ties.get(part)).fold(0.0, f32::max);
            let weak = if ties.keys().len() > FEW_PARTS { strongest() / 8.0 } else { 0.0 };
            let now = cost_at(own);
            for part in foreign.clone().filter(|&part| ties.get(part) > weak).take(4 * FEW_PARTS) {
                offer(partition, part, cost_at(part) - now);
                self.work += ties.keys().len();
            }
        }
        self.ties.drain(|_, _| ());
        home
    }

    /// What the markets charge, or pay if `sign` is −1, for a vertex in a part.
    #[inline]
    pub fn charge(graph: &WorkGraph, partition: &Partition, vertex: usize, part: u32, sign: f64) -> f32 {
        let mut charge = partition.markets[0].charge(part, sign * graph.sizes[vertex]);
        for (needs, market) in graph.needs.iter().zip(&partition.markets[1..]) {
            charge += market.charge(part, sign * needs[vertex]);
        }
        charge
    }

    #[inline]
    pub fn apply(&mut self, vertex: usize, to: u32) {
        let (partition, target) = (&mut *self.partition, self.target);
        let from = std::mem::replace(&mut partition.part[vertex], to);
        partition.markets[0].shift(self.graph.sizes[vertex], from, to);
        self.graph
            .needs
            .iter()
            .zip(&mut partition.markets[1..])
            .for_each(|(needs, market)| market.shift(needs[vertex], from, to));
        let (span, mut change) = (target.distance(from, to), 0.0);
        for edge in self.graph.edges(vertex) {
            let other = edge.to as usize;
            let at = partition.part[other];
            let stretch = if target.uniform {
                f32::from(at == from) - f32::from(at == to)
            } else {
                target.distance(to, at) - target.distance(from, at)
            };
            change += edge.weight * stretch;
            // By the triangle inequality, no move of the neighbour has become cheaper by more.
            self.floors[other] -= edge.weight * (span + stretch);
            if !partition.on_border[other] {
                partition.on_border[other] = true;
                self.floors[other] = f32::NEG_INFINITY;
                self.border.push(edge.to);
            }
        }
        partition.cost += f64::from(change);
        self.floors[vertex] = (self.floors[vertex] - change).min(-change);
        self.work += self.graph.edges(vertex).len() + 10;
    }
}
