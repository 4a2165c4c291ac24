//! Numbers the names of tasks in the order in which they first appear, on all threads.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashMapExt};

use crate::{Result, parallel};

/// Enough to keep each one's table in a cache.
const SHARDS: usize = 256;

/// The distinct names of one piece of a file.
#[derive(Default)]
pub(super) struct Names<'a> {
    numbers: HashMap<Cow<'a, str>, u32>,
    in_order: Vec<Cow<'a, str>>,
}

impl<'a> Names<'a> {
    /// A name's number within the piece. A new name must pass `check`.
    #[inline]
    pub fn number(&mut self, name: Cow<'a, str>, check: impl FnOnce(&str) -> Result<()>) -> Result<u32> {
        let next = self.in_order.len() as u32;
        let number = *self.numbers.entry(name.clone()).or_insert(next);
        if number == next {
            check(&name)?;
            self.in_order.push(name);
        }
        Ok(number)
    }

    pub fn into_list(self) -> Vec<Cow<'a, str>> {
        self.in_order
    }
}

/// The distinct names of all pieces, and for each piece the numbers that its names have among them.
pub(super) fn merge(pieces: &[Vec<Cow<str>>]) -> (Vec<String>, Vec<Vec<u32>>) {
    let hasher = RandomState::default();
    let by_shard = parallel::map(pieces, |names| {
        let mut shards = vec![Vec::new(); SHARDS];
        (0u32..)
            .zip(names)
            .for_each(|(index, name)| shards[hasher.hash_one(name) as usize % SHARDS].push((index, &**name)));
        shards
    });
    // For each name of each piece, the `(piece, index)` where it first stands.
    let firsts = parallel::map(0..SHARDS, |shard| {
        let mut seen = HashMap::new();
        let mut first = |piece: u32, (index, name)| *seen.entry(name).or_insert((piece, index));
        let of_piece =
            |(piece, shards): (u32, &Vec<Vec<_>>)| shards[shard].iter().map(|&name| first(piece, name)).collect();
        (0..).zip(&by_shard).map(of_piece).collect::<Vec<Vec<(u32, u32)>>>()
    });
    let firsts = parallel::map(by_shard.iter().enumerate(), |(piece, shards)| {
        let mut own = vec![(0, 0); pieces[piece].len()];
        for (names, firsts) in shards.iter().zip(&firsts) {
            names.iter().zip(&firsts[piece]).for_each(|(&(index, _), &first)| own[index as usize] = first);
        }
        own
    });

    let (mut names, mut numbers) = (Vec::new(), Vec::<Vec<u32>>::new());
    for (piece, firsts) in firsts.iter().enumerate() {
        let number = |(name, &(first_piece, index)): (&Cow<str>, &(u32, u32))| {
            if (first_piece as usize) < piece {
                return numbers[first_piece as usize][index as usize];
            }
            names.push(name.to_string());
            names.len() as u32 - 1
        };
        let own = pieces[piece].iter().zip(firsts).map(number).collect();
        numbers.push(own);
    }
    (names, numbers)
}

/// Two names that differ only in letter case or spacing.
pub(super) fn lookalikes(names: &[String]) -> Option<[&String; 2]> {
    if names.iter().all(|name| name.bytes().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase())) {
        return None;
    }
    let mut seen = HashMap::with_capacity(names.len());
    names.iter().find_map(|name| Some([seen.insert(name.to_lowercase().replace(char::is_whitespace, ""), name)?, name]))
}
