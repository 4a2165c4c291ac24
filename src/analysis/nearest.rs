//! Near neighbours among points of any dimension, by a k-d tree with Arya and Mount's incremental distances.

use itertools::Itertools;
use multiversion::multiversion;

/// Points whose distances are taken together, in vector lanes.
const LANES: usize = 16;
/// A range with no more points is searched whole.
const LEAF: usize = 4 * LANES;

type Block = [f64; LANES];

/// Points, ordered so that each range's [`middle`] divides it along its widest axis.
pub(super) struct Tree {
    dimensions: usize,
    /// The points' indices, in the tree's order.
    order: Vec<u32>,
    /// For each block of points in that order, each coordinate. Infinity fills the last.
    blocks: Vec<Block>,
    /// By the block at each range's middle, the axis and the value that divide it.
    dividers: Vec<(usize, f64)>,
}

/// One search, which offers `take` every point whose squared distance is under `reach`, and sets that to its answer.
struct Query<'a, F> {
    point: &'a [f64],
    /// Along each axis, the squared distance to the box around the range in hand.
    gaps: Vec<f64>,
    reach: f64,
    take: F,
}

fn middle(start: usize, end: usize) -> usize {
    start.midpoint(end).next_multiple_of(LANES)
}

impl Tree {
    /// `points` holds them row by row.
    pub fn new(points: &[f64], dimensions: usize) -> Self {
        let n = points.len() / dimensions;
        let point = |index: u32| &points[index as usize * dimensions..][..dimensions];
        let (mut order, mut dividers) = ((0..n as u32).collect_vec(), vec![(0, 0.0); n.div_ceil(LANES)]);
        let mut pending = vec![(0, n)];
        while let Some((start, end)) = pending.pop() {
            if end - start <= LEAF {
                continue;
            }
            let (members, middle) = (&mut order[start..end], middle(start, end));
            let width = |axis: usize| {
                let values = members.iter().step_by(1 + members.len() / 64).map(|&index| point(index)[axis]);
                values.minmax().into_option().map_or(0, |(low, high)| (high - low).to_bits())
            };
            let axis = (0..dimensions).max_by_key(|&axis| width(axis)).unwrap_or(0);
            members.select_nth_unstable_by(middle - start, |&a, &b| point(a)[axis].total_cmp(&point(b)[axis]));
            dividers[middle / LANES] = (axis, point(order[middle])[axis]);
            pending.extend([(start, middle), (middle, end)]);
        }
        let block = |(members, axis): (&[u32], usize)| -> Block {
            std::array::from_fn(|lane| members.get(lane).map_or(f64::INFINITY, |&index| point(index)[axis]))
        };
        let blocks = order.chunks(LANES).cartesian_product(0..dimensions).map(block).collect();
        Self { dimensions, order, blocks, dividers }
    }

    /// The points' indices, near ones next to each other.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// Fills `found` with the `count` nearest points as `(squared distance, index)`, nearest first.
    pub fn nearest(&self, point: &[f64], count: usize, found: &mut Vec<(f64, u32)>) {
        found.clear();
        self.search(point, f64::INFINITY, |square, index| {
            found.truncate(count - 1);
            found.insert(found.partition_point(|other| other.0 <= square), (square, index));
            if found.len() == count { found[count - 1].0 } else { f64::INFINITY }
        });
    }

    /// Fills `found` with the points nearer than `radius`.
    pub fn within(&self, point: &[f64], radius: f64, found: &mut Vec<(f64, u32)>) {
        found.clear();
        self.search(point, radius * radius, |square, index| {
            found.push((square, index));
            radius * radius
        });
    }

    fn search(&self, point: &[f64], reach: f64, take: impl FnMut(f64, u32) -> f64) {
        self.visit(&mut Query { point, gaps: vec![0.0; self.dimensions], reach, take }, 0, self.order.len(), 0.0);
    }

    /// `gap` is the sum of the query's gaps.
    fn visit(&self, query: &mut Query<impl FnMut(f64, u32) -> f64>, start: usize, end: usize, gap: f64) {
        if end - start <= LEAF {
            let blocks = self.blocks[start / LANES * self.dimensions..].chunks_exact(self.dimensions);
            for (axes, members) in blocks.zip(self.order[start..end].chunks(LANES)) {
                let Some(squares) = squared_distances(query.point, axes, query.reach) else { continue };
                for (square, &index) in squares.into_iter().zip(members) {
                    if square < query.reach {
                        query.reach = (query.take)(square, index);
                    }
                }
            }
            return;
        }
        let middle = middle(start, end);
        let (axis, divider) = self.dividers[middle / LANES];
        let (past, before) = (query.point[axis] - divider, query.gaps[axis]);
        let (near, far) = if past < 0.0 { ((start, middle), (middle, end)) } else { ((middle, end), (start, middle)) };
        self.visit(query, near.0, near.1, gap);
        let gap = gap + (past * past - before);
        if gap < query.reach {
            query.gaps[axis] = past * past;
            self.visit(query, far.0, far.1, gap);
            query.gaps[axis] = before;
        }
    }
}

/// From `point` to a block of points, unless none is under `reach`.
#[multiversion(targets("x86_64+avx2"))]
fn squared_distances(point: &[f64], axes: &[Block], reach: f64) -> Option<Block> {
    let mut squares = [0.0; LANES];
    for (axis, &along) in axes.iter().zip(point) {
        for lane in 0..LANES {
            squares[lane] += (axis[lane] - along) * (axis[lane] - along);
        }
    }
    squares.iter().fold(false, |any, &square| any | (square < reach)).then_some(squares)
}
