//! Groups of tasks that are kept together or apart.

use itertools::Itertools;

use super::Scope;
use super::demands::subjects;
use crate::Job;

#[derive(Debug)]
pub(crate) struct Bond {
    pub together: bool,
    pub scope: Scope,
    /// At least two, ascending.
    pub tasks: Vec<u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Bonds {
    /// Those that keep together come first, the widest scope first. Within one scope they have no task in common.
    pub all: Vec<Bond>,
    /// The distinct sets of bonds that tasks have, ascending.
    sets: Vec<Vec<u32>>,
    /// By task, an index into `sets`. Empty if there are no bonds.
    set_of: Vec<u32>,
}

impl Bonds {
    pub(super) fn new(job: &Job) -> Self {
        let scopes = job.constraints.iter().filter_map(|constraint| constraint.together).sorted().dedup().collect_vec();
        let mut all = scopes.into_iter().rev().flat_map(|scope| merged(job, scope)).collect_vec();
        all.extend(job.constraints.iter().filter_map(|constraint| {
            let scope = constraint.apart?;
            Some(Bond { together: false, scope, tasks: subjects(constraint, &job.graph).sorted().dedup().collect() })
        }));
        all.retain(|bond| bond.tasks.len() > 1);
        let mut by_task = vec![Vec::new(); if all.is_empty() { 0 } else { job.graph.task_count() }];
        for (index, bond) in (0..).zip(&all) {
            bond.tasks.iter().for_each(|&task| by_task[task as usize].push(index));
        }
        let sets = by_task.iter().sorted_unstable().dedup().cloned().collect_vec();
        let set_of = by_task.iter().map(|own| sets.partition_point(|set| set < own) as u32).collect();
        Self { all, sets, set_of }
    }

    /// Equal for tasks with the same bonds, and quicker to compare than those.
    #[inline]
    pub fn set_of(&self, task: u32) -> u32 {
        self.set_of.get(task as usize).copied().unwrap_or(0)
    }

    /// The indices of a task's bonds, ascending.
    #[inline]
    pub fn indices(&self, task: u32) -> &[u32] {
        self.sets.get(self.set_of(task) as usize).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn of(&self, task: u32) -> impl Iterator<Item = (u32, &Bond)> {
        self.indices(task).iter().map(|&index| (index, &self.all[index as usize]))
    }
}

/// The sets that end up sharing one `scope`, since groups with a task in common share it too.
fn merged(job: &Job, scope: Scope) -> Vec<Bond> {
    let mut leaders = (0..job.graph.task_count() as u32).collect_vec();
    // A NUMA node may be wider than a socket, so neither implies the other.
    let implies = |other: Scope| other == scope || (other < scope && scope >= Scope::Host);
    for constraint in job.constraints.iter().filter(|constraint| constraint.together.is_some_and(implies)) {
        for (a, b) in subjects(constraint, &job.graph).tuple_windows() {
            let (a, b) = (leader(&mut leaders, a), leader(&mut leaders, b));
            leaders[a.max(b) as usize] = a.min(b);
        }
    }
    let led = (0..leaders.len() as u32).map(|task| (leader(&mut leaders, task), task)).sorted_unstable().collect_vec();
    let sets = led.chunk_by(|a, b| a.0 == b.0).filter(|set| set.len() > 1);
    sets.map(|set| Bond { together: true, scope, tasks: set.iter().map(|&(_, task)| task).collect() }).collect()
}

fn leader(leaders: &mut [u32], mut task: u32) -> u32 {
    while leaders[task as usize] != task {
        leaders[task as usize] = leaders[leaders[task as usize] as usize];
        task = leaders[task as usize];
    }
    task
}
