//! Adds up positive weights by key, without branches: the inner loop of clustering, contraction and move gains.

/// Sums for keys below a fixed bound, which is cleared in time proportional to the keys used.
pub(crate) struct Tally {
    sums: Vec<f32>,
    keys: Vec<u32>,
    used: usize,
}

impl Tally {
    pub fn new(bound: usize) -> Self {
        Self { sums: vec![0.0; bound], keys: vec![0; bound + 1], used: 0 }
    }

    #[inline]
    pub fn add_all(&mut self, weights: impl Iterator<Item = (u32, f32)>) {
        let (sums, keys, mut used) = (&mut self.sums[..], &mut self.keys[..], self.used);
        for (key, weight) in weights {
            let sum = &mut sums[key as usize];
            keys[used] = key;
            used += usize::from(sum.to_bits() == 0);
            *sum += weight;
        }
        self.used = used;
    }

    #[inline]
    pub fn get(&self, key: u32) -> f32 {
        self.sums[key as usize]
    }

    /// The keys in use, in the order in which they came.
    #[inline]
    pub fn keys(&self) -> &[u32] {
        &self.keys[..self.used]
    }

    /// Hands over every key and its sum, and forgets them.
    #[inline]
    pub fn drain(&mut self, mut take: impl FnMut(u32, f32)) {
        for &key in &self.keys[..std::mem::take(&mut self.used)] {
            take(key, std::mem::take(&mut self.sums[key as usize]));
        }
    }
}
