//! Redraws the border between two parts as a minimum cut through a band around it.
//!
//! Annealing moves one vertex at a time, and so cannot carry a long border across dense ground to a thinner place.

use itertools::Itertools;

use super::min_cut::FlowNetwork;
use super::mover::Mover;

/// About how many passes over a narrow band its flow takes. Wider bands take more.
const PASSES_PER_FLOW: f64 = 10.0;
/// In border vertices. Annealing has found all that lies in a narrower band.
const LEAST_WIDTH: f64 = 3.0;
/// The share of a part that a band may take.
const MOST_OF_A_PART: f64 = 0.25;
/// A flow is given up at this many times its share of the work.
const OVERRUN: f64 = 3.0;
const OUTSIDE: u32 = u32::MAX;
const MAX_ATTEMPTS: usize = 8;

/// Lowers the cut between neighbouring parts in about `budget` steps, and overfills none.
pub(super) fn redraw_borders(mover: &mut Mover, budget: f64) {
    let graph = mover.graph;
    let width_for =
        |seeds: usize| (budget / seeds as f64 / (PASSES_PER_FLOW * graph.pass() / graph.len() as f64)).powf(0.8);
    if width_for(mover.border.len().max(1)) < LEAST_WIDTH {
        return;
    }
    let mut seeds = Vec::new();
    for &vertex in &mover.border {
        let own = mover.states[vertex as usize].part;
        let others = graph
            .edges(vertex as usize)
            .iter()
            .map(|edge| mover.states[edge.to as usize].part)
            .filter(|&part| part != own);
        seeds.extend(others.dedup().map(|other| ([own.min(other), own.max(other)], vertex)));
    }
    seeds.sort_unstable();
    seeds.dedup();
    let per_seed = budget / seeds.len() as f64;
    let width = width_for(seeds.len());
    let mut index_of = vec![OUTSIDE; graph.len()];
    for seeds in seeds.chunk_by(|a, b| a.0 == b.0) {
        let band = Band::grow(mover, seeds[0].0, seeds.iter().map(|seed| seed.1), width, &mut index_of);
        band.redraw(mover, &index_of, OVERRUN * per_seed * seeds.len() as f64);
        band.vertices.iter().for_each(|&vertex| index_of[vertex as usize] = OUTSIDE);
    }
}

struct Band {
    /// The sending part, and the absorbing one.
    parts: [u32; 2],
    /// Nearest to the border first.
    vertices: Vec<u32>,
}

impl Band {
    fn grow(
        mover: &Mover,
        parts: [u32; 2],
        seeds: impl ExactSizeIterator<Item = u32>,
        width: f64,
        index_of: &mut [u32],
    ) -> Self {
        let most = (seeds.len() as f64 * width) as usize;
        let mut allowances = parts.map(|part| MOST_OF_A_PART * mover.target.limits[0][part as usize]);
        let mut vertices = Vec::new();
        let mut take = |vertex: u32, vertices: &mut Vec<u32>| {
            if index_of[vertex as usize] == OUTSIDE
                && let state = mover.states[vertex as usize]
                && let Some(side) =
                    parts.iter().position(|&part| part == state.part).filter(|&side| allowances[side] > 0.0)
            {
                allowances[side] -= f64::from(state.size);
                index_of[vertex as usize] = vertices.len() as u32;
                vertices.push(vertex);
            }
        };
        seeds.for_each(|vertex| take(vertex, &mut vertices));
        let mut visited = 0;
        while visited < vertices.len() && vertices.len() < most {
            mover.graph.edges(vertices[visited] as usize).iter().for_each(|edge| take(edge.to, &mut vertices));
            visited += 1;
        }
        Self { parts, vertices }
    }

    fn network(&self, mover: &Mover, index_of: &[u32]) -> FlowNetwork {
        let (mut supplies, mut edges) = (vec![0.0; self.vertices.len()], Vec::new());
        for (index, &vertex) in (0..).zip(&self.vertices) {
            for edge in mover.graph.edges(vertex as usize) {
                let other = index_of[edge.to as usize];
                if other == OUTSIDE {
                    let part = mover.states[edge.to as usize].part;
                    supplies[index as usize] +=
                        edge.weight * (f32::from(part == self.parts[0]) - f32::from(part == self.parts[1]));
                } else if other < index {
                    edges.push((other, index, edge.weight));
                }
            }
        }
        FlowNetwork::new(supplies, &edges)
    }

    /// While the minimum cut overfills a part, the farthest vertices that it would take are held back.
    fn redraw(&self, mover: &mut Mover, index_of: &[u32], budget: f64) {
        let mut network = self.network(mover, index_of);
        let held = 2.0 * network.supplies.iter().map(|supply| supply.abs()).sum::<f32>();
        for _ in 0..MAX_ATTEMPTS {
            if !network.saturate(budget) {
                break;
            }
            // The indices of the vertices that would leave each part.
            let mut leaving = [Vec::new(), Vec::new()];
            for (index, &vertex) in self.vertices.iter().enumerate() {
                let side = usize::from(mover.states[vertex as usize].part == self.parts[1]);
                leaving[side].extend((network.sends(index) == (side == 1)).then_some(index));
            }
            if self.gain(mover, index_of, &network, &leaving) <= 0.0 {
                break;
            }
            let sizes = leaving.each_ref().map(|indices| {
                indices.iter().map(|&index| mover.graph.sizes[self.vertices[index] as usize]).sum::<f64>()
            });
            let market = &mover.markets[0];
            let overflow = |giver: usize| {
                sizes[giver] - sizes[1 - giver] + (market.excess[self.parts[1 - giver] as usize]).min(0.0)
            };
            let Some(giver) = (0..2).find(|&giver| overflow(giver) > 0.0) else {
                for (side, indices) in leaving.iter().enumerate() {
                    indices.iter().for_each(|&index| mover.apply(self.vertices[index] as usize, self.parts[1 - side]));
                }
                break;
            };
            // Holding one back draws others with it, so half of the overflow is enough at a time.
            let fraction = (0.5 * overflow(giver) / sizes[giver]).clamp(0.05, 1.0);
            for &index in leaving[giver].iter().rev().take((fraction * leaving[giver].len() as f64).ceil() as usize) {
                network.supplies[index] += if giver == 0 { held } else { -held };
            }
        }
    }

    /// By how much the cut falls if the vertices leave.
    fn gain(&self, mover: &Mover, index_of: &[u32], network: &FlowNetwork, leaving: &[Vec<usize>; 2]) -> f32 {
        let mut gain = 0.0;
        for (side, indices) in leaving.iter().enumerate() {
            for edge in indices.iter().flat_map(|&index| mover.graph.edges(self.vertices[index] as usize)) {
                let (part, index) = (mover.states[edge.to as usize].part, index_of[edge.to as usize]);
                let stays = index == OUTSIDE || network.sends(index as usize) == (part == self.parts[0]);
                gain += edge.weight
                    * f32::from(stays)
                    * (f32::from(part == self.parts[1 - side]) - f32::from(part == self.parts[side]));
            }
        }
        gain
    }
}
