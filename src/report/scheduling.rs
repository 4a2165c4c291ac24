//! What constraints leave to say, what a selection saves, and what a replan moves.

use itertools::Itertools;

use super::summary::INDENT;
use crate::limits::{gpus_of, is_near};
use crate::planning::{Alternative, Move, Replan, Selection};
use crate::text::{amount, columns, counted, labelled, percent};
use crate::{Job, Machine, Placement};

/// Past this, the table of moves is cut short.
const MAX_MOVES_LISTED: usize = 256;

/// Where a placement keeps the constraints, but not as well as one would wish.
pub(super) fn constraint_notes(job: &Job, machine: &Machine, placement: &Placement) -> impl Iterator<Item = String> {
    let host = |task: usize| &machine.hosts()[machine.host_of(placement.slots[task])];
    let needs_memory = job.constraints.iter().any(|constraint| constraint.memory.is_some_and(|bytes| bytes > 0));
    let hosts = (0..placement.slots.len()).filter(|_| needs_memory).map(host);
    let unchecked = hosts.filter(|host| host.shape.memory.is_none() && host.shape.numa_memory.is_empty());
    let unchecked = unchecked.map(|host| &host.name).dedup().unique().count();
    let nodes = |task: usize| placement.slots_of(task).map(|slot| machine.slot(slot).numa);
    let spanning = (0..placement.more_slots.len()).filter(|&task| !nodes(task).all_equal()).count();
    let far = placement.gpus.iter().enumerate().filter(|&(task, gpus)| {
        let mut own = gpus_of(host(task)).filter(|gpu| gpus.contains(&gpu.index));
        own.any(|gpu| !nodes(task).any(|numa| is_near(gpu, numa)))
    });
    let notes = [
        (unchecked, "memory is not checked on", "host", "whose memory the machine does not state"),
        (spanning, "the cores of", "task", "span NUMA nodes"),
        (far.count(), "no GPU on the same NUMA node is left for", "task", "with GPUs"),
    ];
    let notes = notes.into_iter().filter(|&(count, ..)| count > 0);
    notes.map(|(count, before, noun, after)| format!("{before} {} {after}", counted(count, noun)))
}

/// The chosen hosts, which `hostlist` names, against what schedulers would choose.
pub(super) fn selection_summary(selection: &Selection, hostlist: &str) -> String {
    let footprint = |hosts: &[String], switches: usize| {
        format!("{} on {switches} {}", counted(hosts.len(), "host"), if switches == 1 { "switch" } else { "switches" })
    };
    let against = |other: &Alternative| {
        let (cost, saving) = (amount(other.cost), percent(other.saving));
        format!("{cost} with {}: this selection saves {saving}", footprint(&other.hosts, other.switches))
    };
    labelled(
        INDENT,
        [
            ("selected", format!("{}: {hostlist}", footprint(&selection.hosts, selection.switches))),
            ("first-fit", against(&selection.first_fit)),
            ("best-fit", against(&selection.best_fit)),
        ],
    )
}

/// A row for each move, and a blank line; nothing if there is no move. A long table is shortened, and says so.
pub(super) fn moves(replan: &Replan) -> String {
    let row = |step: &Move| {
        let task = step.name.clone().unwrap_or_else(|| step.task.to_string());
        let [from, to] = [&step.from, &step.to].map(|spot| [spot.host.clone(), spot.core.to_string()]);
        [task].into_iter().chain(from).chain(to).chain([if step.forced { "forced" } else { "" }.into()])
    };
    let table =
        || columns(["move", "from", "core", "to", "core", ""], replan.moves.iter().take(MAX_MOVES_LISTED).map(row));
    match replan.moves.len() {
        0 => String::new(),
        1..=MAX_MOVES_LISTED => table() + "\n",
        all => {
            format!("{}{} are left out; --format json lists all.\n\n", table(), counted(all - MAX_MOVES_LISTED, "move"))
        }
    }
}

/// How many tasks move, and what the previous placement would cost.
pub(super) fn replan_summary(replan: &Replan) -> String {
    let moves = match replan.moves.len() {
        0 => "none".into(),
        all => format!(
            "{}, at least {} of them forced, at a migration cost of {} each",
            counted(all, "task"),
            amount(replan.forced_moves as f64),
            amount(replan.migration_cost)
        ),
    };
    let before = replan.previous_cost.map(|cost| ("previous", format!("{} if nothing moved", amount(cost))));
    labelled(INDENT, [("moves", moves)].into_iter().chain(before))
}
