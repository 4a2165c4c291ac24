//! Stencils: finds a grid in the traffic, whatever its numbering, and cuts it into boxes that fit the machine.

mod boxes;
mod curves;
mod detect;
mod embed;
mod faces;
mod lattice;
mod seats;
mod shape;
mod split;
mod stencil;
#[cfg(test)]
mod tests;
mod torus;
mod window;

use itertools::Itertools;
use tracing::info_span;

use super::Problem;
use super::candidate::Candidate;
use crate::machine::{Level, Network};
use lattice::Lattice;
use seats::{Filling, Room, Seating};
use stencil::Stencil;

/// A valid placement made from the grid that the tasks form.
pub(crate) struct GridStart {
    /// Each task's slot.
    pub slots: Vec<u32>,
    /// Whether a search is unlikely to beat it: regular traffic in boxes of near-ideal shape, or all at one hop.
    pub compact: bool,
}

/// `None` unless the tasks form a grid that can be laid on the machine within the balance limit.
pub(crate) fn place(problem: &Problem) -> Option<GridStart> {
    let _phase = info_span!("grid").entered();
    let lattice = detect::lattice(problem.graph)?;
    let stencil = Stencil::measure(problem.graph, &lattice);
    let room = Room::new(problem)?;
    let hierarchy = problem.machine.hierarchy();
    let is_routed = hierarchy.groups[hierarchy.root() as usize].level == Level::Network;
    let start = match problem.machine.network() {
        Network::Grid { dims, wraps, .. } if is_routed => torus::place(&lattice, &stencil, &room, dims, *wraps)?,
        _ => {
            let start = on_tree(problem, &lattice, &stencil, &room)?;
            // Other routers were taken to be equally far apart, which they need not be.
            GridStart { compact: start.compact && !is_routed, ..start }
        }
    };
    Some(GridStart { compact: start.compact && stencil.is_regular, ..start })
}

/// Exact boxes if they are compact, or else the cheapest of those and of coordinate splitting.
fn on_tree(problem: &Problem, lattice: &Lattice, stencil: &Stencil, room: &Room) -> Option<GridStart> {
    let fillings = match problem.limit.exclusive {
        true => [Filling::Full, Filling::Even],
        false => [Filling::Everywhere, Filling::Full],
    };
    let root = problem.machine.hierarchy().root();
    let seatings = fillings.into_iter().map(|filling| room.seat(root, lattice.tasks.len(), filling));
    let (mut tried, mut candidates) = (Vec::<Seating>::new(), Vec::new());
    for seating in seatings {
        if tried.iter().any(|other| other.slots == seating.slots) {
            continue;
        }
        match boxes::place(lattice, stencil, &seating) {
            Some(start) if !room.admits(&start.slots) => {}
            Some(start) if start.compact => return Some(start),
            other => candidates.extend(other.map(|start| start.slots)),
        }
        tried.push(seating);
    }
    let splits = tried.iter().map(|seating| split::place(lattice, stencil, seating, room.uneven_loads));
    let valid = splits.filter(|slots| room.admits(slots));
    let slots = match candidates.into_iter().chain(valid).exactly_one() {
        Ok(only) => only,
        Err(several) => several.map(|slots| Candidate::new(problem, slots)).reduce(Candidate::cheaper)?.slots,
    };
    Some(GridStart { slots, compact: false })
}
