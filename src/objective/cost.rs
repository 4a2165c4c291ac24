//! Traffic × distance, in total and by level, on the user's own numbers.

use std::collections::BTreeMap;
use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

use crate::machine::Level;
use crate::{Machine, TaskGraph, parallel};

/// Fixed, so that sums are taken in one order at any thread count.
const TASKS_PER_SUM: usize = 8192;

/// The traffic whose two ends share one level of the machine and nothing closer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LevelCost {
    /// The [`Level`].
    pub name: String,
    /// That traffic, in the graph's weights.
    pub cut: f64,
    /// That traffic × its distance.
    pub cost: f64,
    /// Its bytes, if the graph has both bytes and messages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<f64>,
    /// Its messages, if the graph has both bytes and messages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub messages: Option<f64>,
}

/// The sum over pairs of traffic × distance. `slots` holds a slot of `machine` for each task.
pub fn cost(graph: &TaskGraph, machine: &Machine, slots: &[u32]) -> f64 {
    tally(graph, machine, slots).iter().fold(0.0, |sum, (_, cost)| sum + cost)
}

/// The cut and cost at each level of the machine, closest first. The costs add up to [`cost`].
pub fn levels(graph: &TaskGraph, machine: &Machine, slots: &[u32]) -> Vec<LevelCost> {
    let sums = tally(graph, machine, slots);
    let flows = graph.flows().filter(|flows| flows.iter().any(|flow| flow.messages > 0.0));
    let mut recorded = vec![(0.0, 0.0); Level::COUNT];
    for flow in flows.unwrap_or_default() {
        if let Some((level, _)) = machine.separation(slots[flow.source as usize], slots[flow.target as usize]) {
            recorded[level.index()].0 += flow.bytes;
            recorded[level.index()].1 += flow.messages;
        }
    }
    let groups = machine.hierarchy().groups.iter().filter(|group| group.slots.len() != 1);
    let present: BTreeMap<usize, Level> = groups.map(|group| (group.level.index(), group.level)).collect();
    let row = |(index, level): (usize, Level)| {
        let ((cut, cost), (bytes, messages)) = (sums[index], recorded[index]);
        LevelCost { name: level.to_string(), cut, cost, bytes: flows.map(|_| bytes), messages: flows.map(|_| messages) }
    };
    present.into_iter().filter(|&(index, level)| level != Level::Nothing || sums[index].0 > 0.0).map(row).collect()
}

/// `(cut, cost)` by [`Level::index`].
fn tally(graph: &TaskGraph, machine: &Machine, slots: &[u32]) -> [(f64, f64); Level::COUNT] {
    let (hierarchy, routers) = (machine.hierarchy(), machine.router_distances());
    let seat = |&slot: &u32| {
        let leaf = hierarchy.leaf_of_slot[slot as usize];
        Seat { slot, position: hierarchy.meetings.position(leaf), router: hierarchy.groups[leaf as usize].attachment }
    };
    let seats = parallel::map_each(slots, seat);
    let routed = Level::Network.index();
    let partial_sums = parallel::map_ranges(graph.task_count(), TASKS_PER_SUM, |tasks| {
        // The last entry takes the traffic that stays on one slot.
        let (mut cuts, mut routed_cost) = ([0.0; Level::COUNT + 1], 0.0);
        for task in tasks {
            let own = seats[task];
            for (other, weight) in graph.neighbours(task) {
                if other as usize > task {
                    break;
                }
                let other = seats[other as usize];
                let level = hierarchy.meetings.level(own.position, other.position);
                cuts[select_unpredictable(own.slot == other.slot, Level::COUNT, level)] += weight;
                if level == routed && weight > 0.0 {
                    routed_cost += weight * routers.between(own.router, other.router);
                }
            }
        }
        (cuts, routed_cost)
    });
    std::array::from_fn(|level| {
        let cut = partial_sums.iter().fold(0.0, |sum, (cuts, _)| sum + cuts[level]);
        match hierarchy.levels[level] {
            _ if cut == 0.0 => (0.0, 0.0),
            (_, Some(distance)) => (cut, cut * distance),
            (_, None) => (cut, partial_sums.iter().map(|(_, cost)| cost).sum()),
        }
    })
}

/// What distances need to know of a task's slot.
#[derive(Clone, Copy)]
struct Seat {
    slot: u32,
    position: u32,
    router: u32,
}
