//! The cost and the balance rule, written again in the plainest way.

use rhomap::{Machine, TaskGraph};

pub fn cost(graph: &TaskGraph, machine: &Machine, slots: &[u32]) -> f64 {
    graph.pairs().map(|(a, b, weight)| weight * machine.distance(slots[a as usize], slots[b as usize])).sum()
}

pub struct Rule<'a> {
    loads: &'a [f64],
    speeds: Vec<f64>,
    limit: f64,
}

impl<'a> Rule<'a> {
    pub fn new(graph: &'a TaskGraph, machine: &Machine, imbalance: f64) -> Self {
        let speeds: Vec<f64> = (0..machine.slot_count() as u32).map(|slot| machine.slot(slot).speed).collect();
        let (loads, fastest_first) = (descending(graph.loads()), descending(&speeds));
        let total: f64 = loads.iter().sum();
        let limit = if loads.len() <= speeds.len() {
            (1.0 + imbalance) * loads.iter().zip(&fastest_first).map(|(load, speed)| load / speed).fold(0.0, f64::max)
        } else {
            let whole = loads.iter().all(|load| load.fract() == 0.0);
            let even =
                if whole { greedy(&vec![1.0; total as usize], &speeds) } else { total / speeds.iter().sum::<f64>() };
            ((1.0 + imbalance) * even.max(loads[0] / fastest_first[0])).max(greedy(&loads, &fastest_first))
        };
        Self { loads: graph.loads(), speeds, limit }
    }

    /// `slots` may be those of the first tasks only.
    pub fn admits(&self, slots: &[u32]) -> bool {
        let mut held = vec![(0, 0.0); self.speeds.len()];
        for (&slot, load) in slots.iter().zip(self.loads) {
            held[slot as usize] = (held[slot as usize].0 + 1, held[slot as usize].1 + load);
        }
        let may_share = self.loads.len() > self.speeds.len();
        held.iter()
            .zip(&self.speeds)
            .all(|(&(tasks, load), speed)| (may_share || tasks <= 1) && load / speed <= self.limit * (1.0 + 1e-9))
    }
}

fn descending(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_by(|a, b| b.total_cmp(a));
    values
}

/// The finish if each load in turn goes where it finishes earliest.
fn greedy(loads: &[f64], speeds: &[f64]) -> f64 {
    let mut carried = vec![0.0; speeds.len()];
    for load in loads {
        let finish = |slot: &usize| (carried[*slot] + load) / speeds[*slot];
        let slot = (0..speeds.len()).min_by(|a, b| finish(a).total_cmp(&finish(b))).unwrap();
        carried[slot] += load;
    }
    carried.iter().zip(speeds).map(|(load, speed)| load / speed).fold(0.0, f64::max)
}

/// The lowest cost of any valid placement that starts with `slots`.
pub fn brute_force(graph: &TaskGraph, machine: &Machine, rule: &Rule, slots: &mut Vec<u32>) -> f64 {
    if !rule.admits(slots) {
        return f64::INFINITY;
    }
    if slots.len() == graph.task_count() {
        return cost(graph, machine, slots);
    }
    let with = |slot: u32| {
        slots.push(slot);
        let lowest = brute_force(graph, machine, rule, slots);
        slots.pop();
        lowest
    };
    (0..machine.slot_count() as u32).map(with).fold(f64::INFINITY, f64::min)
}
