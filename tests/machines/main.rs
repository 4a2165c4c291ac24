//! The machine readers, and the commands that describe machines.

mod allocation;
mod commands;
mod costs;
mod file;
mod hostfiles;
mod hostlists;
mod hwloc;
mod mutations;
mod networks;
mod schema;
mod scotch;
mod slurm;
mod units;
mod weights;

use std::path::{Path, PathBuf};
use std::process::Command;

use rhomap::formats::Source;
use rhomap::formats::machine::{self, Loaded, ReadOptions};
use rhomap::{Machine, Result};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(repository("tests/machines/files").join(name)).unwrap()
}

/// Reads `text` as if it were the file `name` among the fixtures.
fn load_with(name: &str, text: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Loaded> {
    machine::parse(&Source::new(name, text), &repository("tests/machines/files"), options)
}

fn load(name: &str, text: &str) -> Loaded {
    load_with(name, text, &ReadOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn read(name: &str, text: &str) -> Machine {
    load(name, text).machine
}

#[track_caller]
fn assert_refused(name: &str, text: &str, complaint: &str) {
    let error = load_with(name, text, &ReadOptions::default()).err().unwrap_or_else(|| panic!("accepted: {text}"));
    assert!(error.to_string().contains(complaint), "{error:#} lacks {complaint:?}");
}

fn names(machine: &Machine) -> Vec<&str> {
    machine.hosts().iter().map(|host| host.name.as_str()).collect()
}

fn slot_counts(machine: &Machine) -> Vec<usize> {
    machine.hosts().iter().map(|host| host.shape.slots.len()).collect()
}

/// From the first slot of the first host to that of each other host.
fn host_distances(machine: &Machine) -> Vec<f64> {
    (1..machine.hosts().len()).map(|host| machine.distance(0, machine.slots_of(host).start)).collect()
}

fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The program, outside any job or launch, with only the programs in `bin` to run.
fn rhomap(bin: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rhomap"));
    command.env_clear().env("PATH", bin).current_dir(bin);
    command
}

/// A stand-in for another program.
fn stand_in(bin: &Path, name: &str, script: &str) {
    // Written by a child: a file that this process holds open while another test forks cannot be run.
    let write = r#"printf '#!/bin/sh\nPATH=/usr/bin:/bin\n%s\n' "$2" >"$1" && chmod +x "$1""#;
    stdout_of(Command::new("sh").args(["-c", write, "sh"]).arg(bin.join(name)).arg(script));
}
