//! Numbers the names of tasks in the order in which they first appear, on all threads.
//!
//! One table of all names would miss the cache at every row. So each piece of the file sorts its names into shards by
//! their hashes, and each shard then finds the repeats among its own.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::{FixedState, RandomState};
use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use crate::formats::numbers::quoted;
use crate::{Result, parallel};

/// Enough to keep each one's table in a cache.
const SHARDS: usize = 256;

/// The distinct names of one piece of a file, while it is read.
pub(super) struct Names<'a> {
    numbers: HashMap<Cow<'a, str>, u32>,
}

/// The distinct names of one piece, shard after shard.
pub(super) struct Sharded {
    text: String,
    /// Each name's number within the piece, and its length.
    entries: Vec<(u32, u32)>,
    /// Where each shard starts in `entries` and in `text`, and where the last one ends.
    starts: Vec<(u32, u32)>,
}

impl<'a> Names<'a> {
    pub fn expecting(count: usize) -> Self {
        const MOST: usize = 1 << 14;
        Self { numbers: HashMap::with_capacity(count.min(MOST)) }
    }

    /// A name's number within the piece. A new name must pass `check`.
    #[inline]
    pub fn number(&mut self, name: Cow<'a, str>, check: impl FnOnce() -> Result<()>) -> Result<u32> {
        let next = self.numbers.len() as u32;
        let number = *self.numbers.entry(name).or_insert(next);
        if number == next {
            check()?;
        }
        Ok(number)
    }

    pub fn into_shards(self) -> Sharded {
        let shard = |name: &str| FixedState::default().hash_one(name) as usize % SHARDS;
        let names = self.numbers.iter().map(|(name, &number)| (shard(name), &**name, number)).collect_vec();
        let mut starts = vec![(0, 0); SHARDS + 1];
        for &(shard, name, _) in &names {
            starts[shard + 1] = (starts[shard + 1].0 + 1, starts[shard + 1].1 + name.len() as u32);
        }
        for shard in 0..SHARDS {
            starts[shard + 1] = (starts[shard + 1].0 + starts[shard].0, starts[shard + 1].1 + starts[shard].1);
        }
        let (mut sorted, mut next) = (vec![("", 0); names.len()], starts.clone());
        for (shard, name, number) in names {
            sorted[next[shard].0 as usize] = (name, number);
            next[shard].0 += 1;
        }
        let mut text = String::with_capacity(starts[SHARDS].1 as usize);
        text.extend(sorted.iter().map(|&(name, _)| name));
        Sharded { text, entries: sorted.iter().map(|&(name, number)| (number, name.len() as u32)).collect(), starts }
    }
}

impl Sharded {
    fn entries_of(&self, shard: usize) -> &[(u32, u32)] {
        &self.entries[self.starts[shard].0 as usize..self.starts[shard + 1].0 as usize]
    }

    /// A shard's names, with their numbers within the piece.
    fn names_of(&self, shard: usize) -> impl Iterator<Item = (&str, u32)> {
        let mut end = self.starts[shard].1 as usize;
        self.entries_of(shard).iter().map(move |&(number, length)| {
            end += length as usize;
            (&self.text[end - length as usize..end], number)
        })
    }
}

/// One shard of all pieces.
struct Shard<'a> {
    /// Each distinct name, and the piece and number where it first stands.
    distinct: Vec<(&'a str, (u32, u32))>,
    /// For each name of each piece, its place in `distinct`.
    places: Vec<u32>,
    /// Where each piece starts in `places`.
    starts: Vec<usize>,
}

impl<'a> Shard<'a> {
    fn new(pieces: &'a [Sharded], shard: usize) -> Self {
        let (mut seen, mut distinct, mut starts) = (HashMap::new(), Vec::new(), Vec::with_capacity(pieces.len()));
        let mut places = Vec::with_capacity(pieces.iter().map(|piece| piece.entries_of(shard).len()).sum());
        for (index, piece) in (0..).zip(pieces) {
            starts.push(places.len());
            places.extend(piece.names_of(shard).map(|(name, number)| {
                *seen.entry(name).or_insert_with(|| {
                    distinct.push((name, (index, number)));
                    distinct.len() as u32 - 1
                })
            }));
        }
        Self { distinct, places, starts }
    }
}

