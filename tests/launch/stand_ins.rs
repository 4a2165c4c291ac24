//! A folder in which the program finds shell scripts in place of launchers.

use std::os::unix::fs::PermissionsExt;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Starts one rank, as `srun` does.
const SRUN: &str = "while [ \"${1#--}\" != \"$1\" ]; do shift; done; SLURM_PROCID=0 exec \"$@\"";
/// Starts one rank, and ignores the rankfile.
const CARELESS_MPIRUN: &str =
    "[ \"$1\" = --version ] && echo '(Open MPI) 4.1.4' && exit; shift 4; OMPI_COMM_WORLD_RANK=0 exec \"$@\"";

pub struct Folder(pub TempDir);

impl Folder {
    /// With `plan.json` for one rank on this host, whose entry has these further fields.
    pub fn new(fields: Value) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let mut task = json!({"task": 0, "slot": 0, "host": "localhost", "core": 0, "cpus": [last_cpu()]});
        task.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        folder.write("plan.json", &json!({"version": 1, "placement": [task]}).to_string());
        folder.install("srun", SRUN);
        folder.install("mpirun", CARELESS_MPIRUN);
        folder
    }

    /// Puts a script on the `PATH`.
    pub fn install(&self, name: &str, body: &str) {
        // A copy by another process, since a file that a sibling thread's child holds open cannot be run.
        self.write("script", &format!("#!/bin/sh\n{body}\n"));
        Command::new("cp").args(["script", name]).current_dir(&self.0).assert().success();
        std::fs::set_permissions(self.0.path().join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    pub fn process(&self, words: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rhomap"));
        command.env_clear().env("PATH", format!("{}:/usr/bin:/bin", self.0.path().display()));
        command.env("SLURM_JOB_NODELIST", "localhost").current_dir(&self.0).args(words.split(' '));
        command
    }

    pub fn rhomap(&self, words: &str) -> Command {
        self.process(words).into()
    }

    pub fn run_script(&self, script: &str) -> Command {
        let mut command = self.rhomap("run plan.json --launcher slurm -- sh -c");
        command.arg(script);
        command
    }

    pub fn leftovers(&self) -> usize {
        let names = self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        names.filter(|name| name.as_encoded_bytes().starts_with(b".")).count()
    }
}

pub fn last_cpu() -> u32 {
    let status = std::fs::read_to_string("/proc/thread-self/status").unwrap();
    let list = status.lines().find(|line| line.starts_with("Cpus_allowed_list")).unwrap();
    list.rsplit(['\t', ',', '-']).next().unwrap().parse().unwrap()
}

#[track_caller]
pub fn says(outcome: Assert, text: &str) {
    let said = String::from_utf8_lossy(&outcome.get_output().stderr);
    assert!(said.contains(text), "{said:?} lacks {text:?}");
}
