//! The constraints as amounts that the recursion can balance.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::limits::{Site, Stock};
use crate::place::{Packing, Problem, Resource};

/// The most sets of hosts, and the most groups kept apart, that the recursion balances; repair sees to the rest.
const MOST_BALANCED: usize = 3;

/// What the recursion is to balance beside the loads.
pub(super) fn packing(problem: &Problem, site: &Site) -> Packing {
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
