//! A grid on a torus, mesh or hypercube: one box for each router, and neighbouring boxes on neighbouring routers.

use itertools::{Itertools, izip};

use super::GridStart;
use super::embed::{self, Embedding, Strand};
use super::lattice::{Axis, Lattice};
use super::seats::{Filling, Room};
use super::shape::{NEAR_IDEAL, cut_and_ideal};
use super::split::Splitter;
use super::stencil::Stencil;
use super::window::Window;
use crate::parallel;

/// The most shapes of box that are listed, and the most for which an embedding is sought.
const MOST_LISTED: usize = 4096;
const MOST_EMBEDDED: usize = 24;

/// `None` if no boxes fit the routers, or one always falls on a router without room.
pub(super) fn place(lattice: &Lattice, stencil: &Stencil, room: &Room, dims: &[u32], wraps: bool) -> Option<GridStart> {
    let machine = room.problem.machine;
    let groups = &machine.hierarchy().groups;
    let mut group_at = vec![None; machine.network().attachment_count()];
    for &group in groups.last()?.children.iter().filter(|&&group| room.in_group[group as usize] > 0) {
        group_at[groups[group as usize].attachment as usize] = Some(group);
    }
    let capacity = group_at.iter().flatten().map(|&group| room.in_group[group as usize]).min()?;
    let mut shapes = Vec::new();
    list_shapes(&lattice.axes, capacity, group_at.iter().flatten().count(), &mut Vec::new(), &mut shapes);
    let window = Window::new(dims, wraps, &group_at);
    let (sides, embedding, is_one_hop) = cheapest(lattice, stencil, shapes, &window.axes)?;

    let counts = izip!(&lattice.axes, &sides).map(|(axis, &side)| axis.length.div_ceil(side)).collect_vec();
    let hosts = window.groups_on(&embedding.routers(&window.axes))?;
    let splitter = Splitter::new(lattice, stencil, room.uneven_loads);
    let filling = if room.problem.limit.exclusive { Filling::Full } else { Filling::Everywhere };
    let seated = parallel::map_ranges(hosts.len(), 256, |boxes| {
        let seat = |index: usize| {
            let region = izip!(&lattice.axes, &sides, &counts).scan(index, |rest, (axis, side, count)| {
                let at = std::mem::replace(rest, *rest / count) % count;
                Some(at * side..axis.length.min((at + 1) * side))
            });
            let region = region.collect_vec();
            splitter.seat(&region, &room.seat(hosts[index], region.iter().map(|range| range.len()).product(), filling))
        };
        boxes.flat_map(seat).collect_vec()
    });
    let mut slots = vec![0; lattice.tasks.len()];
    seated.into_iter().flatten().for_each(|(task, slot)| slots[task as usize] = slot);
    let (cut, ideal) = cut_and_ideal(lattice, stencil, &sides);
    let is_full = sides.iter().product::<usize>() as f64 * NEAR_IDEAL >= capacity as f64;
    let compact = is_one_hop && is_full && cut <= NEAR_IDEAL * ideal;
    room.admits(&slots).then_some(GridStart { slots, compact })
}

/// Lists the sides of boxes of at most `capacity` cells, of which at most `routers` cover the grid.
fn list_shapes(axes: &[Axis], capacity: usize, routers: usize, begun: &mut Vec<usize>, shapes: &mut Vec<Vec<usize>>) {
    let Some((axis, later)) = axes.split_first() else { return shapes.push(begun.clone()) };
    let cells_later: usize = later.iter().map(|axis| axis.length).product();
    for side in (1..=axis.length.min(capacity)).rev() {
        let count = axis.length.div_ceil(side);
        let (capacity, routers) = (capacity / side, routers / count);
        let is_tight = axis.length.div_ceil(count) == side;
        if is_tight && capacity.saturating_mul(routers) >= cells_later && shapes.len() < MOST_LISTED {
            begun.push(side);
            list_shapes(later, capacity, routers, begun, shapes);
            begun.pop();
        }
    }
}

/// The shape and embedding with the least traffic × hops, and whether every step is one hop.
fn cheapest(
    lattice: &Lattice,
    stencil: &Stencil,
    shapes: Vec<Vec<usize>>,
    network: &[Axis],
) -> Option<(Vec<usize>, Embedding, bool)> {
    let floors = shapes.into_iter().map(|sides| {
        let strands = izip!(&lattice.axes, &sides, &stencil.crossing).map(|(axis, &side, crossing)| Strand {
            length: axis.length.div_ceil(side),
            is_ring: axis.is_ring,
            weight: crossing * (lattice.tasks.len() / axis.length) as f64,
        });
        let strands = strands.collect_vec();
        (strands.iter().map(Strand::least_cost).sum::<f64>(), sides, strands)
    });
    let mut best: Option<(Vec<usize>, Embedding, bool)> = None;
    for (floor, sides, strands) in floors.sorted_by(|a, b| a.0.total_cmp(&b.0)).take(MOST_EMBEDDED) {
        let bound = best.as_ref().map_or(f64::INFINITY, |(_, embedding, _)| embedding.cost);
        if floor < bound
            && let Some(embedding) = embed::search(&strands, network, bound)
        {
            let is_one_hop = embedding.cost <= floor;
            best = Some((sides, embedding, is_one_hop));
        }
    }
    best
}
