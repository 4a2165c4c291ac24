//! Machines and plans that the tests share.

use rhomap::formats::launcher::{Launcher, Ranks, Setup};
use rhomap::formats::plan::StoredPlan;
use rhomap::machine::{Host, HostShape};
use rhomap::{Machine, Placement, Result, TaskGraph};

/// One socket of cores with these OS CPUs.
pub fn shape(cores: &[&[u32]]) -> HostShape {
    let mut shape = HostShape::uniform(1, cores.len() as u32, 1.0);
    shape.slots.iter_mut().zip(cores).for_each(|(slot, cpus)| slot.cpus = cpus.to_vec());
    shape.assumed_cpus = false;
    shape
}

/// Two packages of four cores of two threads, whose OS numbers alternate between the packages.
pub fn node_x() -> HostShape {
    let mut shape = HostShape::uniform(2, 4, 1.0);
    shape.slots.iter_mut().zip([0, 2, 4, 6, 1, 3, 5, 7]).for_each(|(slot, cpu)| slot.cpus = vec![cpu, cpu + 8]);
    shape.assumed_cpus = false;
    shape
}

pub fn alike(names: &[&str], shape: &HostShape) -> Machine {
    Machine::flat(names.iter().map(|&name| Host::new(name, shape.clone())).collect()).unwrap()
}

pub fn ring(tasks: usize) -> TaskGraph {
    TaskGraph::from_pairs(tasks, (0..tasks as u32).map(|task| (task, (task + 1) % tasks as u32, 1.0))).unwrap()
}

/// Each task on the first slot of its list, with the rest as further slots.
pub fn wide(lists: &[&[u32]]) -> Placement {
    let mut placement = Placement::from(lists.iter().map(|list| list[0]).collect::<Vec<_>>());
    placement.more_slots = lists.iter().map(|list| list[1..].to_vec()).collect();
    placement
}

pub fn stored(machine: &Machine, placement: impl Into<Placement>) -> StoredPlan {
    let placement = placement.into();
    StoredPlan::new(&ring(placement.slots.len()), machine, &placement)
}

/// A launcher's file and command, with the file called `f`.
pub fn written(launcher: Launcher, plan: &StoredPlan) -> Result<(String, String)> {
    written_with(launcher, plan, &Setup::new("f"))
}

pub fn written_with(launcher: Launcher, plan: &StoredPlan, setup: &Setup) -> Result<(String, String)> {
    let ranks = Ranks::new(plan, setup)?;
    Ok((launcher.file(&ranks)?, launcher.command(&ranks)?.shell_line(&["app"])))
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T>, reason: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(reason), "{message:?} lacks {reason:?}");
}
