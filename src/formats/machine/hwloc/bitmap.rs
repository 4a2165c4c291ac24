//! hwloc's sets of CPUs and NUMA nodes, such as `0x000000ff,,0x0000000f`.

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Bitmap {
    /// Lowest first, without those at the top that say the same as `is_endless`.
    words: Vec<u32>,
    /// Whether every bit past the words is set.
    is_endless: bool,
}

impl Bitmap {
    /// From 32-bit words, highest first. An empty word is zero.
    pub fn parse(text: &str) -> Option<Self> {
        let rest = text.strip_prefix("0xf...f");
        let word = |word: &str| match word.trim().trim_start_matches("0x") {
            "" => Some(0),
            digits => u32::from_str_radix(digits, 16).ok(),
        };
        let words = rest.unwrap_or(text).split(',').skip(usize::from(rest.is_some()));
        let mut words = words.map(word).collect::<Option<Vec<u32>>>()?;
        words.reverse();
        while words.pop_if(|word| *word == if rest.is_some() { u32::MAX } else { 0 }).is_some() {}
        Some(Self { words, is_endless: rest.is_some() })
    }

    pub fn has(&self, bit: u32) -> bool {
        self.words.get(bit as usize / 32).map_or(self.is_endless, |word| word >> (bit % 32) & 1 == 1)
    }

    pub fn count(&self) -> u32 {
        if self.is_endless {
            u32::MAX
        } else {
            self.words.iter().map(|word| word.count_ones()).fold(0, u32::saturating_add)
        }
    }
}
