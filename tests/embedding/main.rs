//! What a program that links the library can rely on.

mod quiet;
mod sharing;
mod stopping;

use std::path::Path;

use rhomap::formats::{Source, machine};
use rhomap::{Job, Machine, Options, TaskGraph};

/// Two leaf switches of four hosts, with eight cores each.
fn cluster() -> Machine {
    let leaf =
        |name| format!("[[nodes]]\nhosts = '{name}[1-4]'\nswitch = 'top/{name}'\nsockets = 2\ncores_per_socket = 4\n");
    let source = Source::new("cluster.toml", leaf("a") + &leaf("b"));
    machine::parse(&source, Path::new(""), &Default::default()).unwrap().machine
}

/// Traffic with no grid in it, so that the search has work to do.
fn job(tasks: u32) -> Job {
    let pairs = (0..tasks).flat_map(|a| [7, 31, 101].map(|step| (a, (a * step + 3) % tasks, f64::from(1 + a % 5))));
    TaskGraph::from_pairs(tasks as usize, pairs).unwrap().into()
}

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    options.preset = rhomap::Preset::Fast;
    change(&mut options);
    options
}
