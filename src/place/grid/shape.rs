//! The ideal way to cut a region into equal parts, were the number of parts along an axis free to be a fraction.

use itertools::Itertools;

use super::lattice::Lattice;
use super::stencil::Stencil;

/// How far above the ideal cut boxes still count as compact. Sides of 1:2 are 6% above it.
pub(super) const NEAR_IDEAL: f64 = 1.08;

/// A region's size along one axis.
#[derive(Debug, Clone, Copy)]
pub(super) struct Extent {
    pub length: f64,
    /// Whether it goes all the way round a ring, where the first cut counts twice.
    pub is_closed: bool,
    /// See [`Stencil::crossing`].
    pub crossing: f64,
}

impl Extent {
    /// The traffic that is cut by making `parts` pieces, for each cell of the region.
    fn cut(&self, parts: f64) -> f64 {
        let cuts = if self.is_closed && parts > 1.0 { parts } else { parts - 1.0 };
        cuts * self.crossing / self.length
    }
}

/// The cut for each cell when the whole grid is made into boxes with these sides, and the ideal for as many boxes.
pub(super) fn cut_and_ideal(lattice: &Lattice, stencil: &Stencil, sides: &[usize]) -> (f64, f64) {
    let extents = lattice.axes.iter().zip(&stencil.crossing);
    let extents =
        extents.map(|(axis, &crossing)| Extent { length: axis.length as f64, is_closed: axis.is_ring, crossing });
    let extents = extents.collect_vec();
    let parts = lattice.axes.iter().zip(sides).map(|(axis, &side)| axis.length.div_ceil(side) as f64).collect_vec();
    let boxes = lattice.tasks.len() as f64 / sides.iter().product::<usize>() as f64;
    (cut(&extents, &parts), cut(&extents, &ideal_parts(&extents, boxes, 2.0)))
}

/// The parts along each axis that make `count` in all with the least cut. An axis has one part, or at least `fewest`.
pub(super) fn ideal_parts(extents: &[Extent], count: f64, fewest: f64) -> Vec<f64> {
    let ease = |axis: usize| extents[axis].length / extents[axis].crossing;
    let divisible = (0..extents.len()).filter(|&axis| extents[axis].length > 1.0);
    let easiest = divisible.sorted_by(|&a, &b| ease(b).total_cmp(&ease(a))).collect_vec();
    let mut best: Option<(f64, Vec<f64>)> = None;
    for used in 1..=easiest.len() {
        let mut parts = vec![1.0; extents.len()];
        // An axis cannot have more parts than cells. The lightest get there first, and leave the rest to the others.
        let mut open = easiest[..used].to_vec();
        open.sort_by(|&a, &b| extents[a].crossing.total_cmp(&extents[b].crossing));
        let mut left = count;
        for (done, &axis) in open.iter().enumerate() {
            let relative: f64 = open[done..].iter().map(|&other| ease(axis) / ease(other)).product();
            parts[axis] = (left * relative).powf(1.0 / (used - done) as f64).min(extents[axis].length);
            left /= parts[axis];
        }
        let (is_short, is_thin) = (left > 1.001, open.iter().any(|&axis| parts[axis] < fewest * 0.999));
        let score = if is_short { f64::INFINITY } else { cut(extents, &parts) };
        if best.as_ref().is_none_or(|(least, _)| least.is_infinite() || (score < *least && !is_thin)) {
            best = Some((score, parts));
        }
    }
    best.map_or_else(|| vec![1.0; extents.len()], |(_, parts)| parts)
}

fn cut(extents: &[Extent], parts: &[f64]) -> f64 {
    extents.iter().zip(parts).map(|(extent, &parts)| extent.cut(parts)).sum()
}
