//! Where each task goes: one row for each socket, or for each core where cores are shared.

use itertools::Itertools;

use super::summary;
use crate::text::{amount, columns, counted, ranges};
use crate::{Job, Machine, Plan};

/// Past this, only the first and last rows are shown.
const MAX_ROWS: usize = 128;
const ROWS_AT_EACH_END: usize = 16;
const MAX_TASKS_IN_A_ROW: usize = 128;
const MAX_TASKS_ON_A_SHARED_CORE: usize = 12;

/// The placement and its [`summary`], for people. A long one is shortened, and says so.
pub fn table(job: &Job, machine: &Machine, plan: &Plan) -> String {
    let (graph, slots) = (&job.graph, &plan.placement.slots);
    let shared = plan.report.balance.most_tasks_on_a_slot > 1;
    let socket = |slot: u32| (machine.host_of(slot), machine.slot(slot).socket);
    let by_slot = (0..slots.len() as u32).sorted_by_key(|&task| slots[task as usize]).collect_vec();
    let same_row = |&a: &u32, &b: &u32| {
        let (a, b) = (slots[a as usize], slots[b as usize]);
        a == b || !shared && socket(a) == socket(b) && machine.slot(a).speed == machine.slot(b).speed
    };
    let groups = by_slot.chunk_by(same_row).collect_vec();
    let most_listed = if shared { MAX_TASKS_ON_A_SHARED_CORE } else { MAX_TASKS_IN_A_ROW };

    let row = |tasks: &&[u32]| {
        let first = slots[tasks[0] as usize];
        let taken = tasks.iter().flat_map(|&task| plan.placement.slots_of(task as usize));
        let listed = tasks.iter().copied().take(most_listed);
        let mut names = match graph.names() {
            Some(names) => listed.map(|task| &names[task as usize]).join(","),
            None => ranges(listed),
        };
        if tasks.len() > most_listed {
            names += &format!(" and {} more", amount((tasks.len() - most_listed) as f64));
        }
        [
            machine.hosts()[machine.host_of(first)].name.clone(),
            machine.slot(first).socket.to_string(),
            ranges(taken.map(|slot| machine.slot(slot).core).sorted().dedup()),
            amount(machine.slot(first).speed),
            amount(tasks.iter().map(|&task| graph.loads()[task as usize]).sum()),
            names,
        ]
    };

    let header = ["host", "socket", "cores", "speed", "load", if graph.names().is_some() { "tasks" } else { "ranks" }];
    let hidden = if groups.len() > MAX_ROWS { groups.len() - 2 * ROWS_AT_EACH_END } else { 0 };
    let (head, tail) = groups.split_at(if hidden > 0 { ROWS_AT_EACH_END } else { groups.len() });
    let gap = (hidden > 0).then(|| header.map(|_| "...".to_string()));
    let mut text = columns(header, head.iter().map(row).chain(gap).chain(tail[hidden..].iter().map(row)));
    if hidden > 0 {
        text += &format!("{} are left out; --format csv lists every task.\n", counted(hidden, "row"));
    } else if groups.iter().any(|tasks| tasks.len() > most_listed) {
        text += "--format csv lists every task.\n";
    }
    text + "\n" + &summary(job, machine, plan)
}
