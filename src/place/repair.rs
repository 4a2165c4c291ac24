//! Makes a nearly valid placement keep the balance rule, moving few tasks and not far.

use std::collections::BinaryHeap;

use super::Problem;
use super::occupancy::Occupancy;
use super::relieve::relieve;

/// Slots that a displaced task could take, among which it picks the cheapest.
const CHOICES: usize = 12;

/// Tasks without a slot, by the bits of their loads, which sort as the loads do.
type Homeless = BinaryHeap<(u64, u32)>;

/// Tasks that do not fit look for a near slot, heaviest first, and may displace lighter ones. `None` if one finds none.
pub(super) fn repair(problem: &Problem, slots: Vec<u32>) -> Option<Vec<u32>> {
    let (mut occupancy, mut homeless) = (Occupancy::new(problem, slots), Homeless::new());
    if !problem.limit.exclusive {
        relieve(&mut occupancy);
    }
    problem.usable.iter().for_each(|&slot| shed(&mut occupancy, slot, &mut homeless));
    while let Some((_, task)) = homeless.pop() {
        let cheapest = |accepts: fn(&Occupancy, u32, f64) -> bool| {
            let near = occupancy.around(task).chain(problem.outwards_from(occupancy.slots[task as usize]));
            let choices = near.filter(|&slot| accepts(&occupancy, slot, occupancy.load(task))).take(CHOICES);
            choices.map(|slot| (cost_at(&occupancy, task, slot), slot)).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let (_, slot) = cheapest(has_room).or_else(|| cheapest(can_make_room))?;
        occupancy.sit(task, slot);
        shed(&mut occupancy, slot, &mut homeless);
    }
    Some(occupancy.slots)
}

/// The cost of a task's traffic if it alone were moved to `slot`.
fn cost_at(occupancy: &Occupancy, task: u32, slot: u32) -> f64 {
    let Problem { graph, machine, .. } = occupancy.problem;
    let neighbours = graph.neighbours(task as usize);
    neighbours.map(|(other, weight)| weight * machine.distance(slot, occupancy.slots[other as usize])).sum()
}

fn has_room(occupancy: &Occupancy, slot: u32, load: f64) -> bool {
    let is_taken = occupancy.problem.limit.exclusive && !occupancy.seated[slot as usize].is_empty();
    !is_taken && load <= occupancy.spare[slot as usize]
}

fn can_make_room(occupancy: &Occupancy, slot: u32, load: f64) -> bool {
    let loads = occupancy.seated[slot as usize].iter().map(|&task| occupancy.load(task));
    let staying = loads.filter(|&other| other >= load);
    let is_taken = occupancy.problem.limit.exclusive && staying.clone().next().is_some();
    !is_taken && staying.sum::<f64>() + load <= occupancy.problem.room(slot)
}

/// Keeps a slot's tasks, heaviest first, as far as they fit. Of equal ones, those that are cheap to move go.
fn shed(occupancy: &mut Occupancy, slot: u32, homeless: &mut Homeless) {
    let is_crowded = occupancy.problem.limit.exclusive && occupancy.seated[slot as usize].len() > 1;
    if !is_crowded && occupancy.spare[slot as usize] >= 0.0 {
        return;
    }
    let mut tasks = occupancy.clear(slot);
    tasks.sort_by(|&a, &b| occupancy.load(a).total_cmp(&occupancy.load(b)));
    for task in tasks.into_iter().rev() {
        let load = occupancy.load(task);
        if has_room(occupancy, slot, load) {
            occupancy.sit(task, slot);
        } else {
            homeless.push((load.abs().to_bits(), task));
        }
    }
}
