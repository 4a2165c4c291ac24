//! The least change that makes the previous placement valid again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use tracing::info_span;

use crate::Stop;
use crate::limits::{Fit, Ledger, NOWHERE, Stock};
use crate::place::constrained::{Constrained, align, cheapest_nearby, hardest_first};

/// How many of a moved task's neighbours are looked at again, so that dense graphs stay cheap.
const MOST_FOLLOWERS: usize = 16;

/// How many tasks must leave their `homes` for the slots of an `empty` ledger to hold the rest.
pub(super) fn crowded_out(empty: &Ledger, homes: &[u32]) -> usize {
    let site = empty.site;
    let size = |task: u32| if site.exclusive { 1.0 } else { site.size(task) };
    let housed = site.tasks().filter(|&task| homes[task as usize] != NOWHERE);
    let mut room = empty.balances.clone();
    let overflows = |&task: &u32| {
        let room = &mut room[homes[task as usize] as usize];
        *room -= size(task);
        *room < 0.0
    };
    housed.sorted_by(|&a, &b| size(a).total_cmp(&size(b))).filter(overflows).count()
}

/// What gives up load until it has room.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shedder {
    Slot,
    /// A host loses one compact piece, but its slots then have to even out, which takes more moves.
    Host,
}

/// A valid placement in which few tasks leave their `homes`, each of which suits its task.
pub(super) fn mend(constrained: &Constrained, homes: &[u32], shedders: &[Shedder]) -> Vec<u32> {
    let _phase = info_span!("mend").entered();
    let site = &constrained.site;
    // Loads are left for later, when the cheapest tasks to shed can be told.
    let mut staying = Ledger::new(site, f64::MAX.sqrt(), Fit::Loose);
    for task in hardest_first(site).into_iter().filter(|&task| homes[task as usize] != NOWHERE) {
        staying.try_put(task, homes[task as usize]);
    }
    let attempt = |fit: Fit| {
        let mut ledger = constrained.ledger_as(fit);
        (0..)
            .zip(&staying.slots)
            .filter(|&(_, &slot)| slot != NOWHERE)
            .for_each(|(task, &slot)| ledger.put(task, slot));
        shedders.iter().for_each(|&shedder| spread_out(&mut ledger, shedder, &constrained.problem.options.stop));
        for task in site.tasks() {
            if is_overloaded(&ledger, task, Shedder::Slot) {
                ledger.lift(task);
            }
        }
        constrained.complete(ledger, homes)
    };
    let afresh = || {
        let packed = constrained.pack();
        constrained.complete(constrained.ledger(), &align(&constrained.problem, &packed, homes)).unwrap_or(packed)
    };
    attempt(Fit::Loose).or_else(|| attempt(Fit::Dense)).unwrap_or_else(afresh)
}

fn is_overloaded(ledger: &Ledger, task: u32, shedder: Shedder) -> bool {
    let (site, slot) = (ledger.site, ledger.slots[task as usize]);
    let account = || match shedder {
        Shedder::Slot => slot as usize,
        Shedder::Host => site.host_account(site.machine.host_of(slot), Stock::Size),
    };
    slot != NOWHERE && ledger.balances[account()] < 0.0 && site.size(task) > 0.0
}

/// Moves tasks off what is overloaded, and places those without a slot, always the one that loses least first. Tasks so
/// follow their neighbours, and leave in compact pieces.
fn spread_out(ledger: &mut Ledger, shedder: Shedder, stop: &Stop) {
    let site = ledger.site;
    // Where slots are not shared, the tasks with the fewest places have to choose first.
    if site.exclusive && !site.demands.are_alike() {
        return;
    }
    let mut latest = site.line[0];
    let far = site.hosts().iter().flat_map(|&host| site.slots_on(host as usize).last());
    let far = far.map(|&slot| site.machine.distance(latest, slot)).fold(0.0, f64::max);
    let offer = |ledger: &mut Ledger, task: u32, latest: u32| {
        let from = ledger.slots[task as usize];
        if from == NOWHERE {
            let to = cheapest_nearby(ledger, task, latest)?;
            let placed =
                site.graph.neighbours(task as usize).filter(|&(other, _)| ledger.slots[other as usize] != NOWHERE);
            let placed: f64 = placed.map(|(_, traffic)| traffic).sum();
            return Some((Loss::of(ledger.cost_at(task, to) - placed * far), to));
        }
        ledger.lift(task);
        let to = cheapest_nearby(ledger, task, from);
        ledger.put(task, from);
        let to = to?;
        Some((Loss::of((ledger.cost_at(task, to) - ledger.cost_at(task, from)) / site.size(task)), to))
    };
    let must_move =
        |ledger: &Ledger, task: u32| ledger.slots[task as usize] == NOWHERE || is_overloaded(ledger, task, shedder);
    let mut queue = BinaryHeap::new();
    for task in site.tasks() {
        if must_move(ledger, task) {
            queue.extend(offer(ledger, task, latest).map(|(loss, _)| Reverse((loss, 0, task))));
        }
    }
    let mut clock = 0u32;
    while let Some(Reverse((promised, age, task))) = queue.pop().filter(|_| !stop.is_due()) {
        let Some((loss, to)) = must_move(ledger, task).then(|| offer(ledger, task, latest)).flatten() else { continue };
        if loss > promised {
            queue.push(Reverse((loss, age, task)));
            continue;
        }
        if ledger.slots[task as usize] != NOWHERE {
            ledger.lift(task);
        }
        ledger.put(task, to);
        (latest, clock) = (to, clock + 1);
        let followers = site.graph.neighbours(task as usize).filter(|&(other, _)| must_move(ledger, other));
        for (other, _) in followers.k_largest_by(MOST_FOLLOWERS, |a, b| a.1.total_cmp(&b.1)) {
            queue.extend(offer(ledger, other, latest).map(|(loss, _)| Reverse((loss, clock, other))));
        }
    }
}

/// A number that sorts as the float that it was made from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Loss(i64);

impl Loss {
    fn of(loss: f64) -> Self {
        let size = loss.abs().to_bits() as i64;
        Self(if loss < 0.0 { -size } else { size })
    }
}
