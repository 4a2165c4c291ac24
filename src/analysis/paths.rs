//! Closeness and betweenness, from one search for each source (Brandes).

use itertools::Itertools;

use multiversion::multiversion;

use super::search::{Lengths, Search};
use crate::random::Random;
use crate::spectral::Pencil;
use crate::{Stop, parallel};

/// Sources are summed in at most this many batches, in one order at any thread count.
const BATCHES: usize = 32;
/// Searches from this many sources share one pass, as the bits of a few words.
const WORDS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    /// The most sources to search from.
    pub samples: usize,
    pub seed: u64,
    /// Whether betweenness is wanted.
    pub counts_paths: bool,
    /// Once it is due, the sums are void.
    pub stop: &'a Stop,
}

/// For each vertex of a connected graph, the sum of its distances and the number of pairs that it lies between.
pub(super) fn sums(graph: &Pencil, Request { samples, seed, counts_paths, stop }: Request) -> Vec<[f64; 2]> {
    let n = graph.len();
    let is_sample = samples < n;
    let mut sources =
        if is_sample { Random::new(seed).permutation(n)[..samples].into() } else { (0..n as u32).collect_vec() };
    let lengths = Lengths::of(graph);
    let together =
        if let (Lengths::Even(length), false) = (&lengths, counts_paths || is_sample) { Some(*length) } else { None };
    if together.is_some() {
        sources = in_clumps(graph);
    }
    let batch = sources.len().div_ceil(BATCHES).next_multiple_of(if together.is_some() { 64 * WORDS } else { 16 });
    let batches = parallel::map(sources.chunks(batch), |sources| {
        let (mut sums, mut own) = (vec![[0.0; 2]; n], Vec::new());
        if let Some(length) = together {
            sources
                .chunks(64 * WORDS)
                .take_while(|_| !stop.is_due())
                .for_each(|sources| add_distances(graph, sources, length, &mut sums));
        } else {
            let mut search = Search::new(graph);
            for &source in sources.iter().take_while(|_| !stop.is_due()) {
                search.run(source, &lengths, counts_paths);
                sums.iter_mut().zip(&search.distances).for_each(|(sum, distance)| sum[0] += distance);
                own.extend(is_sample.then(|| search.distances.iter().sum::<f64>()));
                if counts_paths {
                    search.add_dependencies(&mut sums);
                }
            }
        }
        tracing::info!(advance = sources.len());
        (sums, own)
    });
    let scales = [if is_sample { (n - 1) as f64 / samples as f64 } else { 1.0 }, n as f64 / sources.len() as f64 / 2.0];
    let total =
        |i: usize| [0, 1].map(|which| scales[which] * batches.iter().map(|(sums, _)| sums[i][which]).sum::<f64>());
    let mut totals = (0..n).map(total).collect_vec();
    // A sampled source knows its own distances exactly.
    sources.iter().zip(batches.iter().flat_map(|(_, own)| own)).for_each(|(&i, &sum)| totals[i as usize][0] = sum);
    totals
}

/// The vertices in runs that lie close together, whose searches reach any vertex at nearly the same step.
fn in_clumps(graph: &Pencil) -> Vec<u32> {
    let (mut order, mut is_taken) = (Vec::new(), vec![false; graph.len()]);
    for first in 0..graph.len() {
        let (mut next, end) = (order.len(), (order.len() + 1).next_multiple_of(64 * WORDS));
        order.extend((!std::mem::replace(&mut is_taken[first], true)).then_some(first as u32));
        while next < order.len() && order.len() < end {
            let free = graph.row(order[next] as usize).filter(|&(j, _)| !std::mem::replace(&mut is_taken[j], true));
            order.extend(free.take(end - order.len()).map(|(j, _)| j as u32));
            next += 1;
        }
    }
    order
}

/// Adds each vertex's distances from `sources`, by one breadth-first search with a bit for each.
#[multiversion(targets("x86_64+avx2+popcnt"))]
fn add_distances(graph: &Pencil, sources: &[u32], length: f64, sums: &mut [[f64; 2]]) {
    let (n, (starts, neighbours, _)) = (graph.len(), graph.rows());
    let (mut seen, mut offered) = (vec![[0u64; WORDS]; n], vec![[0u64; WORDS]; n]);
    let (mut front, mut touched, mut is_touched) = (Vec::new(), vec![0; n + 1], vec![false; n]);
    for (bit, &source) in sources.iter().enumerate() {
        seen[source as usize][bit / 64] = 1 << (bit % 64);
        front.push((source as usize, seen[source as usize]));
    }
    let mut hops = 0.0;
    while !front.is_empty() {
        let mut count = 0;
        for (from, bits) in front.drain(..) {
            for &to in &neighbours[starts[from]..starts[from + 1]] {
                offered[to as usize].iter_mut().zip(bits).for_each(|(word, bits)| *word |= bits);
                touched[count] = to as usize;
                count += usize::from(!std::mem::replace(&mut is_touched[to as usize], true));
            }
        }
        hops += 1.0;
        for &to in &touched[..count] {
            let new: [u64; WORDS] = std::array::from_fn(|word| offered[to][word] & !seen[to][word]);
            seen[to].iter_mut().zip(new).for_each(|(word, new)| *word |= new);
            is_touched[to] = false;
            if new != [0; WORDS] {
                sums[to][0] += hops * length * f64::from(new.iter().map(|word| word.count_ones()).sum::<u32>());
                front.push((to, new));
            }
        }
    }
}
