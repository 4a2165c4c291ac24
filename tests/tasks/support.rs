//! What the tests of this area share.

use std::path::PathBuf;
use std::process::Output;

use assert_cmd::Command;
use rhomap::formats::Source;
use rhomap::formats::tasks::{ReadOptions, parse};
use rhomap::{Result, TaskGraph};
use serde_json::Value;

pub const TWO_HOSTS: &str = "[[nodes]]\nhosts = 'n[1-2]'\nsockets = 1\ncores_per_socket = 2\n";

pub fn read(name: &str, content: impl Into<Vec<u8>>) -> Result<TaskGraph> {
    parse(&Source::new(name, content), &ReadOptions::default()).map(|job| job.graph)
}

#[track_caller]
pub fn pairs(name: &str, content: &str) -> Vec<(u32, u32, f64)> {
    read(name, content).unwrap_or_else(|error| panic!("{content:?}: {error}")).pairs().collect()
}

/// Asserts that reading fails with a message that has `expected` in it.
#[track_caller]
pub fn refused(name: &str, content: &str, expected: &str) {
    assert_has(&read(name, content).expect_err(content).to_string(), expected);
}

#[track_caller]
pub fn assert_has(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

/// A scratch folder in which commands run.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rhomap"));
        command.current_dir(self.0.path()).env_clear().args(arguments.split(' '));
        command
    }

    /// Standard output and standard error of a command that must end with `status`.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> (String, String) {
        let Output { status: found, stdout, stderr } = self.command(arguments).output().unwrap();
        let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
        assert_eq!(found.code(), Some(status), "{arguments}\n{stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --format json"), 0).0).unwrap()
    }
}
