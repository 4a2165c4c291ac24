//! Lays the axes of a grid along those of a torus or mesh, with as few hops as it can find.
//!
//! An axis of the grid winds through a box whose sides lie along one or more axes of the network. Where two share an
//! axis of the network, the lighter one steps over the other.

use std::cmp::Reverse;

use itertools::Itertools;

use super::curves;
use super::lattice::{Axis, all_sums};

/// The most boxes tried in one search.
const EFFORT: usize = 4000;

/// An axis of the grid, counted in routers.
#[derive(Debug, Clone, Copy)]
pub(super) struct Strand {
    pub length: usize,
    pub is_ring: bool,
    /// The traffic between two successive routers' layers.
    pub weight: f64,
}

impl Strand {
    /// Its cost if every step is one hop.
    pub fn least_cost(&self) -> f64 {
        self.weight * (self.length - 1 + usize::from(self.is_ring && self.length > 1)) as f64
    }
}

/// An axis of the network, or one bit of the Gray code of a ring of four.
#[derive(Debug, Clone, Copy)]
struct Track {
    length: usize,
    wraps: bool,
    /// The hops in one step, past the strands that lie here already.
    pitch: usize,
    /// What one hop adds to a router's number, or to its Gray code.
    unit: usize,
}

impl Track {
    fn room(&self) -> usize {
        self.length / self.pitch
    }
}

/// The box that a strand winds through: `(index of the track, the track as it was found, side)`, fastest first.
type Winding = Vec<(usize, Track, usize)>;

/// A way to lay the strands, and its traffic × hops.
pub(super) struct Embedding {
    pub cost: f64,
    strands: Vec<Strand>,
    windings: Vec<Winding>,
}

/// The cheapest embedding found that costs less than `bound`.
pub(super) fn search(strands: &[Strand], network: &[Axis], bound: f64) -> Option<Embedding> {
    let mut tracks = Vec::new();
    for &Axis { length, is_ring: wraps, stride } in network.iter().filter(|axis| axis.length > 1) {
        match length {
            4 if wraps => tracks.extend([stride, 2 * stride].map(|unit| Track { length: 2, wraps, pitch: 1, unit })),
            _ => tracks.push(Track { length, wraps, pitch: 1, unit: stride }),
        }
    }
    tracks.sort_by_key(|track| Reverse(track.length));
    let order = (0..strands.len()).filter(|&strand| strands[strand].length > 1);
    let order = order.sorted_by(|&a, &b| strands[b].least_cost().total_cmp(&strands[a].least_cost())).collect_vec();
    let windings = vec![Winding::new(); strands.len()];
    let mut search = Search { strands, tracks, windings, effort: EFFORT, bound, best: None };
    search.lay(&order, strands.iter().map(Strand::least_cost).sum());
    search.best.map(|windings| Embedding { cost: search.bound, strands: strands.to_vec(), windings })
}

/// Branch and bound over the strands, heaviest first.
struct Search<'a> {
    strands: &'a [Strand],
    tracks: Vec<Track>,
    windings: Vec<Winding>,
    effort: usize,
    bound: f64,
    best: Option<Vec<Winding>>,
}

