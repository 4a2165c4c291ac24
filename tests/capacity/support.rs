//! Jobs, machines and studies from text.

use std::path::Path;

use rhomap::formats::{self, Source};
use rhomap::objective::Prediction;
use rhomap::planning::study::Study;
use rhomap::{Job, Machine, Options};

pub fn machine(text: &str) -> Machine {
    formats::machine::parse(&Source::new("machine.toml", text), Path::new("."), &Default::default()).unwrap().machine
}

/// A `[[nodes]]` table of one-socket hosts whose NICs carry 1 GB/s.
pub fn nodes(hosts: &str, cores: u32, more: &str) -> String {
    format!("[[nodes]]\nhosts = '{hosts}'\nsockets = 1\ncores_per_socket = {cores}\nnic_bandwidth = '1 GB/s'\n{more}\n")
}

/// Two leaves of two hosts each.
pub fn two_leaves(cores: u32, uplink: &str) -> Machine {
    let leaves = nodes("a[1-2]", cores, "switch = 'top/left'") + &nodes("b[1-2]", cores, "switch = 'top/right'");
    machine(&format!("[network]\nbandwidth = '{uplink}'\n{leaves}"))
}

pub fn job(text: &str) -> Job {
    formats::tasks::parse(&Source::new("job.toml", text), &Default::default()).unwrap()
}

/// With the protocol under which times can be worked out by hand.
pub fn ideal_job(text: &str) -> Job {
    job(&format!("protocol = 'ideal'\n{text}"))
}

pub fn predict(job: &Job, machine: &Machine, slots: &[u32]) -> Prediction {
    rhomap::evaluate(job, machine, slots.to_vec().into(), &Options::default()).unwrap().report.time.unwrap()
}

pub fn study(text: &str) -> rhomap::Result<Study> {
    formats::study::parse(&Source::new("study.toml", text), Path::new("configs"))
}

pub fn command(arguments: &[&str]) -> assert_cmd::assert::Assert {
    assert_cmd::cargo::cargo_bin_cmd!("rhomap").args(arguments).assert()
}

pub fn output(arguments: &[&str]) -> String {
    String::from_utf8(command(arguments).success().get_output().stdout.clone()).unwrap()
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found} is not {expected}");
}