/// The distinct names of all pieces. `renumber` gets each piece's `item`, and the numbers that its names now have.
pub(super) fn merge<T: Send>(pieces: &[Sharded], items: Vec<T>, renumber: impl Fn(T, &[u32]) + Sync) -> Vec<String> {
    let mut shards = parallel::map(0..SHARDS, |shard| Shard::new(pieces, shard));
    let mut firsts = vec![Vec::new(); pieces.len()];
    for (index, shard) in shards.iter().enumerate() {
        for (place, &(name, (piece, number))) in (0u32..).zip(&shard.distinct) {
            firsts[piece as usize].push((number, index as u32, place, name));
        }
    }
    parallel::map(&mut firsts, |firsts| firsts.sort_unstable_by_key(|first| first.0));
    let mut numbers = shards.iter().map(|shard| vec![0; shard.distinct.len()]).collect_vec();
    let mut names = Vec::with_capacity(firsts.iter().map(Vec::len).sum());
    for (_, shard, place, name) in firsts.into_iter().flatten() {
        numbers[shard as usize][place as usize] = names.len() as u32;
        names.push(name.to_owned());
    }
    parallel::map(shards.iter_mut().zip(numbers), |(shard, numbers)| {
        shard.places.iter_mut().for_each(|place| *place = numbers[*place as usize]);
    });
    parallel::map(pieces.iter().zip(items).enumerate(), |(index, (piece, item))| {
        let mut numbers = vec![0; piece.entries.len()];
        for (shard, Shard { places, starts, .. }) in shards.iter().enumerate() {
            for (&(own, _), &number) in piece.entries_of(shard).iter().zip(&places[starts[index]..]) {
                numbers[own as usize] = number;
            }
        }
        renumber(item, &numbers);
    });
    names
}

/// Tells the user of names that may not mean what they seem to.
pub(super) fn note_doubts(file: &str, names: &[String]) {
    if let Some([a, b]) = lookalikes(names) {
        tracing::warn!("{file}: {} and {} look alike, but are two tasks", quoted(a), quoted(b));
    }
    if let Some((task, name)) = misnumbered(names) {
        let name = quoted(name);
        tracing::warn!("{file}: {name} is a name, and is launched as rank {task}; write ranks as bare numbers");
    }
}

/// Two names that differ only in letter case or spacing.
fn lookalikes(names: &[String]) -> Option<[&String; 2]> {
    if names.iter().all(|name| name.bytes().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase())) {
        return None;
    }
    let state = RandomState::default();
    let hashes = parallel::map_each(names, |name| {
        let mut hasher = state.build_hasher();
        name.chars()
            .filter(|c| !c.is_whitespace())
            .flat_map(char::to_lowercase)
            .for_each(|c| hasher.write_u32(c.into()));
        hasher.finish()
    });
    let sorted = hashes.into_iter().zip(0..).sorted_unstable();
    let (first, second) = sorted.tuple_windows().filter(|(a, b)| a.0 == b.0).map(|(a, b)| (a.1, b.1)).min()?;
    Some([first, second].map(|task: usize| &names[task]))
}

/// The first task whose name, such as `rank 3`, claims another rank than its own.
fn misnumbered(names: &[String]) -> Option<(usize, &String)> {
    let claim = |name: &str| {
        let (word, number) = name.split_at_checked("rank".len())?;
        word.eq_ignore_ascii_case("rank").then(|| number.trim_start_matches([' ', '_', '-']).parse::<usize>().ok())?
    };
    names.iter().enumerate().find(|(task, name)| claim(name).is_some_and(|rank| rank != *task))
}
