//! Recursive coordinate splitting in proportion to capacity, for counts that make no exact boxes.

use std::ops::Range;

use itertools::Itertools;

use super::lattice::{Lattice, all_sums};
use super::seats::{Block, Seating};
use super::shape::{Extent, ideal_parts};
use super::stencil::Stencil;
use crate::parallel;
use crate::place::portion::leading_nearest;

/// A region's extents are estimated from about this many of its cells.
const SAMPLED_CELLS: usize = 4096;
/// Smaller regions are not worth a thread.
const PARALLEL_CELLS: usize = 8192;
/// With fewer parts than this along an axis, cutting it is not worth while. Three parts of a square make a T.
const FEWEST_PARTS: f64 = 1.45;

/// Each task's slot.
pub(super) fn place(lattice: &Lattice, stencil: &Stencil, seating: &Seating, loads: Option<&[f64]>) -> Vec<u32> {
    let mut slots = vec![0; lattice.tasks.len()];
    let whole = lattice.axes.iter().map(|axis| 0..axis.length).collect_vec();
    Splitter::new(lattice, stencil, loads).seat(&whole, seating).for_each(|(task, slot)| slots[task as usize] = slot);
    slots
}

/// Splits regions of one grid. A point is a cell's coordinates, each in its own bits of one word.
pub(super) struct Splitter<'a> {
    lattice: &'a Lattice,
    stencil: &'a Stencil,
    loads: Option<&'a [f64]>,
    /// The shift and mask of each axis.
    fields: Vec<(u32, u64)>,
}

impl<'a> Splitter<'a> {
    pub fn new(lattice: &'a Lattice, stencil: &'a Stencil, loads: Option<&'a [f64]>) -> Self {
        let fields = lattice.axes.iter().scan(0, |shift, axis| {
            let span = axis.length.next_power_of_two();
            Some((std::mem::replace(shift, *shift + span.ilog2()), span as u64 - 1))
        });
        Self { lattice, stencil, loads, fields: fields.collect() }
    }

    /// `(task, slot)` for the tasks in a box, which has as many cells as there are seats.
    pub fn seat(&self, region: &[Range<usize>], seating: &Seating) -> impl Iterator<Item = (u32, u32)> + use<'_, 'a> {
        let along = region.iter().zip(&self.fields);
        let mut points = all_sums(along.map(|(range, &(shift, _))| range.clone().map(move |at| (at as u64) << shift)));
        let mut slots = vec![0; points.len()];
        self.split(&mut points, &mut slots, std::slice::from_ref(&seating.root), &seating.slots);
        points.into_iter().map(|point| self.task(point)).zip(slots)
    }

    /// Reorders `points` and writes the slot of each, given the slots of the seats in `blocks`.
    fn split(&self, points: &mut [u64], slots: &mut [u32], blocks: &[Block], seats: &[u32]) {
        match blocks {
            _ if points.is_empty() => {}
            [block] if block.children.is_empty() => {
                slots.iter_mut().zip(seats.iter().cycle()).for_each(|(a, b)| *a = *b)
            }
            [block] => self.split(points, slots, &block.children, seats),
            _ => {
                let (across, along, share) = self.choose_cut(points, blocks);
                let sizes = blocks.iter().map(|block| block.seats as f64);
                let (near, far) = blocks.split_at(leading_nearest(sizes, share * seats.len() as f64));
                let (near_seats, far_seats) = seats.split_at(near.iter().map(|block| block.seats).sum());
                let key = |&point: &u64| (self.coordinate(point, across) << 32 | self.coordinate(point, along), point);
                let count = match self.loads {
                    Some(loads) => {
                        points.sort_unstable_by_key(key);
                        self.count_with_load(points, loads, near_seats.len() as f64 / seats.len() as f64)
                    }
                    None => points.select_nth_unstable_by_key(near_seats.len(), key).0.len(),
                };
                let is_large = points.len() >= PARALLEL_CELLS;
                let ((near_points, far_points), (near_slots, far_slots)) =
                    (points.split_at_mut(count), slots.split_at_mut(count));
                let mut first = || self.split(near_points, near_slots, near, near_seats);
                let mut second = || self.split(far_points, far_slots, far, far_seats);
                if is_large {
                    parallel::join(first, second)
                } else {
                    (first(), second())
                };
            }
        }
    }

    /// The axis to cut across, the axis that orders the layer in which the cut falls, and the near side's share.
    fn choose_cut(&self, points: &[u64], blocks: &[Block]) -> (usize, usize, f64) {
        let extents = (0..self.fields.len()).map(|axis| self.extent(points, axis)).collect_vec();
        let sizes = blocks.iter().map(|block| block.seats as f64);
        // Small blocks beside large ones count for less than one each.
        let count = sizes.clone().sum::<f64>().powi(2) / sizes.map(|size| size * size).sum::<f64>();
        let parts = ideal_parts(&extents, count.max(2.0), FEWEST_PARTS);
        let ease = |axis: usize| extents[axis].length / extents[axis].crossing;
        let across = parts.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0);
        let others = (0..extents.len()).filter(|&axis| axis != across && extents[axis].length > 1.0);
        let along = others.max_by(|&a, &b| ease(a).total_cmp(&ease(b))).unwrap_or(across);
        let slabs = parts[across].round().max(2.0);
        (across, along, (slabs / 2.0).floor() / slabs)
    }

    /// The length is that of a box with the same variance, which a few cells on a ragged side hardly change.
    fn extent(&self, points: &[u64], axis: usize) -> Extent {
        let (mut count, mut sum, mut squares, mut lowest, mut highest) = (0.0, 0.0, 0.0, u64::MAX, 0);
        let first = self.coordinate(points[0], axis) as i64;
        let step = points.len().div_ceil(SAMPLED_CELLS);
        for (index, run) in points.chunks(step).enumerate() {
            // A fixed step could keep meeting the same coordinate.
            let scattered = (u64::from((index as u32).wrapping_mul(0x9e37_79b9)) * run.len() as u64) >> 32;
            let at = self.coordinate(run[scattered as usize], axis);
            let offset = (at as i64 - first) as f64;
            (count, sum, squares) = (count + 1.0, sum + offset, squares + offset * offset);
            (lowest, highest) = (lowest.min(at), highest.max(at));
        }
        let length = (12.0 * (squares / count - (sum / count).powi(2)).max(0.0) + 1.0).sqrt();
        let whole = self.lattice.axes[axis];
        let is_closed = whole.is_ring && (highest - lowest) as usize + 1 == whole.length;
        Extent { length, is_closed, crossing: self.stencil.crossing[axis] }
    }

    /// The number of leading points that carry `share` of the load.
    fn count_with_load(&self, points: &[u64], loads: &[f64], share: f64) -> usize {
        let loads = points.iter().map(|&point| loads[self.task(point) as usize]);
        let mut wanted = share * loads.clone().sum::<f64>();
        let taken = loads.take_while(|load| {
            wanted -= load;
            wanted > -load / 2.0
        });
        taken.count()
    }

    fn coordinate(&self, point: u64, axis: usize) -> u64 {
        let (shift, mask) = self.fields[axis];
        point >> shift & mask
    }

    fn task(&self, point: u64) -> u32 {
        let axes = self.lattice.axes.iter().enumerate();
        self.lattice.tasks
            [axes.map(|(index, axis)| self.coordinate(point, index) as usize * axis.stride).sum::<usize>()]
    }
}
