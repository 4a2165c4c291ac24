//! The balance rule: no slot finishes later than (1 + imbalance) × the earliest finish that is possible.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::graph::are_whole;
use crate::{Error, Machine, Result};

/// Forgives the rounding in a sum of loads.
const ROUNDING: f64 = 1.0 + 1e-11;

/// How evenly a placement loads the machine. Times are load ÷ speed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Balance {
    /// When the last slot finishes.
    pub finish: f64,
    /// The earliest finish that is possible when traffic is ignored.
    pub earliest_finish: f64,
    /// The latest finish that is allowed.
    pub limit: f64,
    /// Whether loads are so lumpy that the limit is the finish of heaviest-first packing.
    pub limit_raised: bool,
    /// The number of slots that are too slow for any task under the limit.
    pub slots_too_slow: usize,
    /// The most tasks on one slot.
    pub most_tasks_on_a_slot: usize,
}

/// The balance rule for one job on its usable slots.
#[derive(Debug, Clone)]
pub(crate) struct LoadLimit {
    /// Whether a slot holds at most one task.
    pub exclusive: bool,
    earliest_finish: f64,
    finish: f64,
    raised: bool,
    /// The usable slots, fastest first and then ascending.
    by_speed: Vec<u32>,
}

impl LoadLimit {
    pub fn new(loads: &[f64], machine: &Machine, usable: &[u32], imbalance: f64) -> Result<Self> {
        if !(0.0..=1e6).contains(&imbalance) {
            return Err(Error::invalid(format!("the imbalance is {imbalance:?}, but must be from 0 to 1e6")));
        }
        let by_speed = fastest_first(machine, usable);
        let speeds = by_speed.iter().map(|&slot| machine.slot(slot).speed);
        let exclusive = loads.len() <= usable.len();
        let heaviest = loads.iter().copied().fold(0.0, f64::max);
        let earliest_finish = earliest_finish(loads, speeds.clone(), exclusive);
        // Greedy packing can only miss the limit if the slots' spare room is less than a heaviest task each.
        let finish = (1.0 + imbalance) * earliest_finish;
        let surely_packed =
            exclusive || speeds.map(|speed| (finish * speed - heaviest).max(0.0)).sum::<f64>() >= loads.iter().sum();
        let mut limit = Self { exclusive, earliest_finish, finish, raised: false, by_speed };
        if !surely_packed {
            let packed = latest_finish(loads, machine, &limit.pack(loads, machine));
            if packed > finish * ROUNDING {
                (limit.finish, limit.raised) = (packed, true);
            }
        }
        Ok(limit)
    }

    /// The same limit on fewer slots, which must be able to keep it.
    pub fn on(self, machine: &Machine, usable: &[u32]) -> Self {
        Self { by_speed: fastest_first(machine, usable), ..self }
    }

    /// Allows for `loads` that constraints confine to `slots`.
    pub fn confine(&mut self, loads: &[f64], machine: &Machine, slots: &[u32], imbalance: f64) {
        let speeds = fastest_first(machine, slots).into_iter().map(|slot| machine.slot(slot).speed);
        self.delay(earliest_finish(loads, speeds, self.exclusive), imbalance);
    }

    /// Allows for constraints under which nothing finishes before `earliest_finish`.
    pub fn delay(&mut self, earliest_finish: f64, imbalance: f64) {
        self.earliest_finish = self.earliest_finish.max(earliest_finish);
        if (1.0 + imbalance) * earliest_finish > self.finish {
            (self.finish, self.raised) = ((1.0 + imbalance) * earliest_finish, false);
        }
    }

    /// The most load on a slot of this speed.
    #[inline]
    pub fn room(&self, speed: f64) -> f64 {
        self.finish * speed * ROUNDING
    }

    /// A placement that keeps the limit and ignores traffic: heaviest first, each where it finishes earliest.
    pub fn pack(&self, loads: &[f64], machine: &Machine) -> Vec<u32> {
        let mut slots = vec![0; loads.len()];
        let tasks = heaviest_first(loads).into_iter().map(|task| task as usize);
        if self.exclusive {
            tasks.zip(&self.by_speed).for_each(|(task, &slot)| slots[task] = slot);
            return slots;
        }
        let kinds = self.by_speed.chunk_by(|&a, &b| machine.slot(a).speed == machine.slot(b).speed);
        let mut kinds: Vec<(f64, BinaryHeap<_>)> = kinds
            .map(|kind| (machine.slot(kind[0]).speed, kind.iter().map(|&slot| Reverse((0u64, slot))).collect()))
            .collect();
        for task in tasks {
            let finish = |(speed, emptiest): &(f64, BinaryHeap<Reverse<(u64, u32)>>)| {
                emptiest
                    .peek()
                    .map_or(f64::INFINITY, |Reverse((load, _))| (f64::from_bits(*load) + loads[task]) / speed)
            };
            let soonest = kinds.iter_mut().min_by(|a, b| finish(a).total_cmp(&finish(b)));
            if let Some(mut emptiest) = soonest.and_then(|(_, slots)| slots.peek_mut()) {
                let Reverse((load, slot)) = &mut *emptiest;
                (*load, slots[task]) = ((f64::from_bits(*load) + loads[task]).to_bits(), *slot);
            }
        }
        slots
    }

