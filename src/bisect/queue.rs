//! A priority queue of vertices whose keys change far more often than its top is asked for.

const WIDTH: usize = 16;

/// A wide tree of upper bounds. Raising a key updates them, and lowering one leaves them to be mended on demand.
pub(super) struct Queue {
    /// The keys, then each level of bounds, all padded to whole blocks.
    values: Vec<f32>,
    level_starts: Vec<usize>,
}

impl Queue {
    /// The key of a vertex that is not in the queue.
    pub const ABSENT: f32 = f32::NEG_INFINITY;

    pub fn new(count: usize) -> Self {
        let (mut level_starts, mut size) = (vec![0], count.next_multiple_of(WIDTH));
        let mut end = size;
        while size > WIDTH {
            size = (size / WIDTH).next_multiple_of(WIDTH);
            level_starts.push(end);
            end += size;
        }
        Self { values: vec![Self::ABSENT; end], level_starts }
    }

    pub fn refill(&mut self, keys: impl Iterator<Item = f32>) {
        self.values.iter_mut().zip(keys).for_each(|(value, key)| *value = key);
        for pair in self.level_starts.windows(2) {
            for block in 0..(pair[1] - pair[0]) / WIDTH {
                self.values[pair[1] + block] = self.highest(pair[0], block).0;
            }
        }
    }

    /// An absent vertex stays absent.
    #[inline]
    pub fn raise(&mut self, vertex: usize, by: f32) {
        self.values[vertex] += by;
        let (key, mut index) = (self.values[vertex], vertex);
        for start in &self.level_starts[1..] {
            index /= WIDTH;
            let bound = &mut self.values[start + index];
            *bound = if key > *bound { key } else { *bound };
        }
    }

    pub fn remove(&mut self, vertex: usize) {
        self.values[vertex] = Self::ABSENT;
    }

    /// The highest key and its vertex.
    #[inline]
    pub fn top(&mut self) -> (f32, usize) {
        'search: loop {
            let mut level = self.level_starts.len() - 1;
            let (bound, mut index) = self.highest(self.level_starts[level], 0);
            while level > 0 && bound > Self::ABSENT {
                let (found, below) = self.highest(self.level_starts[level - 1], index);
                if found < bound {
                    self.values[self.level_starts[level] + index] = found;
                    continue 'search;
                }
                (level, index) = (level - 1, below);
            }
            return (bound, index);
        }
    }

    #[inline]
    fn highest(&self, start: usize, block: usize) -> (f32, usize) {
        let keys = &self.values[start + block * WIDTH..][..WIDTH];
        let higher = |a: f32, b: f32| if a > b { a } else { b };
        let lanes: [f32; 4] =
            std::array::from_fn(|i| higher(higher(keys[i], keys[i + 4]), higher(keys[i + 8], keys[i + 12])));
        let highest = higher(higher(lanes[0], lanes[2]), higher(lanes[1], lanes[3]));
        let found = (0..WIDTH).fold(0u32, |found, i| found | u32::from(keys[i] == highest) << i);
        (highest, block * WIDTH + found.trailing_zeros() as usize % WIDTH)
    }
}