impl Search<'_> {
    /// `cost` counts the strands that are still `waiting` at one hop a step.
    fn lay(&mut self, waiting: &[usize], cost: f64) {
        let Some((&index, later)) = waiting.split_first() else {
            (self.bound, self.best) = (cost, Some(self.windings.clone()));
            return;
        };
        let (strand, mut options) = (self.strands[index], Vec::new());
        self.list_windings(0, strand.length, &mut Winding::new(), &mut options);
        let needed: usize = later.iter().map(|&strand| self.strands[strand].length).product();
        let room: usize = self.tracks.iter().map(Track::room).product();
        let room_after = |winding: &Winding| {
            winding.iter().fold(room, |room, (_, track, side)| room / track.room() * (track.room() / side))
        };
        options.retain(|winding| room_after(winding) >= needed);
        options.sort_by_cached_key(|winding| (hops(&strand, winding), winding.len(), Reverse(room_after(winding))));
        for winding in options {
            let cost = cost + (strand.weight * hops(&strand, &winding) as f64 - strand.least_cost());
            if cost >= self.bound || self.effort == 0 {
                return;
            }
            winding.iter().for_each(|&(track, _, side)| self.tracks[track].pitch *= side);
            self.windings[index].clone_from(&winding);
            self.lay(later, cost);
            winding.iter().for_each(|&(track, _, side)| self.tracks[track].pitch /= side);
        }
    }

    /// Lists the ways to give `begun` sides along the tracks from `first` on, for `needed` times as many places.
    fn list_windings(&mut self, first: usize, needed: usize, begun: &mut Winding, options: &mut Vec<Winding>) {
        if needed == 1 {
            self.effort = self.effort.saturating_sub(1);
            let fastest_first = begun.iter().copied().sorted_by_key(|&(_, track, side)| (track.pitch, Reverse(side)));
            return options.push(fastest_first.collect());
        }
        for index in first..self.tracks.len() {
            if options.len() >= EFFORT / 16 || self.tracks[index..].iter().map(Track::room).product::<usize>() < needed
            {
                return;
            }
            let track = self.tracks[index];
            if self.tracks[first..index].iter().any(|twin| (twin.length, twin.pitch) == (track.length, track.pitch)) {
                continue;
            }
            let longest = needed.min(track.room());
            for side in (2..=longest).rev() {
                if side == longest || needed.is_multiple_of(side) || track.room().is_multiple_of(side) {
                    begun.push((index, track, side));
                    self.list_windings(index + 1, needed.div_ceil(side), begun, options);
                    begun.pop();
                }
            }
        }
    }
}

/// The hops from one end of a strand to the other, or round it. An estimate where steps differ in length.
fn hops(strand: &Strand, winding: &Winding) -> usize {
    let (mut steps, mut hops) = (strand.length - 1, 0);
    for (_, track, side) in winding {
        hops += (steps - steps / side) * track.pitch;
        steps /= side;
    }
    let (_, fastest, side) = winding[0];
    let span = (side - 1) * fastest.pitch;
    let across = if fastest.wraps { span.min(fastest.length - span) } else { span };
    let rows = strand.length.div_ceil(side);
    hops + match winding.len() {
        _ if !strand.is_ring => 0,
        1 => across,
        _ if side % 2 == 1 && rows % 2 == 1 => across + (side * rows - strand.length) % 2,
        _ => winding.iter().map(|(_, track, _)| track.pitch).max().unwrap_or(1) + strand.length % 2,
    }
}

impl Embedding {
    /// The router of each place in the grid, the first strand counting fastest.
    pub fn routers(&self, network: &[Axis]) -> Vec<usize> {
        let codes = self.strands.iter().zip(&self.windings).map(|(strand, winding)| {
            let terms = winding.iter().map(|&(_, track, side)| {
                let step = track.pitch * track.unit;
                (0..side).map(move |at| at * step)
            });
            let codes = all_sums(terms);
            places(strand, winding).into_iter().map(move |place| codes[place])
        });
        let mut routers = all_sums(codes);
        for axis in network.iter().filter(|axis| axis.is_ring && axis.length == 4) {
            for router in &mut routers {
                let code = axis.coordinate(*router);
                *router = *router - code * axis.stride + (code ^ (code >> 1)) * axis.stride;
            }
        }
        routers
    }
}

/// A strand's way through its box.
fn places(strand: &Strand, winding: &Winding) -> Vec<usize> {
    let sides = winding.iter().map(|&(_, _, side)| side).collect_vec();
    match winding[..] {
        [(_, track, side)] if strand.is_ring && !(track.wraps && 2 * (side - 1) * track.pitch > track.length) => {
            curves::folded(side)
        }
        [_, _, ..] if strand.is_ring => curves::cycle(&sides, strand.length),
        _ => (0..strand.length).map(|step| curves::snake(&sides, step)).collect(),
    }
}
