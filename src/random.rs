//! Seeded randomness that branches, so that parallel work draws the same numbers in any order.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

#[derive(Clone)]
pub(crate) struct Random(SplitMix64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    /// An independent stream for piece number `index`.
    pub fn branch(&self, index: usize) -> Self {
        Self::new(Self::new(self.clone().0.next_u64() ^ index as u64).0.next_u64())
    }

    /// Makes later branches differ from earlier ones.
    pub fn advance(&mut self) {
        self.0.next_u64();
    }

    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }

    /// From −1 to 1.
    pub fn signed(&mut self) -> f32 {
        self.0.next_u32() as i32 as f32 / i32::MAX as f32
    }

    /// Nearly exponential with mean 1: the bits of a float are a rough logarithm.
    #[inline]
    pub fn exponential(&mut self) -> f32 {
        let uniform = ((self.0.next_u32() >> 8) + 1) as f32;
        (16_777_216f32.to_bits() - uniform.to_bits()) as f32 * (std::f32::consts::LN_2 / (1 << 23) as f32)
    }

    pub fn permutation(&mut self, count: usize) -> Vec<u32> {
        let mut order: Vec<u32> = (0..count as u32).collect();
        order.shuffle(&mut self.0);
        order
    }
}

/// The `index`th of the numbers below `count` in a fixed order that starts at 0 and jumps about, for sampling.
pub(crate) fn scattered(index: usize, count: usize) -> usize {
    // A prime above any count, so that its multiples visit every number once.
    (index as u64 * 2_654_435_761 % count as u64) as usize
}
