//! One step of coarsening: vertices gather into small, tightly tied clusters, and each cluster becomes a vertex.

use std::ops::Range;

use crate::graph::locality::mostly_near;
use crate::graph::tally::Tally;
use crate::graph::work::{CHUNK, Edge, Rows, WorkGraph};
use crate::parallel;
use crate::random::Random;

/// Vertices are visited at random within blocks of this many, which keeps the visits in cache.
const BLOCK: usize = 256;
/// A tie is rated over its cluster's bulk plus this, so that small clusters are preferred, but only mildly.
const BULK_OFFSET: f32 = 3.0;
/// A vertex whose favourite cluster is full stays alone, unless another rates this well in comparison.
const WEAKEST_TIE: f32 = 0.25;

/// A coarse graph, and the coarse vertex of each fine one.
pub(crate) struct Coarse {
    pub graph: WorkGraph,
    pub vertex_of: Vec<u32>,
}

impl Coarse {
    /// Aims at clusters of `growth` average vertices. `None` if the graph hardly shrinks.
    pub fn of(fine: &WorkGraph, growth: f64, random: &mut Random) -> Option<Self> {
        let count = fine.len();
        let mean = fine.total_size() / count as f64;
        // Sizes of zero would let a cluster grow without end.
        let bulk = |vertex: usize| if mean > 0.0 { (fine.sizes[vertex] / mean) as f32 + 0.01 } else { 1.01 };
        let in_chunks = count > CHUNK && mostly_near(count, |vertex| fine.edges(vertex).iter().map(|edge| edge.to));
        let chunks = parallel::map_ranges(count, if in_chunks { CHUNK } else { count }, |range| {
            let bulks = range.clone().map(bulk).collect();
            cluster(fine, range.clone(), bulks, growth as f32 * 1.02, &mut random.branch(range.start))
        });
        random.advance();
        let (mut vertex_of, mut clusters) = (Vec::with_capacity(count), 0);
        for (labels, found) in chunks {
            vertex_of.extend(labels.iter().map(|label| clusters + label));
            clusters += found;
        }
        (clusters as usize * 10 <= count * 9)
            .then(|| Self { graph: contract(fine, &vertex_of, clusters as usize), vertex_of })
    }

    /// Adds up a quantity of the fine vertices.
    pub fn sum<T: Copy + Default + std::ops::AddAssign>(&self, fine: &[T]) -> Vec<T> {
        sum_by(&self.vertex_of, self.graph.len(), fine)
    }
}

fn sum_by<T: Copy + Default + std::ops::AddAssign>(keys: &[u32], bound: usize, values: &[T]) -> Vec<T> {
    let mut sums = vec![T::default(); bound];
    keys.iter().zip(values).for_each(|(&key, &value)| sums[key as usize] += value);
    sums
}

/// Each lone vertex of `range` joins the cluster that it is best tied to. Returns labels from 0, and their number.
fn cluster(
    graph: &WorkGraph,
    range: Range<usize>,
    mut bulks: Vec<f32>,
    limit: f32,
    random: &mut Random,
) -> (Vec<u32>, u32) {
    let (first, count) = (range.start as u32, range.len());
    // Vertices outside the range share the last label, whose cluster is full.
    let mut labels: Vec<u32> = (0..=count as u32).collect();
    bulks.push(f32::INFINITY);
    let mut is_lone = vec![true; count];
    let mut left_over = Vec::new();
    let mut ties = Tally::new(count + 1);
    let shuffled = random.permutation(BLOCK.min(count));
    for block in random.permutation(count.div_ceil(BLOCK)) {
        for vertex in shuffled.iter().map(|&offset| block as usize * BLOCK + offset as usize) {
            if vertex >= count || !is_lone[vertex] {
                continue;
            }
            let label_of = |to: u32| labels[(to.wrapping_sub(first) as usize).min(count)];
            ties.add_all(graph.edges(range.start + vertex).iter().map(|edge| (label_of(edge.to), edge.weight)));
            let own = bulks[vertex];
            let (mut best, mut favourite) = (0u64, u64::from(count as u32));
            ties.drain(|label, tie| {
                let bulk = bulks[label as usize];
                let rated = u64::from((tie / (bulk + BULK_OFFSET)).to_bits()) << 32 | u64::from(label);
                favourite = favourite.max(rated);
                best = best.max(if own + bulk <= limit { rated } else { 0 });
            });
            let rating = |rated: u64| f32::from_bits((rated >> 32) as u32);
            if rating(best) > WEAKEST_TIE * rating(favourite) {
                let label = best as u32;
                (labels[vertex], is_lone[vertex], is_lone[label as usize]) = (label, false, false);
                bulks[label as usize] += own;
            } else {
                left_over.push((favourite as u32, vertex as u32));
            }
        }
    }
    left_over.retain(|&(_, vertex)| is_lone[vertex as usize]);
    if left_over.len() * 3 > count {
        join_by_favourite(left_over, &mut labels, &mut bulks, limit);
    }
    labels.pop();
    let (mut numbers, mut found) = (vec![u32::MAX; count], 0);
    for label in &mut labels {
        let number = &mut numbers[*label as usize];
        let is_new = *number == u32::MAX;
        *number = (*number).min(found);
        found += u32::from(is_new);
        *label = *number;
    }
    (labels, found)
}

/// Joins vertices that wanted the same full cluster, or have no neighbour, so that stars and dust shrink too.
fn join_by_favourite(left_over: Vec<(u32, u32)>, labels: &mut [u32], bulks: &mut [f32], limit: f32) {
    let mut waiting = vec![bulks.len() as u32 - 1; bulks.len()];
    for (favourite, vertex) in left_over {
        let open = &mut waiting[favourite as usize];
        if bulks[*open as usize] + bulks[vertex as usize] <= limit {
            labels[vertex as usize] = *open;
            bulks[*open as usize] += bulks[vertex as usize];
        } else {
            *open = vertex;
        }
    }
}

/// The graph of the groups that `group_of` names.
pub(crate) fn contract(fine: &WorkGraph, group_of: &[u32], groups: usize) -> WorkGraph {
    let mut ends = vec![0u32; groups + 2];
    group_of.iter().for_each(|&group| ends[group as usize + 2] += 1);
    (0..=groups).for_each(|group| ends[group + 1] += ends[group]);
    let mut members = vec![0; fine.len()];
    for (vertex, &group) in group_of.iter().enumerate() {
        members[ends[group as usize + 1] as usize] = vertex as u32;
        ends[group as usize + 1] += 1;
    }
    let rows = Rows::build(groups, |range| {
        let mut rows = Rows::with_capacity(range.len(), fine.arcs() * range.len() / groups / 2);
        let mut ties = Tally::new(groups);
        for group in range {
            // Coming first, the group's tie to itself is easy to leave out.
            ties.add_all(std::iter::once((group as u32, 1.0)));
            for &vertex in &members[ends[group] as usize..ends[group + 1] as usize] {
                ties.add_all(fine.edges(vertex as usize).iter().map(|edge| (group_of[edge.to as usize], edge.weight)));
            }
            rows.edges.extend(ties.keys()[1..].iter().map(|&to| Edge { to, weight: ties.get(to) }));
            ties.drain(|_, _| ());
            rows.end_row();
        }
        rows
    });
    let needs = fine.needs.iter().map(|needs| sum_by(group_of, groups, needs)).collect();
    rows.into_graph(sum_by(group_of, groups, &fine.sizes), needs)
}
