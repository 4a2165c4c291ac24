//! The placements that a launcher makes by itself, which a plan has to beat.

use itertools::Itertools;

use super::Problem;
use crate::limits::by_host;

/// Tasks in their order fill the slots in theirs: one each, or by load in proportion to speed.
pub(crate) fn block_order(problem: &Problem) -> Vec<u32> {
    let (loads, usable) = (problem.graph.loads(), &problem.usable);
    if problem.limit.exclusive {
        return usable[..loads.len()].to_vec();
    }
    let speed = |index: usize| problem.machine.slot(usable[index]).speed;
    let finish = loads.iter().sum::<f64>() / (0..usable.len()).map(speed).sum::<f64>();
    let (mut index, mut slot_end, mut placed) = (0, speed(0) * finish, 0.0);
    let place = |load: &f64| {
        while placed + load / 2.0 > slot_end && index + 1 < usable.len() {
            index += 1;
            slot_end += speed(index) * finish;
        }
        placed += load;
        usable[index]
    };
    loads.iter().map(place).collect()
}

/// Tasks are dealt to the hosts in turn, each taking its host's next slot.
pub(crate) fn cyclic_order(problem: &Problem) -> Vec<u32> {
    let (machine, tasks) = (problem.machine, problem.graph.task_count());
    let mut hosts = by_host(machine, &problem.usable).take(tasks).map(|(_, slots)| slots).collect_vec();
    let mut dealt = Vec::new();
    while !hosts.is_empty() && dealt.len() < tasks {
        hosts.retain_mut(|free| {
            dealt.extend(free.split_off_first());
            !free.is_empty()
        });
    }
    dealt.into_iter().cycle().take(tasks).collect()
}
