//! Tasks with different needs: the solver's starts are repaired against the ledger, and annealed within it.

use std::cmp::Reverse;

use itertools::Itertools;
use tracing::info_span;

use super::witness::Witness;
use super::{Constrained, Keeper, Turn, align, fill, hardest_first};
use crate::limits::{Fit, NOWHERE, Site, Stock};
use crate::place::candidate::Candidate;
use crate::place::exhaustive::cheapest;
use crate::place::problem::LauncherOrder;
use crate::place::{self, Heat, Packing, Problem, Resource, block_order, cyclic_order, exchange, sketch};
use crate::{Preset, TaskGraph, parallel};

/// The most sets of hosts, and the most groups kept apart, that the recursion balances; repair sees to the rest.
const MOST_BALANCED: usize = 3;
/// Up to this many tasks, a bounded search of all placements follows.
const MOST_EXHAUSTED: usize = 16;

pub(super) fn solve(constrained: &Constrained, witness: &Witness) -> Vec<u32> {
    let (problem, site) = (constrained.with_launcher_orders(), &constrained.site);
    let glued = glued(site);
    let graph = glued.as_ref().unwrap_or(problem.graph);
    let relaxed = Problem::on(graph, problem.machine, problem.options, problem.usable.clone(), problem.limit.clone());
    let (packing, wishes) = (packing(&relaxed, site), wishes(site));
    let repaired = |hints: Vec<u32>| {
        let hints = wishes.as_ref().map(|wishes| align(problem, &hints, wishes)).unwrap_or(hints);
        constrained.complete(constrained.ledger(), &hints)
    };
    // Where the constraints hardly bind, the plan that ignores them is the best start.
    let (sketched, unconstrained) = parallel::join(
        || repaired(sketch(&relaxed, &packing)),
        || (site.demands.widest == 1 && !site.spread).then(|| repaired(place::solve(&relaxed))).flatten(),
    );
    let own = sketched.into_iter().chain(unconstrained).chain([witness.slots.clone()]);
    let starts = problem.valid_launcher_orders().chain(own.map(|slots| Candidate::new(problem, slots)));
    let starts = starts.sorted_by(|a, b| a.cost.total_cmp(&b.cost));

    let _phase = info_span!("exchange").entered();
    let (runs, passes, steps) = match problem.options.preset {
        Preset::Fast => (1, 10.0, 20_000),
        Preset::Default => (2, 150.0, 1_000_000),
        Preset::Strong => (4, 1000.0, 20_000_000),
    };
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

/// The traffic, with the tasks of each group that is kept together tied so tightly that coarsening contracts them.
fn glued(site: &Site) -> Option<TaskGraph> {
    let graph = site.graph;
    let groups = site.demands.bonds.all.iter().filter(|bond| bond.together);
    let traffic = |task: &u32| graph.degree(*task as usize);
    let typical = site.tasks().map(|task| traffic(&task)).sum::<f64>() / graph.task_count() as f64;
    let ties = groups.flat_map(|group| {
        let strength = group.tasks.iter().map(traffic).fold(typical, f64::max) * (group.tasks.len() as f64).sqrt();
        let strength = if strength > 0.0 { strength } else { 1.0 };
        group.tasks.iter().circular_tuple_windows().map(move |(&a, &b)| (a, b, strength))
    });
    let ties = Some(ties.collect_vec()).filter(|ties| !ties.is_empty())?;
    let glued = TaskGraph::from_pairs(graph.task_count(), graph.pairs().chain(ties.iter().copied())).ok()?;
    glued.with_loads(graph.loads().to_vec()).ok()
}

/// For each task that may use only some hosts, a slot on one of them; `None` if there is no such task.
fn wishes(site: &Site) -> Option<Vec<u32>> {
    let wish = |task: u32| match site.hosts_for(task) {
        hosts if hosts.len() == site.hosts().len() => NOWHERE,
        hosts => site.slots_on(hosts[0] as usize)[0],
    };
    Some(site.tasks().map(wish).collect_vec()).filter(|wishes| wishes.iter().any(|&wish| wish != NOWHERE))
}

/// What the recursion is to balance beside the loads.
fn packing(problem: &Problem, site: &Site) -> Packing {
    let (machine, mut packing) = (site.machine, Packing::of(problem));
    if site.exclusive {
        packing.sizes = site.tasks().map(|task| site.size(task)).collect();
        let needs = packing.resources.iter_mut().flat_map(|resource| resource.need.iter_mut().zip(&packing.sizes));
        needs.for_each(|(need, size)| *need *= size);
    }
    let balances = site.opening_balances(problem.limit.room(1.0));
    let by_slot = |supply: &dyn Fn(usize, u32) -> f64| {
        let mut supplies = vec![0.0; machine.slot_count()];
        site.line.iter().for_each(|&slot| supplies[slot as usize] = supply(machine.host_of(slot), slot));
        supplies
    };
    let widest_host = site.hosts().iter().map(|&host| site.slots_on(host as usize).len()).max().unwrap_or(1) as f64;
    for stock in Stock::ALL.into_iter().filter(|&stock| stock != Stock::Size || site.spread) {
        let need = site.tasks().map(|task| site.appetite(task)[stock as usize]).collect_vec();
        let (all, most) = (need.iter().sum::<f64>(), need.iter().copied().fold(0.0, f64::max));
        let held = |host: usize| balances[site.host_account(host, stock)];
        let enough = if site.exclusive { all.min(most * widest_host) } else { all };
        if site.hosts().iter().any(|&host| held(host as usize) < enough) {
            let supply = by_slot(&|host, _| held(host).min(enough) / site.slots_on(host).len() as f64);
            packing.resources.push(Resource { need, supply });
        }
    }
    let confined = site.tasks().filter(|&task| site.hosts_for(task).len() < site.hosts().len());
    let confined = confined.into_group_map_by(|&task| site.demands.need(task).reach).into_values();
    let only_for = |tasks: &[u32], need: &dyn Fn(u32) -> f64| {
        let mut needs = vec![0.0; site.graph.task_count()];
        tasks.iter().for_each(|&task| needs[task as usize] = need(task));
        needs
    };
    for tasks in confined.sorted_by_key(|tasks| (Reverse(tasks.len()), tasks[0])).take(MOST_BALANCED) {
        let supply =
            by_slot(&|host, slot| packing.room[slot as usize] * f64::from(site.demands.reaches_host(tasks[0], host)));
        packing.resources.push(Resource { need: only_for(&tasks, &|task| packing.sizes[task as usize]), supply });
    }
    let apart = site.demands.bonds.all.iter().filter(|bond| !bond.together);
    for bond in apart.sorted_by_key(|bond| Reverse(bond.tasks.len())).take(MOST_BALANCED) {
        let sizes = site.line.iter().counts_by(|&slot| site.domain(bond.scope, slot));
        let supply = by_slot(&|_, slot| 1.0 / sizes[&site.domain(bond.scope, slot)] as f64);
        packing.resources.push(Resource { need: only_for(&bond.tasks, &|_| 1.0), supply });
    }
    packing
}

/// Tasks that can trade places at no cost take them in the order of their ranks.
fn ascend(site: &Site, slots: &mut [u32]) {
    if !site.exclusive {
        return;
    }
    let likeness = |&task: &u32| {
        let (slot, load) = (slots[task as usize], site.graph.loads()[task as usize]);
        let leaf = site.machine.hierarchy().leaf_of_slot[slot as usize];
        (leaf, site.demands.need(task), load.to_bits(), site.demands.bonds.indices(task))
    };
    let tasks = site.tasks().sorted_by_key(likeness).collect_vec();
    let peers = tasks.chunk_by(|a, b| likeness(a) == likeness(b));
    let places = peers.flat_map(|peers| peers.iter().map(|&task| slots[task as usize]).sorted_unstable()).collect_vec();
    tasks.into_iter().zip(places).for_each(|(task, slot)| slots[task as usize] = slot);
}
