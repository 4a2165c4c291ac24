//! Closeness and betweenness, from one search for each source (Brandes).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use multiversion::multiversion;

use crate::parallel;
use crate::random::Random;
use crate::spectral::Pencil;

/// Sources are summed in at most this many batches, in one order at any thread count.
const BATCHES: usize = 32;
/// Path lengths this close are equal.
const TIE: f64 = 1.0 + 1e-12;
/// What one path counts as. A large grid's paths would overflow a count that started at 1.
const ONE_PATH: f64 = 1e-290;

/// Searches from this many sources share one pass, as the bits of a few words.
const WORDS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Request {
    /// The most sources to search from.
    pub samples: usize,
    pub seed: u64,
    /// Whether betweenness is wanted.
    pub counts_paths: bool,
}

/// For each vertex of a connected graph, the sum of its distances and the number of pairs that it lies between.
pub(super) fn sums(graph: &Pencil, Request { samples, seed, counts_paths }: Request) -> Vec<[f64; 2]> {
    let (n, (starts, neighbours, weights)) = (graph.len(), graph.rows());
    let is_sample = samples < n;
    let mut sources =
        if is_sample { Random::new(seed).permutation(n)[..samples].into() } else { (0..n as u32).collect_vec() };
    let even_length = weights.iter().all_equal_value().ok().map(|weight| 1.0 / weight);
    let lengths = weights.iter().map(|weight| 1.0 / weight.max(1e-200)).collect_vec();
    let together = even_length.filter(|_| !counts_paths && !is_sample);
    if together.is_some() {
        sources = in_clumps(graph);
    }
    let batch = sources.len().div_ceil(BATCHES).next_multiple_of(if together.is_some() { 64 * WORDS } else { 16 });
    let batches = parallel::map(sources.chunks(batch), |sources| {
        let (mut sums, mut own) = (vec![[0.0; 2]; n], Vec::new());
        if let Some(length) = together {
            sources.chunks(64 * WORDS).for_each(|sources| add_distances(graph, sources, length, &mut sums));
        } else {
            let mut search = Search::new(starts, neighbours);
            for &source in sources {
                match even_length {
                    Some(length) => search.by_breadth(source, length),
                    None => search.by_length(source, &lengths),
                }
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

struct Search<'a> {
    starts: &'a [usize],
    neighbours: &'a [u32],
    distances: Vec<f64>,
    hops: Vec<u32>,
    /// The vertices, nearest first.
    order: Vec<u32>,
    /// The first `arc_count` are the `[from, to]` on shortest paths; each follows all arcs into its `from`.
    arcs: Vec<[u32; 2]>,
    arc_count: usize,
    /// Each vertex's number of shortest paths, and then its dependency ÷ that number.
    paths: Vec<f64>,
    beyond: Vec<f64>,
    queue: BinaryHeap<Reverse<(u64, u32)>>,
}

impl<'a> Search<'a> {
    fn new(starts: &'a [usize], neighbours: &'a [u32]) -> Self {
        let n = starts.len() - 1;
        let [distances, paths, beyond] = std::array::from_fn(|_| vec![0.0; n]);
        let (hops, order, arcs) = (vec![0; n], vec![0; n + 1], vec![[0; 2]; neighbours.len() / 2 + 1]);
        Self { starts, neighbours, distances, hops, order, arcs, arc_count: 0, paths, beyond, queue: BinaryHeap::new() }
    }

    /// Writes to the ends of the lists and then moves the ends or not, because branches here cannot be predicted.
    fn by_breadth(&mut self, source: u32, length: f64) {
        let (hops, order, arcs) = (&mut self.hops[..], &mut self.order[..], &mut self.arcs[..]);
        hops.fill(u32::MAX);
        (hops[source as usize], order[0]) = (0, source);
        let (mut found, mut arc_count) = (1, 0);
        for next in 0..hops.len() {
            let from = order[next];
            let further = hops[from as usize] + 1;
            for &to in &self.neighbours[self.starts[from as usize]..self.starts[from as usize + 1]] {
                let known = hops[to as usize];
                (order[found], arcs[arc_count], hops[to as usize]) = (to, [from, to], known.min(further));
                found += usize::from(known == u32::MAX);
                arc_count += usize::from(known >= further);
            }
        }
        self.arc_count = arc_count;
        self.distances.iter_mut().zip(&self.hops).for_each(|(distance, &hops)| *distance = f64::from(hops) * length);
    }

    /// Dijkstra's search. `hops` marks the settled vertices.
    fn by_length(&mut self, source: u32, lengths: &[f64]) {
        let (distances, is_settled, arcs) = (&mut self.distances[..], &mut self.hops[..], &mut self.arcs[..]);
        distances.fill(f64::INFINITY);
        is_settled.fill(0);
        (distances[source as usize], self.order[0]) = (0.0, source);
        // The bits of non-negative floats sort as the floats do.
        self.queue.push(Reverse((0, source)));
        let mut arc_count = 0;
        while let Some(Reverse((bits, to))) = self.queue.pop() {
            if std::mem::replace(&mut is_settled[to as usize], 1) == 1 {
                continue;
            }
            let (distance, row) = (f64::from_bits(bits), self.starts[to as usize]..self.starts[to as usize + 1]);
            for (&other, &length) in self.neighbours[row.clone()].iter().zip(&lengths[row]) {
                let known = distances[other as usize];
                arcs[arc_count] = [other, to];
                arc_count += usize::from((known + length <= distance * TIE) & (is_settled[other as usize] == 1));
                if distance + length < known {
                    distances[other as usize] = distance + length;
                    self.queue.push(Reverse(((distance + length).to_bits(), other)));
                }
            }
        }
        self.arc_count = arc_count;
    }

    /// Adds the source's dependency on each vertex.
    fn add_dependencies(&mut self, sums: &mut [[f64; 2]]) {
        let (paths, beyond, arcs) = (&mut self.paths[..], &mut self.beyond[..], &self.arcs[..self.arc_count]);
        let source = self.order[0] as usize;
        paths.fill(0.0);
        paths[source] = ONE_PATH;
        arcs.iter().for_each(|&[from, to]| paths[to as usize] += paths[from as usize]);
        beyond.fill(0.0);
        arcs.iter()
            .rev()
            .for_each(|&[from, to]| beyond[from as usize] += beyond[to as usize] + 1.0 / paths[to as usize]);
        beyond[source] = 0.0;
        sums.iter_mut().zip(paths).zip(beyond).for_each(|((sum, paths), beyond)| sum[1] += *paths * *beyond);
    }
}
