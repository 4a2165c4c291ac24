//! The level at which two groups meet, in two look-ups.
//!
//! Write down each leaf's level from left to right, and between two leaves the level that joins them. Levels rise
//! towards the root, so two leaves meet at the highest level from one to the other: a range maximum.

use super::hierarchy::Group;

#[derive(Debug, Clone)]
pub(crate) struct Meetings {
    /// By group: where its first leaf stands in the sequence.
    positions: Vec<u32>,
    /// Row k holds the highest [`Level::index`](super::Level::index) in each run of 2ᵏ entries.
    highest: Vec<u8>,
    length: usize,
}

impl Meetings {
    /// The last group is the root.
    pub(super) fn new(groups: &[Group]) -> Self {
        let mut meetings = Self { positions: vec![0; groups.len()], highest: Vec::new(), length: 0 };
        meetings.write(groups, groups.len() - 1);
        let length = meetings.highest.len();
        for row in 0..length.ilog2() as usize {
            let below = &meetings.highest[row * length..];
            let mut doubled: Vec<u8> = below.iter().zip(&below[1 << row..]).map(|(&a, &b)| a.max(b)).collect();
            doubled.resize(length, 0);
            meetings.highest.append(&mut doubled);
        }
        Self { length, ..meetings }
    }

    fn write(&mut self, groups: &[Group], index: usize) {
        let group = &groups[index];
        self.positions[index] = self.highest.len() as u32;
        if group.children.is_empty() {
            self.highest.push(group.level.index() as u8);
        }
        for (order, &child) in group.children.iter().enumerate() {
            self.highest.extend((order > 0).then_some(group.level.index() as u8));
            self.write(groups, child as usize);
        }
    }

    #[inline]
    pub(crate) fn position(&self, group: u32) -> u32 {
        self.positions[group as usize]
    }

    /// The index of the level at which the groups at two positions meet.
    #[inline]
    pub(crate) fn level(&self, a: u32, b: u32) -> usize {
        let (first, last) = (a.min(b) as usize, a.max(b) as usize);
        let row = ((last - first) | 1).ilog2() as usize;
        let runs = row * self.length;
        self.highest[runs + first].max(self.highest[runs + last + 1 - (1 << row)]).into()
    }
}
