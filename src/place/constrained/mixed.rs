//! Tasks with different needs: the cheapest starts are annealed within the ledger.

use itertools::Itertools;
use tracing::info_span;

use super::starts::Starts;
use super::witness::Witness;
use super::{Constrained, Keeper, Turn, fill, hardest_first};
use crate::limits::{Fit, Site};
use crate::place::candidate::Candidate;
use crate::place::exhaustive::cheapest;
use crate::place::problem::LauncherOrder;
use crate::place::{Heat, block_order, cyclic_order, exchange};
use crate::{Preset, parallel};

/// The share of the annealing that a start gets which repair has hardly changed.
const AFTER_LITTLE_REPAIR: f64 = 0.1;
/// Up to this many tasks, a bounded search of all placements follows.
const MOST_EXHAUSTED: usize = 16;

pub(super) fn solve(constrained: &Constrained, witness: &Witness) -> Vec<u32> {
    let (problem, site) = (constrained.with_launcher_orders(), &constrained.site);
    let Starts { candidates, is_settled } = Starts::new(constrained, witness);
    let starts =
        problem.valid_launcher_orders().chain(candidates).chain([Candidate::new(problem, witness.slots.clone())]);
    let starts = starts.sorted_by(|a, b| a.cost.total_cmp(&b.cost));

    let _phase = info_span!("exchange").entered();
    let (runs, passes, steps) = match problem.options.preset {
        Preset::Fast => (1, 10.0, 20_000),
        Preset::Default => (2, 150.0, 1_000_000),
        Preset::Strong => (4, 1000.0, 20_000_000),
    };
    let (runs, passes) = if is_settled { (1, AFTER_LITTLE_REPAIR * passes) } else { (runs, passes) };
    let starts = starts.take(2).collect_vec();
    let annealed = parallel::map(0..runs, |run| {
        let (mut slots, temperature) = (starts[run / 2 % starts.len()].slots.clone(), [0.03, 0.2][run % 2]);
        let passes = constrained.passes(passes);
        let mut keeper = Keeper::new(constrained, &slots);
        // On idle hosts, tasks would only drift.
        exchange(&problem.on_hosts_of(&slots), &mut slots, &mut keeper, Heat { temperature, passes, run });
        Candidate::new(problem, slots)
    });
    let best = starts.into_iter().chain(annealed).reduce(Candidate::cheaper).expect("the witness is a start");
    let mut slots = if best.slots.len() <= MOST_EXHAUSTED && !problem.options.stop.is_due() {
        let awkwardness = Keeper::new(constrained, &best.slots).most_awkwardness;
        cheapest(constrained.ledger_as(Fit::Loose), &hardest_first(site), steps, best, awkwardness)
    } else {
        best.slots
    };
    ascend(site, &mut slots);
    slots
}

/// Ranks take the hosts in order or in turn, passing over the places where they do not fit.
pub(super) fn launcher_orders(constrained: &Constrained) -> [LauncherOrder; 2] {
    let (problem, ranks) = (&constrained.problem, constrained.site.tasks().collect_vec());
    [(Turn::First, block_order(problem)), (Turn::Next, cyclic_order(problem))].map(|(turn, blind)| {
        let mut ledger = constrained.ledger();
        let (valid, slots) = if !constrained.site.exclusive {
            (ledger.try_put_all(&blind), blind)
        } else if fill(&mut ledger, &ranks, |host| host, turn).is_empty() {
            (true, ledger.slots)
        } else {
            (false, blind)
        };
        LauncherOrder { cost: problem.cost(&slots), valid, slots }
    })
}

/// Tasks that can trade places at no cost take them in the order of their ranks.
fn ascend(site: &Site, slots: &mut [u32]) {
    if !site.exclusive {
        return;
    }
    let leaves = &site.machine.hierarchy().leaf_of_slot;
    let likeness = |&task: &u32| (leaves[slots[task as usize] as usize], site.likeness(task));
    let tasks = site.tasks().sorted_by_cached_key(likeness).collect_vec();
    let peers = tasks.chunk_by(|a, b| likeness(a) == likeness(b));
    let places = peers.flat_map(|peers| peers.iter().map(|&task| slots[task as usize]).sorted_unstable()).collect_vec();
    tasks.into_iter().zip(places).for_each(|(task, slot)| slots[task as usize] = slot);
}
