//! Near neighbours among points of any dimension, by a k-d tree.

/// A range with no more points is searched whole.
const LEAF: usize = 16;

/// Points, ordered so that each range's middle divides it along its widest axis.
pub(super) struct Tree {
    dimensions: usize,
    /// The points' indices and coordinates, in the tree's order.
    order: Vec<u32>,
    coordinates: Vec<f64>,
    /// At each range's middle, the axis and the value that divide it.
    dividers: Vec<(usize, f64)>,
}

pub(super) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

impl Tree {
    /// `points` holds them row by row.
    pub fn new(points: &[f64], dimensions: usize) -> Self {
        let n = points.len() / dimensions;
        let point = |index: u32| &points[index as usize * dimensions..][..dimensions];
        let (mut order, mut dividers): (Vec<u32>, _) = ((0..n as u32).collect(), vec![(0, 0.0); n]);
        let mut pending = vec![(0, n)];
        while let Some((start, end)) = pending.pop() {
            if end - start <= LEAF {
                continue;
            }
            let (members, middle) = (&mut order[start..end], start.midpoint(end));
            let width = |axis: usize| {
                let values = members.iter().step_by(1 + members.len() / 64).map(|&index| point(index)[axis]);
                let (low, high) =
                    values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
                ((high - low).to_bits(), axis)
            };
            let axis = (0..dimensions).map(width).max().map_or(0, |widest| widest.1);
            members.select_nth_unstable_by(middle - start, |&a, &b| point(a)[axis].total_cmp(&point(b)[axis]));
            dividers[middle] = (axis, point(order[middle])[axis]);
            pending.extend([(start, middle), (middle, end)]);
        }
        Self {
            dimensions,
            coordinates: order.iter().flat_map(|&index| point(index)).copied().collect(),
            order,
            dividers,
        }
    }

    /// The points' indices, near ones next to each other.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// Fills `found` with the `count` nearest points as `(squared distance, index)`, nearest first.
    pub fn nearest(&self, point: &[f64], count: usize, found: &mut Vec<(f64, u32)>) {
        found.clear();
        self.visit(point, (0, self.order.len()), f64::INFINITY, &mut |square, index| {
            found.truncate(count - 1);
            found.insert(found.partition_point(|other| other.0 <= square), (square, index));
            if found.len() == count { found[count - 1].0 } else { f64::INFINITY }
        });
    }

    /// Fills `found` with the points nearer than `radius`.
    pub fn within(&self, point: &[f64], radius: f64, found: &mut Vec<(f64, u32)>) {
        found.clear();
        self.visit(point, (0, self.order.len()), radius * radius, &mut |square, index| {
            found.push((square, index));
            radius * radius
        });
    }

    /// Offers every point of the range whose squared distance is under `reach`, which `take` then sets anew.
    fn visit(
        &self,
        point: &[f64],
        (start, end): (usize, usize),
        mut reach: f64,
        take: &mut impl FnMut(f64, u32) -> f64,
    ) -> f64 {
        if end - start <= LEAF {
            let others = self.coordinates[start * self.dimensions..].chunks_exact(self.dimensions);
            for (other, &index) in others.zip(&self.order[start..end]) {
                let square = squared_distance(point, other);
                if square < reach {
                    reach = take(square, index);
                }
            }
            return reach;
        }
        let middle = start.midpoint(end);
        let past = point[self.dividers[middle].0] - self.dividers[middle].1;
        let (near, far) = if past < 0.0 { ((start, middle), (middle, end)) } else { ((middle, end), (start, middle)) };
        reach = self.visit(point, near, reach, take);
        if past * past < reach { self.visit(point, far, reach, take) } else { reach }
    }
}
