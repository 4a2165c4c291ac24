//! The part of a torus or mesh that a job may use: the smallest box around the routers with room.

use itertools::{Itertools, izip};

use super::lattice::{Axis, all_sums};
use crate::random::scattered;

/// The most places at which an embedding is tried, to get round routers without room.
const MOST_SHIFTS: usize = 512;

pub(super) struct Window {
    /// An axis is a ring only if the window goes all the way round it.
    pub axes: Vec<Axis>,
    /// The machine's group on each router of the window that has room.
    groups: Vec<Option<u32>>,
}

impl Window {
    /// `groups` is by router of the whole network.
    pub fn new(dims: &[u32], wraps: bool, groups: &[Option<u32>]) -> Self {
        let whole = Axis::all(dims.iter().map(|&length| (length as usize, wraps)));
        let spans = whole.iter().map(|axis| span(axis, groups)).collect_vec();
        let along = izip!(&whole, &spans)
            .map(|(axis, &(start, length))| (start..start + length).map(|at| at % axis.length * axis.stride));
        Self {
            groups: all_sums(along).into_iter().map(|router| groups[router]).collect(),
            axes: Axis::all(izip!(&whole, &spans).map(|(axis, &(_, length))| (length, wraps && length == axis.length))),
        }
    }

    /// The groups on `routers`, all moved by the first shift that finds room on each.
    pub fn groups_on(&self, routers: &[usize]) -> Option<Vec<u32>> {
        (0..self.groups.len().min(MOST_SHIFTS)).find_map(|index| {
            // Spread over the window, since a router without room spoils many neighbouring shifts.
            let shift = scattered(index, self.groups.len());
            let moved = |&router: &usize| {
                let along = self.axes.iter().map(|axis| {
                    let at = axis.coordinate(router) + axis.coordinate(shift);
                    (axis.is_ring || at < axis.length).then_some(at % axis.length * axis.stride)
                });
                self.groups[along.sum::<Option<usize>>()?]
            };
            routers.iter().map(moved).collect()
        })
    }
}

/// The start and length of the shortest stretch of an axis that holds every router with room.
fn span(axis: &Axis, groups: &[Option<u32>]) -> (usize, usize) {
    let mut is_taken = vec![false; axis.length];
    groups.iter().positions(Option::is_some).for_each(|router| is_taken[axis.coordinate(router)] = true);
    let taken = is_taken.into_iter().positions(|is_taken| is_taken).collect_vec();
    let direct = (taken[0], taken[taken.len() - 1] + 1 - taken[0]);
    let around = taken.iter().tuple_windows().map(|(&end, &start)| (start, end + axis.length + 1 - start));
    around.filter(|_| axis.is_ring).fold(direct, |best, span| if span.1 < best.1 { span } else { best })
}
