//! Tasks that all need the same: the machine is divided into seats for them, and any task can take any seat.

use itertools::Itertools;

use super::Constrained;
use super::witness::Witness;
use crate::limits::{Demands, FAR_GPU, Fit, Ledger, LoadLimit, Need, STRADDLING, Site, shares};
use crate::{Options, Result};

/// Seats are taken in rounds that put up with ever more awkwardness.
const TOLERANCES: [u32; 4] = [0, FAR_GPU - 1, STRADDLING - 1, u32::MAX];

/// The first slots of the seats, ascending, and the balance limit on them; `None` with fewer seats than tasks.
pub(super) fn seats(site: &Site, options: &Options) -> Result<Option<(Vec<u32>, LoadLimit)>> {
    let (machine, loads) = (site.machine, site.graph.loads());
    let mut ledger = Ledger::new(site, f64::INFINITY, Fit::Loose);
    // By host: the most seats that straddle no NUMA nodes, and the most of any sort.
    let (mut snug, mut loose): (Vec<Vec<u32>>, Vec<Vec<u32>>) = (Vec::new(), Vec::new());
    let mut model: Option<usize> = None;
    for host in site.hosts().iter().map(|&host| host as usize) {
        let twin = model.replace(host).filter(|&model| site.are_twins(model, host));
        for (seats, tolerances) in [(&mut snug, &TOLERANCES[..3]), (&mut loose, &TOLERANCES[..])] {
            seats.push(match twin.zip(seats.last()) {
                Some((twin, theirs)) => theirs
                    .iter()
                    .map(|slot| slot - machine.slots_of(twin).start + machine.slots_of(host).start)
                    .collect(),
                None => most_seats(&mut ledger, host, tolerances),
            });
        }
    }
    let limit_on = |seats: &[u32]| LoadLimit::new(loads, machine, seats, options.imbalance);
    let all = loose.concat();
    if all.len() < loads.len() {
        return Ok(None);
    }
    let mut count: usize = snug.iter().map(Vec::len).sum();
    for (snug, loose) in snug.iter_mut().zip(loose) {
        if count < loads.len() && loose.len() > snug.len() {
            count += loose.len() - snug.len();
            *snug = loose;
        }
    }
    let (limit, fewer) = (limit_on(&all)?, snug.concat());
    let seats = if limit.breach(&limit.measure(loads, machine, &limit_on(&fewer)?.pack(loads, machine))).is_none() {
        fewer
    } else {
        all
    };
    if options.spread && loads.len() < seats.len() {
        let seats = shares(machine, &seats, loads.len());
        return Ok(Some((seats.clone(), limit_on(&seats)?)));
    }
    let limit = limit.on(machine, &seats);
    Ok(Some((seats, limit)))
}

/// Seats as if every task had the `typical` need, or those of the witness if that leaves too few.
pub(super) fn for_typical(constrained: &Constrained, typical: Need, witness: &Witness) -> (Vec<u32>, LoadLimit) {
    let Constrained { problem, site, .. } = constrained;
    let (graph, machine) = (site.graph, site.machine);
    if !site.exclusive {
        return (problem.usable.clone(), problem.limit.clone());
    }
    let hosts = site.reaches[typical.reach as usize].iter();
    let free = hosts.flat_map(|&host| site.slots_on(host as usize)).copied().sorted_unstable().collect_vec();
    let demands = Demands::alike(graph, machine, Need { reach: 0, ..typical });
    let alike = Site::new(graph, machine, demands.into(), &free, true);
    let seats = match seats(&alike, problem.options).ok().flatten() {
        Some((seats, limit)) if seats != problem.usable => return (seats, limit),
        // The job's own limit may be later, for the sake of tasks that are confined to slow hosts.
        Some((seats, _)) => seats,
        None => witness.slots.iter().copied().sorted_unstable().collect(),
    };
    let limit = problem.limit.clone().on(machine, &seats);
    (seats, limit)
}

/// Being choosy first can leave gaps, so the early rounds are left out where that gives more seats.
fn most_seats(ledger: &mut Ledger, host: usize, tolerances: &[u32]) -> Vec<u32> {
    let site = ledger.site;
    let attempts = (0..tolerances.len()).map(|first| {
        let mut seats = Vec::new();
        for (&tolerance, &slot) in tolerances[first..].iter().cartesian_product(site.slots_on(host)) {
            if ledger.fits(0, slot) && site.run(0, slot).is_some_and(|run| ledger.awkwardness(0, run) <= tolerance) {
                ledger.hold(0, slot, 1);
                seats.push(slot);
            }
        }
        seats.iter().for_each(|&slot| ledger.hold(0, slot, -1));
        seats
    });
    let mut seats = attempts.min_by_key(|seats| std::cmp::Reverse(seats.len())).unwrap_or_default();
    seats.sort_unstable();
    seats
}
