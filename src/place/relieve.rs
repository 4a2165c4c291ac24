//! Relieves overloaded shared slots by moves and swaps with near slots.
//!
//! With unequal loads, the spare room lies in pieces too small for any task. A swap with a slightly lighter task fits them.

use itertools::Itertools;

use super::Problem;
use super::occupancy::Occupancy;

/// The tasks of a slot that are considered for an exchange.
const CANDIDATES: usize = 32;
/// The search ends after this many slots that could help, or after this many in all.
const HELPERS: usize = 6;
const REACH: usize = 512;

/// Lowers the overload of each slot as far as near slots allow, and overloads no other.
pub(super) fn relieve(occupancy: &mut Occupancy) {
    for &slot in &occupancy.problem.usable {
        while occupancy.spare[slot as usize] < 0.0
            && let Some(exchange) = best_exchange(occupancy, slot)
        {
            occupancy.shift(exchange.leaving, exchange.helper);
            exchange.returning.into_iter().for_each(|task| occupancy.shift(task, slot));
        }
    }
}

struct Exchange {
    /// The rise in cost, for each unit of overload removed.
    price: f64,
    helper: u32,
    leaving: u32,
    returning: Option<u32>,
}

fn best_exchange(occupancy: &Occupancy, slot: u32) -> Option<Exchange> {
    let problem = occupancy.problem;
    let friends = occupancy.seated[slot as usize].iter().take(CANDIDATES).flat_map(|&task| occupancy.around(task));
    let least = -occupancy.spare[slot as usize] / 16.0;
    let near = friends.take(REACH).chain(problem.outwards_from(slot).take(REACH));
    let open = near.filter(|&other| occupancy.spare[other as usize] > least).unique();
    let open = open.sorted_by(|&a, &b| problem.machine.distance(slot, a).total_cmp(&problem.machine.distance(slot, b)));
    let exchanges = open.filter_map(|helper| best_with(occupancy, slot, helper));
    exchanges.take(HELPERS).min_by(|a, b| a.price.total_cmp(&b.price))
}

fn best_with(occupancy: &Occupancy, slot: u32, helper: u32) -> Option<Exchange> {
    let (overload, spare) = (-occupancy.spare[slot as usize], occupancy.spare[helper as usize]);
    // Even a gain is priced by the distance, so that far slots come last.
    let toll = occupancy.problem.machine.distance(slot, helper) * f64::EPSILON;
    let returns = priced_moves(occupancy, helper, slot).map(|(rise, task)| (rise, Some(task)));
    let returns = returns.chain([(0.0, None)]).collect_vec();
    let pairs = priced_moves(occupancy, slot, helper).cartesian_product(&returns);
    let exchanges = pairs.filter_map(|((rise, leaving), &(more, returning))| {
        let shifted = occupancy.load(leaving) - returning.map_or(0.0, |task| occupancy.load(task));
        let price = ((rise + more).max(0.0) + toll) / shifted.min(overload);
        (shifted <= spare && shifted > overload / 16.0).then_some(Exchange { price, helper, leaving, returning })
    });
    exchanges.min_by(|a, b| a.price.total_cmp(&b.price))
}

/// Some tasks of a slot, each after the rise in cost if it moved to another.
fn priced_moves(occupancy: &Occupancy, from: u32, to: u32) -> impl Iterator<Item = (f64, u32)> {
    let Problem { graph, machine, .. } = occupancy.problem;
    // Most neighbours sit where the task does.
    let across = machine.distance(from, to);
    let stretch =
        move |at: u32| if at == from { across } else { machine.distance(to, at) - machine.distance(from, at) };
    let rise = move |(other, weight): (u32, f64)| weight * stretch(occupancy.slots[other as usize]);
    let priced = move |&task: &u32| (graph.neighbours(task as usize).map(rise).sum(), task);
    occupancy.seated[from as usize].iter().take(CANDIDATES).map(priced)
}
