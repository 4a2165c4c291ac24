//! Single moves of border vertices between parts: what they would cost, and making them.

use super::partition::Partition;
use super::prices::Market;
use super::target::Target;
use crate::graph::tally::Tally;
use crate::graph::work::WorkGraph;

/// With more neighbouring parts than this, only the strongly tied ones are tried as destinations.
const FEW_PARTS: usize = 6;
/// The floor of a vertex that is known to have no neighbour in another part.
pub(super) const INLAND: f32 = f32::INFINITY;
const UNKNOWN: f32 = f32::NEG_INFINITY;

/// All that a visit reads of a vertex, side by side.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub part: u32,
    /// A value that the cost of its best move is not below. Most visits need look no further.
    pub floor: f32,
    pub size: f32,
}

pub(super) struct Mover<'a> {
    pub graph: &'a WorkGraph,
    pub target: &'a Target<'a>,
    pub states: Vec<State>,
    pub markets: Vec<Market>,
    /// The vertices whose floor is not [`INLAND`].
    pub border: Vec<u32>,
    /// Steps taken so far.
    pub work: usize,
    cost: f64,
    ties: Tally,
}

impl<'a> Mover<'a> {
    pub fn new(graph: &'a WorkGraph, target: &'a Target<'a>, start: &Partition) -> Self {
        let border = (0..).zip(&start.on_border).filter_map(|(vertex, &marked)| marked.then_some(vertex)).collect();
        let state = |((&part, &marked), &size): ((&u32, &bool), &f64)| State {
            part,
            floor: if marked { UNKNOWN } else { INLAND },
            size: size as f32,
        };
        let states = start.part.iter().zip(&start.on_border).zip(&graph.sizes).map(state).collect();
        Self {
            graph,
            target,
            states,
            markets: start.markets.clone(),
            border,
            work: 0,
            cost: start.cost,
            ties: Tally::new(target.len()),
        }
    }

    pub fn finish(self) -> Partition {
        let (part, on_border) = self.states.iter().map(|state| (state.part, state.floor != INLAND)).unzip();
        Partition { part, on_border, cost: self.cost, markets: self.markets }
    }

    /// Calls `offer` with each neighbouring part and the cost of moving there. Returns the tie to its own part.
    #[inline(always)]
    pub fn survey(&mut self, vertex: usize, mut offer: impl FnMut(&[Market], u32, f32)) -> f32 {
        let (states, edges, target) = (&self.states[..], self.graph.edges(vertex), self.target);
        let own = states[vertex].part;
        self.work += edges.len() + 10;
        // Most vertices touch one other part at most, and then need no tally.
        let (mut home, mut away, mut lowest, mut highest) = (0.0, 0.0, u32::MAX, 0);
        if edges.len() < 32 {
            for edge in edges {
                let part = states[edge.to as usize].part;
                let at_home = u32::from(part == own).wrapping_neg();
                home += f32::from_bits(edge.weight.to_bits() & at_home);
                away += f32::from_bits(edge.weight.to_bits() & !at_home);
                (lowest, highest) = (lowest.min(part | at_home), highest.max(part & !at_home));
            }
            if lowest == highest && target.uniform {
                offer(&self.markets, lowest, home - away);
            } else if lowest == highest {
                let across = target.distance(own, lowest);
                offer(
                    &self.markets,
                    lowest,
                    home * (across - target.distance(own, own)) - away * (across - target.distance(lowest, lowest)),
                );
            }
            if lowest >= highest {
                return home;
            }
        }
        self.ties.add_all(edges.iter().map(|edge| (states[edge.to as usize].part, edge.weight)));
        self.work += edges.len() + 10;
        let (ties, home) = (&self.ties, self.ties.get(own));
        let foreign = ties.keys().iter().copied().filter(|&part| part != own);
        if target.uniform {
            foreign.for_each(|part| offer(&self.markets, part, home - ties.get(part)));
        } else {
            let cost_at =
                |at: u32| ties.keys().iter().map(|&part| ties.get(part) * target.distance(at, part)).sum::<f32>();
            let strongest = || foreign.clone().map(|part| ties.get(part)).fold(0.0, f32::max);
            let weak = if ties.keys().len() > FEW_PARTS { strongest() / 8.0 } else { 0.0 };
            let now = cost_at(own);
            for part in foreign.clone().filter(|&part| ties.get(part) > weak).take(4 * FEW_PARTS) {
                offer(&self.markets, part, cost_at(part) - now);
                self.work += 2 * ties.keys().len();
            }
        }
        self.ties.drain(|_, _| ());
        home
    }

    #[inline(always)]
    pub fn apply(&mut self, vertex: usize, to: u32) {
        let (states, target) = (&mut self.states[..], self.target);
        let from = std::mem::replace(&mut states[vertex].part, to);
        self.markets[0].shift(self.graph.sizes[vertex], from, to);
        for (resource, needs) in self.graph.needs.iter().enumerate() {
            self.markets[resource + 1].shift(needs[vertex], from, to);
        }
        let (span, mut change) = (target.distance(from, to), 0.0);
        for edge in self.graph.edges(vertex) {
            let other = &mut states[edge.to as usize];
            // By the triangle inequality, none of the neighbour's moves has become cheaper by more than `easing`.
            let (stretch, easing) = if target.uniform {
                [(0.0, 1.0), (1.0, 2.0), (-1.0, -1.0), (0.0, 0.0)]
                    [usize::from(other.part == from) + 2 * usize::from(other.part == to)]
            } else {
                let stretch = target.distance(to, other.part) - target.distance(from, other.part);
                (stretch, span + stretch)
            };
            change += edge.weight * stretch;
            other.floor -= edge.weight * easing;
            if other.floor == INLAND {
                other.floor = UNKNOWN;
                self.border.push(edge.to);
            }
        }
        self.cost += f64::from(change);
        let floor = &mut states[vertex].floor;
        if *floor == INLAND {
            self.border.push(vertex as u32);
        }
        *floor = (*floor - change).min(-change);
        self.work += self.graph.edges(vertex).len() + 10;
    }
}

/// What the markets other than room charge, or pay if `sign` is −1, for a vertex in a part.
#[inline(always)]
pub(super) fn further_charge(graph: &WorkGraph, markets: &[Market], vertex: usize, part: u32, sign: f64) -> f32 {
    let mut charge = 0.0;
    for (resource, needs) in graph.needs.iter().enumerate() {
        charge += markets[resource + 1].charge(part, sign * needs[vertex]);
    }
    charge
}