    /// Measures a placement against the rule.
    pub fn measure(&self, loads: &[f64], machine: &Machine, slots: &[u32]) -> Balance {
        let mut counts = vec![0u32; machine.slot_count()];
        let count = |&slot: &u32| {
            counts[slot as usize] += 1;
            counts[slot as usize] as usize
        };
        let lightest = loads.iter().copied().fold(f64::INFINITY, f64::min);
        let fast_enough = self.by_speed.partition_point(|&slot| self.room(machine.slot(slot).speed) >= lightest);
        Balance {
            finish: latest_finish(loads, machine, slots),
            earliest_finish: self.earliest_finish,
            limit: self.finish,
            limit_raised: self.raised,
            slots_too_slow: self.by_speed.len() - fast_enough,
            most_tasks_on_a_slot: slots.iter().map(count).max().unwrap_or(0),
        }
    }

    /// How a measured placement breaks the rule, if it does.
    pub fn breach(&self, balance: &Balance) -> Option<String> {
        if self.exclusive && balance.most_tasks_on_a_slot > 1 {
            return Some(format!("{} tasks share a core, though there is one for each", balance.most_tasks_on_a_slot));
        }
        (balance.finish > self.finish * ROUNDING * ROUNDING).then(|| {
            format!("a slot is loaded {:.1}% past the balance limit", 100.0 * (balance.finish / self.finish - 1.0))
        })
    }
}

fn fastest_first(machine: &Machine, slots: &[u32]) -> Vec<u32> {
    let mut by_speed = slots.to_vec();
    let shapes = machine.hosts().iter().map(|host| &host.shape).dedup_by(|a, b| Arc::ptr_eq(a, b));
    if !shapes.flat_map(|shape| &shape.slots).map(|slot| slot.speed).all_equal() {
        by_speed.sort_by_key(|&slot| Reverse(machine.slot(slot).speed.to_bits()));
    }
    by_speed
}

/// When the last of some slots must finish at the earliest, given their `speeds`, fastest first.
fn earliest_finish(loads: &[f64], speeds: impl Iterator<Item = f64>, exclusive: bool) -> f64 {
    if exclusive {
        let paired = heaviest_first(loads).into_iter().zip(speeds);
        return paired.map(|(task, speed)| loads[task as usize] / speed).fold(0.0, f64::max);
    }
    let speeds = speeds.collect_vec();
    shared_finish(loads, &speeds).max(loads.iter().copied().fold(0.0, f64::max) / speeds[0])
}

fn heaviest_first(loads: &[f64]) -> Vec<u32> {
    (0..loads.len() as u32).sorted_by(|&a, &b| loads[b as usize].total_cmp(&loads[a as usize])).collect()
}

pub(crate) fn latest_finish(loads: &[f64], machine: &Machine, slots: &[u32]) -> f64 {
    let mut carried = vec![0.0; machine.slot_count()];
    slots.iter().zip(loads).for_each(|(&slot, load)| carried[slot as usize] += load);
    // Going by the tasks spares a small job the idle slots of a large machine.
    let taken = slots.iter().map(|&slot| (slot, std::mem::take(&mut carried[slot as usize])));
    taken.filter(|&(_, load)| load > 0.0).map(|(slot, load)| load / machine.slot(slot).speed).fold(0.0, f64::max)
}

/// Total load over total speed, raised for whole units where the loads are whole numbers.
fn shared_finish(loads: &[f64], speeds: &[f64]) -> f64 {
    let (total, total_speed) = (loads.iter().sum::<f64>(), speeds.iter().sum::<f64>());
    if total > 2f64.powi(50) || !are_whole(loads) {
        return total / total_speed;
    }
    let mut units = speeds.iter().map(|speed| (total * speed / total_speed).floor()).collect_vec();
    let next_finish = |units: f64, slot: usize| Reverse((((units + 1.0) / speeds[slot]).to_bits(), slot));
    let mut soonest: BinaryHeap<_> = units.iter().enumerate().map(|(slot, &units)| next_finish(units, slot)).collect();
    for _ in 0..(total - units.iter().sum::<f64>()) as usize {
        if let Some(mut top) = soonest.peek_mut() {
            let Reverse((_, slot)) = *top;
            units[slot] += 1.0;
            *top = next_finish(units[slot], slot);
        }
    }
    units.iter().zip(speeds).map(|(units, speed)| units / speed).fold(0.0, f64::max)
}
