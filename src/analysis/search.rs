//! Shortest paths from one source, and how much they depend on each vertex.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

use itertools::Itertools;

use crate::spectral::Pencil;

/// Path lengths this close are equal.
const TIE: f64 = 1.0 + 1e-12;
/// What one path counts as. A large grid's paths would overflow a count that started at 1.
const ONE_PATH: f64 = 1e-290;
const BUCKETS_PER_VERTEX: f64 = 8.0;
const NONE: u32 = u32::MAX;

/// The lengths of a connected graph's edges: 1 ÷ their weights.
pub(super) enum Lengths {
    Even(f64),
    Uneven(Buckets),
}

/// Uneven lengths, and how their distances fall into buckets.
///
/// As in Goldberg's smart queue, a vertex with no edge shorter than a bucket is wide is final when its bucket's turn
/// comes. Only the others need a heap, and only within one bucket.
pub(super) struct Buckets {
    lengths: Vec<f64>,
    needs_heap: Vec<bool>,
    /// More than any distance.
    range: f64,
    per_width: f64,
}

impl Lengths {
    pub fn of(graph: &Pencil) -> Self {
        let (n, (starts, _, weights)) = (graph.len(), graph.rows());
        if weights.iter().all_equal() {
            return Self::Even(weights.first().map_or(1.0, |weight| 1.0 / weight));
        }
        let lengths = weights.iter().map(|weight| 1.0 / weight.max(1e-200)).collect_vec();
        let mut buckets = Buckets { lengths, needs_heap: vec![true; n], range: f64::MAX, per_width: 0.0 };
        let mut search = Search::new(graph);
        search.by_length::<false>(0, &buckets);
        buckets.range = 2.001 * search.distances.iter().copied().fold(0.0, f64::max);
        let shortest = |arcs: &[f64]| 0.99 * arcs.iter().copied().fold(f64::INFINITY, f64::min);
        let width = shortest(&buckets.lengths).max(buckets.range / (BUCKETS_PER_VERTEX * n as f64));
        buckets.needs_heap = starts.windows(2).map(|row| shortest(&buckets.lengths[row[0]..row[1]]) < width).collect();
        buckets.per_width = 1.0 / width;
        Self::Uneven(buckets)
    }
}

pub(super) struct Search<'a> {
    starts: &'a [usize],
    neighbours: &'a [u32],
    pub distances: Vec<f64>,
    hops: Vec<u32>,
    /// The vertices, nearest first.
    order: Vec<u32>,
    /// The first `arc_count` are the `[from, to]` on shortest paths; each follows all arcs into its `from`.
    arcs: Vec<[u32; 2]>,
    arc_count: usize,
    /// Each vertex's number of shortest paths, and then its dependency ÷ that number.
    paths: Vec<f64>,
    beyond: Vec<f64>,
    /// Each bucket's last entry, and a bit for whether it has one. An entry is a vertex and the entry before it.
    lasts: Vec<u32>,
    occupied: Vec<u64>,
    entries: Vec<[u32; 2]>,
    heap: BinaryHeap<Reverse<(u64, u32)>>,
}

impl<'a> Search<'a> {
    pub fn new(graph: &'a Pencil) -> Self {
        let (n, (starts, neighbours, _)) = (graph.len(), graph.rows());
        let [distances, paths, beyond] = std::array::from_fn(|_| vec![0.0; n]);
        let [arcs, entries] = std::array::from_fn(|_| vec![[0; 2]; neighbours.len() / 2 + 2]);
        let (hops, order, lasts, occupied, heap) = (vec![0; n], vec![0; n + 1], vec![], vec![], BinaryHeap::new());
        Self {
            starts,
            neighbours,
            distances,
            hops,
            order,
            arcs,
            arc_count: 0,
            paths,
            beyond,
            lasts,
            occupied,
            entries,
            heap,
        }
    }

    /// Finds the distances from `source`, and if it `keeps_arcs`, what [`Self::add_dependencies`] needs.
    pub fn run(&mut self, source: u32, lengths: &Lengths, keeps_arcs: bool) {
        match lengths {
            Lengths::Even(length) => self.by_breadth(source, *length),
            Lengths::Uneven(buckets) if keeps_arcs => self.by_length::<true>(source, buckets),
            Lengths::Uneven(buckets) => self.by_length::<false>(source, buckets),
        }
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
    fn by_length<const KEEPS_ARCS: bool>(
        &mut self,
        source: u32,
        Buckets { lengths, needs_heap, range, per_width }: &Buckets,
    ) {
        self.lasts.resize((range * per_width) as usize + 1, NONE);
        self.occupied.resize(self.lasts.len().div_ceil(64), 0);
        let (distances, is_settled, arcs) = (&mut self.distances[..], &mut self.hops[..], &mut self.arcs[..]);
        let (lasts, occupied, entries) = (&mut self.lasts[..], &mut self.occupied[..], &mut self.entries[..]);
        distances.fill(*range);
        is_settled.fill(0);
        (distances[source as usize], self.order[0], entries[0], lasts[0]) = (0.0, source, [source, NONE], 0);
        let (mut bucket, mut entry_count, mut arc_count) = (0, 1, 0);
        loop {
            let to = if let Some(&[vertex, before]) = entries.get(lasts[bucket] as usize) {
                lasts[bucket] = before;
                if needs_heap[vertex as usize]
                    && is_settled[vertex as usize] == 0
                    && (before != NONE || !self.heap.is_empty())
                {
                    // The bits of non-negative floats sort as the floats do.
                    self.heap.push(Reverse((distances[vertex as usize].to_bits(), vertex)));
                    continue;
                }
                vertex
            } else if let Some(Reverse((_, vertex))) = self.heap.pop() {
                vertex
            } else {
                occupied[bucket / 64] &= !(1 << (bucket % 64));
                let Some(word) = (bucket / 64..occupied.len()).find(|&word| occupied[word] != 0) else { break };
                bucket = word * 64 + occupied[word].trailing_zeros() as usize;
                continue;
            };
            if std::mem::replace(&mut is_settled[to as usize], 1) == 1 {
                continue;
            }
            let (distance, row) = (distances[to as usize], self.starts[to as usize]..self.starts[to as usize + 1]);
            let first_new = entry_count;
            for (&other, &length) in self.neighbours[row.clone()].iter().zip(&lengths[row]) {
                let known = distances[other as usize];
                if KEEPS_ARCS {
                    arcs[arc_count] = [other, to];
                    arc_count += usize::from((known + length <= distance * TIE) & (is_settled[other as usize] == 1));
                }
                let is_nearer = distance + length < known;
                distances[other as usize] = select_unpredictable(is_nearer, distance + length, known);
                entries[entry_count][0] = other;
                entry_count += usize::from(is_nearer);
            }
            for (index, entry) in (first_new as u32..).zip(&mut entries[first_new..entry_count]) {
                let home = (distances[entry[0] as usize] * per_width) as u32 as usize;
                entry[1] = std::mem::replace(&mut lasts[home], index);
                occupied[home / 64] |= 1 << (home % 64);
            }
        }
        self.arc_count = arc_count;
    }

    /// Adds the source's dependency on each vertex.
    pub fn add_dependencies(&mut self, sums: &mut [[f64; 2]]) {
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
