//! Turns a list of pairs into sorted, symmetric rows, on all threads.
//!
//! Each piece of the list sorts its entries by band of tasks. Each band, small enough for a cache, then builds its rows.

use itertools::izip;

use super::{check_amount, check_size};
use crate::{Error, Result, parallel};

const PAIRS_PER_PIECE: usize = 1 << 17;
const PAIRS_PER_BAND: usize = 1 << 14;
const MAX_BANDS: usize = 1 << 10;

/// `(starts, neighbours, weights)`. Both ends of a pair add its repeats in the list's order, so their sums are equal.
pub(super) fn rows<T: Sync>(
    tasks: usize,
    list: &[T],
    pair: impl Fn(&T) -> (u32, u32, f64) + Sync,
) -> Result<(Vec<u32>, Vec<u32>, Vec<f64>)> {
    check_size(tasks, list.len() / 2)?;
    let band_bits = tasks.div_ceil((list.len() / PAIRS_PER_BAND).clamp(1, MAX_BANDS)).next_power_of_two().ilog2();
    let pieces = parallel::map(list.chunks(PAIRS_PER_PIECE), |items| Piece::new(items, &pair, tasks, band_bits));
    let pieces = pieces.into_iter().collect::<Result<Vec<_>>>()?;
    let bands = parallel::map_ranges(tasks, 1 << band_bits, |rows| {
        let band = rows.start >> band_bits;
        let mut entries = Vec::with_capacity(pieces.iter().map(|piece| piece.entries_of(band).len()).sum());
        for (piece, items) in pieces.iter().zip(list.chunks(PAIRS_PER_PIECE)) {
            entries.extend(piece.entries_of(band).iter().map(|&entry| {
                let (a, b, weight) = pair(&items[entry as usize / 2]);
                let (row, neighbour) = if entry % 2 == 0 { (a, b) } else { (b, a) };
                (row - rows.start as u32, neighbour, weight)
            }));
        }
        Band::new(rows.len(), &entries)
    });
    drop(pieces);

    let sizes: Vec<_> = bands.iter().map(|band| band.weights.len()).collect();
    let total = sizes.iter().sum();
    check_size(tasks, total / 2)?;
    let (mut starts, mut neighbours, mut weights) = (vec![0; tasks + 1], vec![0; total], vec![0.0; total]);
    let offsets = sizes.iter().scan(0, |sum, &size| Some(std::mem::replace(sum, *sum + size as u32)));
    let parts = izip!(
        bands,
        offsets,
        starts[1..].chunks_mut(1 << band_bits),
        parallel::split(&mut neighbours, sizes.iter().copied()),
        parallel::split(&mut weights, sizes.iter().copied()),
    );
    parallel::map(parts, |(band, offset, ends, neighbours, weights)| {
        ends.iter_mut().zip(band.ends).for_each(|(end, local)| *end = offset + local);
        neighbours.copy_from_slice(&band.neighbours);
        weights.copy_from_slice(&band.weights);
    });
    Ok((starts, neighbours, weights))
}

/// The entries of a piece of the list, by band. Item `i` has entry `2i` in its first task's row, `2i + 1` in the other.
struct Piece {
    starts: Vec<u32>,
    entries: Vec<u32>,
}

impl Piece {
    fn new<T>(items: &[T], pair: impl Fn(&T) -> (u32, u32, f64), tasks: usize, band_bits: u32) -> Result<Self> {
        // Counted two places on, so that filling leaves each band's start in its place.
        let mut starts = vec![0u32; (tasks >> band_bits) + 3];
        for (a, b, weight) in items.iter().map(&pair) {
            if a.max(b) as usize >= tasks {
                return Err(Error::invalid(format!("traffic names task {}, but there are {tasks} tasks", a.max(b))));
            }
            check_amount(weight, || format!("the traffic between tasks {a} and {b}"))?;
            starts[(a >> band_bits) as usize + 2] += u32::from(a != b);
            starts[(b >> band_bits) as usize + 2] += u32::from(a != b);
        }
        (1..starts.len()).for_each(|band| starts[band] += starts[band - 1]);
        let mut entries = vec![0; starts[starts.len() - 1] as usize];
        for (item, (a, b, _)) in (0..).zip(items.iter().map(&pair)).filter(|(_, (a, b, _))| a != b) {
            for (task, entry) in [(a, 2 * item), (b, 2 * item + 1)] {
                let next = &mut starts[(task >> band_bits) as usize + 1];
                entries[*next as usize] = entry;
                *next += 1;
            }
        }
        Ok(Self { starts, entries })
    }

    fn entries_of(&self, band: usize) -> &[u32] {
        &self.entries[self.starts[band] as usize..self.starts[band + 1] as usize]
    }
}

/// The finished rows of some consecutive tasks.
struct Band {
    ends: Vec<u32>,
    neighbours: Vec<u32>,
    weights: Vec<f64>,
}

impl Band {
    /// From `(row, neighbour, weight)`.
    fn new(rows: usize, entries: &[(u32, u32, f64)]) -> Self {
        let mut ends = vec![0u32; rows + 1];
        entries.iter().for_each(|entry| ends[entry.0 as usize + 1] += 1);
        (1..rows).for_each(|row| ends[row] += ends[row - 1]);
        ends.pop();
        let mut by_row = vec![(0u32, 0f64); entries.len()];
        for &(row, neighbour, weight) in entries {
            by_row[ends[row as usize] as usize] = (neighbour, weight);
            ends[row as usize] += 1;
        }
        let (mut begin, mut kept) = (0, 0);
        for end in &mut ends {
            let row = std::mem::replace(&mut begin, *end as usize)..*end as usize;
            by_row[row.clone()].sort_by_key(|entry| entry.0);
            let first = kept;
            for index in row {
                if kept > first && by_row[kept - 1].0 == by_row[index].0 {
                    by_row[kept - 1].1 += by_row[index].1;
                } else {
                    by_row[kept] = by_row[index];
                    kept += 1;
                }
            }
            *end = kept as u32;
        }
        let (neighbours, weights) = by_row[..kept].iter().copied().unzip();
        Self { ends, neighbours, weights }
    }
}
