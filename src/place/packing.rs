//! What tasks take and slots offer, as the recursion sees it.

use itertools::Itertools;

use super::Problem;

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
        let whole = loads.iter().all(|&load| load == load as i64 as f64);
        let mut room = vec![0.0; problem.machine.slot_count()];
        for &slot in &problem.usable {
            let most = problem.room(slot);
            if most >= lightest {
                room[slot as usize] = if whole && most < 1e15 { most as i64 as f64 } else { most };
            }
        }
        if heaviest == 0.0 {
            // Any slot could take them all, but a launcher could not.
            let each = loads.len().div_ceil(problem.usable.len()) as f64;
            problem.usable.iter().for_each(|&slot| room[slot as usize] = each);
            return Self { sizes: vec![1.0; loads.len()], room, resources: Vec::new() };
        }
        if !problem.limit.exclusive {
            return Self { sizes: loads.to_vec(), room, resources: Vec::new() };
        }
        // With a task to a slot, a load only rules out the slots that are too slow for it.
        let takes_some = |&&slot: &&u32| (lightest..heaviest).contains(&problem.room(slot));
        let classes = problem.usable.iter().filter(takes_some).map(|&slot| problem.room(slot));
        let classes = classes.dedup().sorted_by(f64::total_cmp).dedup().collect_vec();
        let mut seats = vec![0.0; room.len()];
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
