//! The library starts no thread unasked, leaves none behind, and prints nothing.

use std::process::Command;

use rhomap::formats::{Source, tasks};
use rhomap::planning::{Migration, Previous};
use rhomap::{analysis, planning};

use crate::{cluster, job, options};

/// Threads belong to the whole process, so this runs again as a process of its own.
#[test]
fn nothing_is_printed_and_no_thread_is_started_unasked() {
    const IS_CHILD: &str = "RHOMAP_TEST_CHILD";
    if std::env::var_os(IS_CHILD).is_some() {
        println!("<<");
        count_threads_around_every_call();
        println!(">>");
        return;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output =
        child.args(["nothing_is_printed", "--nocapture", "--test-threads=1"]).env(IS_CHILD, "").output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("<<\n>>"), "{output:?}");
}

fn count_threads_around_every_call() {
    let before = threads_ever_started();
    every_call(1);
    assert_eq!(threads_ever_started(), before + 1, "only the count itself may start a thread");

    every_call(3);
    assert!(threads_ever_started() > before + 4, "the count must see a pool");
    assert!(rayon::ThreadPoolBuilder::new().build_global().is_ok(), "the global pool was in use");
}

/// Rust numbers its threads in order of creation, also those that have ended.
fn threads_ever_started() -> u64 {
    let id = std::thread::spawn(|| format!("{:?}", std::thread::current().id())).join().unwrap();
    id.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap()
}

fn every_call(threads: usize) {
    let (machine, options) = (cluster(), options(|options| options.threads = threads));
    let (ranks, many) = (job(12), job(200));
    let plan = rhomap::plan(&ranks, &machine, &options).unwrap();
    rhomap::plan(&many, &machine, &options).unwrap();
    rhomap::evaluate(&ranks, &machine, plan.placement.clone(), &options).unwrap();
    planning::select(&ranks, &machine, &options).unwrap();
    let smaller = machine.part(1..8).unwrap();
    let previous = Previous::new(&plan, &machine, &smaller);
    planning::replan(&ranks, &smaller, &previous, &Migration::default(), &options).unwrap();
    analysis::cluster(&ranks.graph, &Default::default()).unwrap();
    analysis::centrality(&ranks.graph, &Default::default()).unwrap();
    tasks::parse(&guessed(), &Default::default()).unwrap();
    tasks::parse(&Source::new("bad.csv", "source,target\n0,\"1\n"), &Default::default()).unwrap_err();
}

fn guessed() -> Source {
    Source::new("square.csv", "1,2,5\n2,0,1\n0,1,7\n")
}

#[test]
fn remarks_are_handed_over_on_request() {
    let (job, notes) = rhomap::with_notes(|| tasks::parse(&guessed(), &Default::default()));
    assert_eq!(job.unwrap().graph.pair_count(), 3);
    assert!(matches!(&notes[..], [note] if note.starts_with("square.csv is read as an edge list")), "{notes:?}");
    assert!(rhomap::with_notes(|| ()).1.is_empty());
}
