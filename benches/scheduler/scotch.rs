//! Scotch's remapping, run as `scotch_gmap -ro`.

use std::process::Command;

use itertools::Itertools;
use rhomap::{Error, Machine, Result, TaskGraph};

pub struct Scotch {
    folder: tempfile::TempDir,
}

impl Scotch {
    /// Weights, loads and distances must be whole numbers. `old` is `None` where a task's slot has gone.
    pub fn new(graph: &TaskGraph, machine: &Machine, old: &[Option<u32>]) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(|error| Error::io("a temporary folder", error))?;
        let rows = (0..graph.task_count()).map(|task| {
            let edges = graph.neighbours(task).map(|(other, weight)| format!("{weight} {other}")).join(" ");
            format!("{} {} {edges}", graph.loads()[task], graph.row(task).0.len())
        });
        let source = format!("0\n{} {}\n0 011\n{}\n", graph.task_count(), 2 * graph.pair_count(), rows.format("\n"));
        let kept = old.iter().enumerate().filter_map(|(task, slot)| Some(format!("{task} {}", (*slot)?))).collect_vec();
        let old = format!("{}\n{}\n", kept.len(), kept.join("\n"));
        for (name, content) in [("tasks.grf", source), ("machine.tgt", target(machine)), ("old.map", old)] {
            std::fs::write(folder.path().join(name), content).map_err(|error| Error::io(name, error))?;
        }
        Ok(Self { folder })
    }

    /// Each task's new slot; `None` if Scotch fails.
    pub fn remap(&self, migration_ratio: f64, tolerance: f64) -> Result<Option<Vec<u32>>> {
        let mut command = Command::new("scotch_gmap");
        command.current_dir(self.folder.path()).env("SCOTCH_PTHREAD_NUMBER", "1");
        command.args([
            "tasks.grf",
            "machine.tgt",
            "-Cd",
            "-roold.map",
            &format!("-rr{migration_ratio}"),
            &format!("-b{tolerance}"),
        ]);
        let output = command.output().map_err(|error| Error::io("scotch_gmap", error))?;
        let text = String::from_utf8_lossy(&output.stdout);
        let rows = text.split_whitespace().skip(1).filter_map(|word| word.parse::<u32>().ok()).tuples::<(_, _)>();
        Ok(output.status.success().then(|| rows.sorted().map(|(_, slot)| slot).collect()))
    }
}

/// An explicit decomposition, which can hold an uneven tree and speeds.
fn target(machine: &Machine) -> String {
    let slots = (0..machine.slot_count() as u32).collect_vec();
    let mut domains = Vec::new();
    halve(machine, &slots, 1, &mut domains);
    let terminals = slots
        .iter()
        .map(|&slot| format!("{slot} {} {}", (20.0 * machine.slot(slot).speed).round(), domains[slot as usize]));
    let distances = slots[1..].iter().map(|&slot| (0..slot).map(|other| machine.distance(slot, other)).join(" "));
    format!(
        "deco 0\n{} {}\n{}\n",
        slots.len(),
        domains.iter().max().unwrap_or(&1),
        terminals.chain(distances).format("\n")
    )
}

/// Splits at the highest level, nearest to the middle, and numbers the domains as Scotch does.
fn halve(machine: &Machine, slots: &[u32], domain: u32, domains: &mut Vec<u32>) {
    let gap = |at: usize| (machine.distance(slots[at - 1], slots[at]).to_bits(), at.min(slots.len() - at));
    match (1..slots.len()).max_by_key(|&at| gap(at)) {
        None => domains.push(domain),
        Some(at) => {
            halve(machine, &slots[..at], 2 * domain, domains);
            halve(machine, &slots[at..], 2 * domain + 1, domains);
        }
    }
}
