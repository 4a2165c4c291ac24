//! Where the tasks ran before, in the terms of the machine as it is now.

use std::collections::HashMap;

use itertools::Itertools;

use crate::{Machine, Placement, Plan, Report, TaskGraph};

/// The plan that is running. [`read_previous`](crate::formats::plan::read_previous) gets it from a file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Previous {
    /// By task of the job as it is now; `None` for a new task.
    pub tasks: Vec<Option<Former>>,
    /// The plan's figures, by which it can be told that nothing has changed.
    pub report: Option<Report>,
}

/// Where a task used to run.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Former {
    /// Its host.
    pub host: String,
    /// Its first logical core.
    pub core: u32,
    /// Its slots on the present machine; empty if its host or one of its cores has gone.
    pub slots: Vec<u32>,
    /// Its GPUs.
    pub gpus: Vec<u32>,
}

impl Previous {
    /// From a plan for the machine `then`. Hosts are found on the machine `now` by name, and slots by their CPUs.
    ///
    /// # Panics
    /// If the plan has slots that `then` has not.
    pub fn new(plan: &Plan, then: &Machine, now: &Machine) -> Self {
        Self { report: Some(plan.report.clone()), ..Self::of_placement(&plan.placement, then, now) }
    }

    /// As [`Self::new`], for a placement without figures.
    pub fn of_placement(placement: &Placement, then: &Machine, now: &Machine) -> Self {
        let hosts: HashMap<&str, usize> = now.hosts().iter().map(|host| host.name.as_str()).zip(0..).collect();
        let name = |slot: u32| &then.hosts()[then.host_of(slot)].name;
        let find = |slot: u32| {
            let (old, slots) = (then.slot(slot), now.slots_of(*hosts.get(name(slot).as_str())?));
            let same_index = slots.start + (slot - then.slots_of(then.host_of(slot)).start);
            let candidates = slots.contains(&same_index).then_some(same_index).into_iter().chain(slots);
            candidates.into_iter().find(|&new| (now.slot(new).core, &now.slot(new).cpus) == (old.core, &old.cpus))
        };
        let former = |(task, &first): (usize, &u32)| Former {
            host: name(first).clone(),
            core: then.slot(first).core,
            slots: placement.slots_of(task).map(find).collect::<Option<_>>().unwrap_or_default(),
            gpus: placement.gpus.get(task).cloned().unwrap_or_default(),
        };
        Self { tasks: placement.slots.iter().enumerate().map(former).map(Some).collect_vec(), report: None }
    }

    /// If the tasks had names, in the graph `then`, gives each task of `now` the place of its namesake.
    pub fn with_tasks_matched(self, then: &TaskGraph, now: &TaskGraph) -> Self {
        let Some(names) = then.names().filter(|&names| Some(names) != now.names()) else { return self };
        let mut formers: HashMap<_, _> = names.iter().map(String::as_str).zip(self.tasks).collect();
        Self { tasks: (0..now.task_count()).map(|task| formers.remove(&*now.name(task))?).collect(), ..self }
    }
}
