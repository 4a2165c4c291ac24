//! Soft balance: an overfull part charges for entry, and a part that stays overfull charges more and more.
//!
//! This is an augmented Lagrangian. It lets vertices flow through parts that are exactly full, where a hard limit
//! would allow no move at all.

use crate::graph::work::WorkGraph;

/// About what one vertex too many costs, relative to a typical gain, on the shortest border.
const STIFFNESS: f64 = 1.5;
/// The share of its surcharge that a part adds to its base price in each round.
const RATE: f64 = 0.2;
/// Forgives the rounding in a running sum of sizes.
const ROUNDING: f64 = 1.0 + 1e-12;

/// The state of one resource in every part.
#[derive(Clone)]
pub(super) struct Market {
    /// What each part holds beyond its limit; negative if it has room.
    pub excess: Vec<f64>,
    /// The mean need of the vertices that have one.
    pub grain: f64,
    /// What each part charges for a unit when it is exactly full.
    base: Vec<f64>,
    /// How fast a price rises with the excess.
    slope: f64,
    /// The reciprocal of the excess past which the price soars, lest one part swallow a dense core.
    wall: f64,
}

impl Market {
    pub fn new(needs: &[f64], part: &[u32], limits: &[f64]) -> Self {
        let mut excess: Vec<f64> = limits.iter().map(|limit| -limit * ROUNDING).collect();
        needs.iter().zip(part).for_each(|(need, &part)| excess[part as usize] += need);
        Self { excess, grain: 1.0, base: vec![0.0; limits.len()], slope: 0.0, wall: 0.0 }
    }

    /// Sets prices for vertices whose moves gain about `pull`, and of which `crowd` lie on each part's border.
    pub fn calibrate(&mut self, needs: &[f64], pull: f64, crowd: f64) {
        let (sum, count) =
            needs.iter().fold((0.0, 0usize), |(sum, count), &need| (sum + need, count + usize::from(need > 0.0)));
        self.grain = if count > 0 { sum / count as f64 } else { 1.0 };
        // A long border fluctuates more, and may.
        self.slope = STIFFNESS * pull / (crowd.sqrt() * self.grain * self.grain);
        self.wall = 1.0 / (crowd.powf(0.3) * self.grain);
    }

    pub fn stiffen(&mut self, factor: f64) {
        self.slope *= factor;
    }

    /// The price of a unit in a part that holds `more` than it does now.
    #[inline]
    pub fn price(&self, part: u32, more: f64) -> f64 {
        let excess = self.excess[part as usize] + more;
        let steepness = if excess > 0.0 { excess * self.wall } else { 0.0 };
        let price = self.base[part as usize] + self.slope * excess * (1.0 + steepness * steepness);
        if price > 0.0 { price } else { 0.0 }
    }

    /// What a part charges to take in `need`, or with a negative `need`, minus what it pays to be rid of it.
    #[inline]
    pub fn charge(&self, part: u32, need: f64) -> f32 {
        (need * self.price(part, need / 2.0)) as f32
    }

    #[inline]
    pub fn shift(&mut self, need: f64, from: u32, to: u32) {
        self.excess[from as usize] -= need;
        self.excess[to as usize] += need;
    }

    /// Raises the base price of overfull parts, and lowers that of the others.
    pub fn adjust(&mut self) {
        let rate = RATE * self.slope;
        self.base.iter_mut().zip(&self.excess).for_each(|(base, excess)| *base = (*base + rate * excess).max(0.0));
        let lowest = self.base.iter().copied().fold(f64::INFINITY, f64::min);
        self.base.iter_mut().for_each(|base| *base -= lowest);
    }

    /// The total excess of the overfull parts, in average vertices.
    pub fn overload(&self) -> f64 {
        self.excess.iter().map(|excess| excess.max(0.0)).sum::<f64>() / self.grain
    }

    /// The whole average vertices that a part holds too many. Less than one is left to swaps, once tasks have their slots.
    pub fn surplus(&self, part: usize) -> f64 {
        (self.excess[part] / self.grain + 1e-3).floor().max(0.0)
    }

    pub fn total_surplus(&self) -> f64 {
        (0..self.excess.len()).map(|part| self.surplus(part)).sum()
    }

    /// About what it would cost to shed the excess.
    pub fn debt(&self) -> f64 {
        (0..).zip(&self.excess).map(|(part, excess)| excess.max(0.0) * self.price(part, -excess / 2.0)).sum()
    }
}

/// A graph's sizes, then its needs of each further resource.
pub(super) fn all_needs(graph: &WorkGraph) -> impl Iterator<Item = &[f64]> {
    std::iter::once(&graph.sizes[..]).chain(graph.needs.iter().map(Vec::as_slice))
}
