//! A division of a graph among the parts of a target, with what refinement needs to know about it.

use super::prices::{Market, all_needs};
use super::target::Target;
use crate::bisect::coarsen::Coarse;
use crate::graph::work::{CHUNK, WorkGraph, gather};
use crate::parallel;

#[derive(Clone)]
pub(super) struct Partition {
    pub part: Vec<u32>,
    /// True for at least every vertex with a neighbour in another part.
    pub on_border: Vec<bool>,
    /// The sum over edges of weight × distance.
    pub cost: f64,
    /// Room, then each further resource.
    pub markets: Vec<Market>,
}

impl Partition {
    pub fn new(graph: &WorkGraph, target: &Target, part: Vec<u32>) -> Self {
        let pieces = parallel::map_ranges(graph.len(), CHUNK, |vertices| {
            let mut cost = 0.0;
            let survey = |vertex: usize| {
                let (own, mut on_border, mut sum) = (part[vertex], false, 0.0);
                for edge in graph.edges(vertex) {
                    let other = part[edge.to as usize];
                    on_border |= other != own;
                    sum += edge.weight * target.distance(own, other);
                }
                cost += f64::from(sum) / 2.0;
                on_border
            };
            (vertices.map(survey).collect::<Vec<bool>>(), cost)
        });
        let markets =
            all_needs(graph).zip(&target.limits).map(|(needs, limits)| Market::new(needs, &part, limits)).collect();
        let (on_border, costs): (Vec<_>, Vec<f64>) = pieces.into_iter().unzip();
        Self { part, on_border: on_border.concat(), cost: costs.iter().sum(), markets }
    }

    /// The same division of the graph that `coarse` was made from.
    pub fn project(self, coarse: &Coarse) -> Self {
        Self {
            part: gather(&self.part, &coarse.vertex_of),
            on_border: gather(&self.on_border, &coarse.vertex_of),
            ..self
        }
    }

    /// The earlier of two equal ones. If `exact`, room comes first; otherwise excess is priced in.
    pub fn better_of(self, other: Self, exact: bool) -> Self {
        let score = |partition: &Self| {
            let overload = if exact { partition.markets[0].total_surplus() } else { 0.0 };
            (overload, partition.cost + partition.markets.iter().map(Market::debt).sum::<f64>())
        };
        if score(&other) < score(&self) { other } else { self }
    }
}
