//! Scotch's remapping, run as `scotch_gmap -ro`.

use std::process::Command;

use itertools::Itertools;
use rhomap::{Error, Machine, Result, TaskGraph};

/// Hosts on a leaf switch, sockets in a host, and cores in a socket, of the machines that it is given.
pub const FAN_OUTS: [u32; 3] = [4, 2, 8];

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

/// The machine's part of the smallest even tree that holds it. Scotch keeps an old mapping better on a `tleaf` than on
/// an explicit decomposition, where it renumbers the cores of every host.
fn target(machine: &Machine) -> String {
    let ([hosts, sockets, cores], costs) = (FAN_OUTS, machine.costs());
    let leaves = machine.network().attachment_count() as u32 - 1;
    let links =
        [costs.switch[1] - costs.switch[0], costs.switch[0] - costs.node, costs.node - costs.socket, costs.socket];
    let levels = [leaves, hosts, sockets, cores].into_iter().zip(links).map(|(count, link)| format!("{count} {link}"));
    let tree = format!("tleaf 4 {}\n", levels.format(" "));
    if machine.hosts().len() as u32 == leaves * hosts {
        return tree;
    }
    let numbers = machine.hosts().iter().filter_map(|host| host.name[1..].parse::<u32>().ok());
    let terminals = numbers.flat_map(|host| host * sockets * cores..(host + 1) * sockets * cores);
    format!("sub {} {}\n{tree}", machine.slot_count(), terminals.format(" "))
}
