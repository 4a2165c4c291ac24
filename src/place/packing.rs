//! What tasks take and slots offer, as the recursion sees it.

use itertools::Itertools;

use super::Problem;
use crate::graph::are_whole;

/// The most speed classes that the recursion balances; repair sees to the rest.
const MAX_SPEED_CLASSES: usize = 4;

pub(crate) struct Packing {
    /// The room that each task takes.
    pub sizes: Vec<f64>,
    /// The room on each slot; 0 if it is not to be used.
    pub room: Vec<f64>,
    /// Further things to balance, softly.
    pub resources: Vec<Resource>,
}

pub(crate) struct Resource {
    /// By task.
    pub need: Vec<f64>,
    /// By slot.
    pub supply: Vec<f64>,
}

impl Packing {
    /// The balance rule alone.
    pub fn of(problem: &Problem) -> Self {
        let loads = problem.graph.loads();
        let (lightest, heaviest) =
            loads.iter().fold((f64::INFINITY, 0f64), |(low, high), &load| (low.min(load), high.max(load)));
        if !problem.limit.exclusive {
            // Room counts in whole tasks if they are alike, and else in whole units if the loads do.
            let unit = if lightest == heaviest { heaviest } else { 1.0 };
            let sizes = loads.iter().map(|load| if unit > 0.0 { load / unit } else { 1.0 }).collect_vec();
            let whole = are_whole(&sizes);
            let mut room = vec![0.0; problem.machine.slot_count()];
            for &slot in problem.usable.iter().filter(|&&slot| problem.room(slot) >= lightest) {
                // Any slot could take all tasks of no load, but a launcher could not.
                let most = if unit > 0.0 {
                    problem.room(slot) / unit
                } else {
                    loads.len().div_ceil(problem.usable.len()) as f64
                };
                room[slot as usize] = if whole { most.floor() } else { most };
            }
            return Self { sizes, room, resources: Vec::new() };
        }
        // With a task to a slot, a load only rules out the slots that are too slow for it.
        let takes_some = |&&slot: &&u32| (lightest..heaviest).contains(&problem.room(slot));
        let candidates = if lightest < heaviest { &problem.usable[..] } else { &[] };
        let classes = candidates.iter().filter(takes_some).map(|&slot| problem.room(slot));
        let classes = classes.dedup().sorted_by(f64::total_cmp).dedup().collect_vec();
        let mut seats = vec![0.0; problem.machine.slot_count()];
        problem.usable.iter().for_each(|&slot| seats[slot as usize] = f64::from(problem.room(slot) >= lightest));
        let resource = |&too_little: &f64| Resource {
            need: loads.iter().map(|&load| f64::from(load > too_little)).collect(),
            supply: (0..).zip(&seats).map(|(slot, seat)| seat * f64::from(problem.room(slot) > too_little)).collect(),
        };
        let resources =
            classes.iter().step_by(classes.len().div_ceil(MAX_SPEED_CLASSES).max(1)).map(resource).collect();
        Self { sizes: vec![1.0; loads.len()], room: seats, resources }
    }
}
