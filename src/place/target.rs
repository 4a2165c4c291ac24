//! The parts that a graph is divided among: what each may hold, and how far apart they are.

use itertools::Itertools;

use super::domain::Domain;
use crate::{Machine, parallel};

/// Beyond this many parts, distances are worked out when they are needed.
const MAX_TABLED: usize = 1024;
/// Beyond this many parts, trying all swaps of groups would take too long.
const MAX_MATCHED: usize = 32;

pub(super) struct Target<'a> {
    pub machine: &'a Machine,
    pub parts: Vec<&'a Domain>,
    /// By resource and then part; the first resource is room.
    pub limits: Vec<Vec<f64>>,
    /// Whether all parts are equally far apart, so that only the cut counts.
    pub uniform: bool,
    /// The distance that counts as 1.
    unit: f64,
    table: Vec<f32>,
}

impl<'a> Target<'a> {
    /// Parts that may each be filled to `fill` of their room.
    pub fn uniform(machine: &'a Machine, parts: Vec<&'a Domain>, fill: impl Fn(&Domain) -> f64) -> Self {
        let mut limits: Vec<Vec<f64>> = (0..parts[0].supplies.len())
            .map(|resource| parts.iter().map(|part| part.supplies[resource]).collect())
            .collect();
        limits[0] = parts.iter().map(|part| fill(part)).collect();
        Self { machine, parts, limits, uniform: true, unit: 1.0, table: Vec::new() }
    }

    /// The same parts at their true distances, in multiples of `unit`. A table is made if `budget` repays it.
    pub fn at_true_distances(mut self, unit: f64, budget: f64) -> Self {
        (self.uniform, self.unit) = (false, unit.max(f64::MIN_POSITIVE));
        let count = self.len();
        if count <= MAX_TABLED && (8 * count * count) as f64 <= budget {
            let row = |a: u32| (0..count as u32).map(|b| self.distance(a, b)).collect::<Vec<_>>();
            self.table = parallel::map_if((count * count) as f64, 0..count as u32, row).concat();
        }
        self
    }

    /// The cut does not care which part holds which group, but the levels below do: swaps whole groups where they fit,
    /// so that large ones get the parts with the cheapest insides.
    pub fn match_unlike_parts(&self, sizes: &[f64], part: &mut [u32]) {
        if self.len() > MAX_MATCHED || self.parts.iter().all(|part| part.inner == self.parts[0].inner) {
            return;
        }
        let mut totals = vec![0.0; self.len()];
        part.iter().zip(sizes).for_each(|(&group, size)| totals[group as usize] += size);
        let cost = |group: usize, at: u32| match totals[group] {
            0.0 => 0.0,
            total if total > self.limits[0][at as usize] => f64::INFINITY,
            total => total * self.parts[at as usize].spread_of(total),
        };
        let mut homes: Vec<u32> = (0..self.len() as u32).collect();
        for (a, b) in (0..self.len()).tuple_combinations() {
            if cost(a, homes[b]) + cost(b, homes[a]) < cost(a, homes[a]) + cost(b, homes[b]) {
                homes.swap(a, b);
            }
        }
        part.iter_mut().for_each(|group| *group = homes[*group as usize]);
    }

    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// Within one part, the distance that is expected there.
    #[inline]
    pub fn distance(&self, a: u32, b: u32) -> f32 {
        match self.table.get(a as usize * self.len() + b as usize) {
            Some(&distance) => distance,
            None if self.uniform => f32::from(a != b),
            None => self.measure(a, b),
        }
    }

    fn measure(&self, a: u32, b: u32) -> f32 {
        let (from, to) = (self.parts[a as usize], self.parts[b as usize]);
        ((if a == b { from.inner } else { from.distance_to(to, self.machine) }) / self.unit).min(1e12) as f32
    }
}
