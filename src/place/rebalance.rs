//! Makes a partition keep its room limits, by passing the excess along cheap paths of parts to those with room.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::mover::{Mover, State, further_charge};

const MAX_ROUNDS: usize = 12;
const JUMP_CHOICES: usize = 256;

#[derive(Clone, Copy)]
struct Offer {
    from: u32,
    /// For each unit of size.
    cost: f32,
    vertex: u32,
}

pub(super) fn rebalance(mover: &mut Mover) {
    let (mut least, parts) = (f64::INFINITY, mover.target.len());
    let (mut entering, mut has_changed) = (vec![Vec::new(); parts], vec![true; parts]);
    for _ in 0..MAX_ROUNDS {
        let overload = mover.markets[0].overload();
        if overload == 0.0 || overload >= least {
            break;
        }
        least = overload;
        renew_offers(mover, &mut entering, &has_changed);
        has_changed = pass_along(mover, &entering);
    }
    if mover.markets[0].total_surplus() > 0.0 {
        jump(mover);
    }
}

/// Lists the moves into each part. Those out of a part that has not changed are taken to stand.
fn renew_offers(mover: &mut Mover, entering: &mut [Vec<Offer>], has_changed: &[bool]) {
    let graph = mover.graph;
    entering.iter_mut().for_each(|offers| offers.retain(|offer| !has_changed[offer.from as usize]));
    for index in 0..mover.border.len() {
        let vertex = mover.border[index];
        let State { part: from, size, .. } = mover.states[vertex as usize];
        if size > 0.0 && has_changed[from as usize] {
            let bulk = size / mover.markets[0].grain as f32;
            mover.survey(vertex as usize, |markets, to, cost| {
                let charge = further_charge(graph, markets, vertex as usize, to, 1.0);
                entering[to as usize].push(Offer { from, cost: (cost + charge) / bulk, vertex });
            });
        }
    }
}

/// Returns whether each part has changed.
fn pass_along(mover: &mut Mover, entering: &[Vec<Offer>]) -> Vec<bool> {
    let mut has_changed = vec![false; entering.len()];
    for (part, next) in routes(mover, entering).into_iter().rev() {
        if mover.markets[0].excess[part as usize] <= 0.0 {
            continue;
        }
        (has_changed[part as usize], has_changed[next as usize]) = (true, true);
        let mut offers: Vec<&Offer> = entering[next as usize].iter().filter(|offer| offer.from == part).collect();
        offers.sort_unstable_by(|a, b| a.cost.total_cmp(&b.cost).then(a.vertex.cmp(&b.vertex)));
        for offer in offers {
            if mover.markets[0].excess[part as usize] > 0.0 && mover.states[offer.vertex as usize].part == part {
                mover.apply(offer.vertex as usize, next);
            }
        }
    }
    has_changed
}

/// For each full part, the next one on its cheapest way to a part with room; nearest first.
fn routes(mover: &Mover, entering: &[Vec<Offer>]) -> Vec<(u32, u32)> {
    let market = &mover.markets[0];
    let roomiest = market.excess.iter().copied().fold(0.0, f64::min);
    let has_room = |&part: &u32| market.excess[part as usize] <= roomiest.max(-market.grain * (1.0 - 1e-9));
    let mut lengths = vec![f32::INFINITY; entering.len()];
    // The bits of non-negative floats sort as the floats do.
    let mut queue: BinaryHeap<_> =
        (0..entering.len() as u32).filter(has_room).map(|part| Reverse((0u32, part, part))).collect();
    queue.iter().for_each(|&Reverse((_, part, _))| lengths[part as usize] = 0.0);
    let mut routes = Vec::new();
    while let Some(Reverse((bits, part, next))) = queue.pop() {
        if bits == lengths[part as usize].to_bits() {
            routes.extend((part != next).then_some((part, next)));
            for offer in &entering[part as usize] {
                let length = (lengths[part as usize] + offer.cost.max(0.0)).next_up();
                if length < lengths[offer.from as usize] {
                    lengths[offer.from as usize] = length;
                    queue.push(Reverse((length.to_bits(), offer.from, part)));
                }
            }
        }
    }
    routes
}

/// Moves the most loosely tied vertices of overfull parts to any part that they fit.
fn jump(mover: &mut Mover) {
    let graph = mover.graph;
    let is_overfull = |mover: &Mover, vertex: usize| mover.markets[0].surplus(mover.states[vertex].part as usize) > 0.0;
    let mut leavers = Vec::new();
    for vertex in (0..graph.len()).filter(|&vertex| graph.sizes[vertex] > 0.0) {
        if is_overfull(mover, vertex) {
            leavers.push((mover.survey(vertex, |_, _, _| ()), vertex));
        }
    }
    leavers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let has_room = |mover: &Mover, part: u32| mover.markets[0].excess[part as usize] < -mover.markets[0].grain / 16.0;
    let mut open: BTreeSet<u32> = (0..mover.target.len() as u32).filter(|&part| has_room(mover, part)).collect();
    for (_, vertex) in leavers {
        if is_overfull(mover, vertex) {
            let (excess, from) = (&mover.markets[0].excess, mover.states[vertex].part);
            // Parts with near numbers are near.
            let near = itertools::interleave(open.range(from..), open.range(..from).rev()).take(JUMP_CHOICES);
            let fitting = near.filter(|&&part| excess[part as usize] + graph.sizes[vertex] <= 0.0);
            if let Some(&to) =
                fitting.min_by(|&&a, &&b| mover.target.distance(from, a).total_cmp(&mover.target.distance(from, b)))
            {
                mover.apply(vertex, to);
                if !has_room(mover, to) {
                    open.remove(&to);
                }
            }
        }
    }
}
