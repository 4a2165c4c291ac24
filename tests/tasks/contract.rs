//! What scripts rely on: formats, streams and exit statuses, and the inputs that trip other tools.

use std::io::Write;
use std::process::{Command, Stdio};

use flate2::{Compression, write::GzEncoder};
use itertools::Itertools;

use crate::support::{Folder, TWO_HOSTS, assert_has};

/// The cheap cuts are not where the launcher's block order puts them.
const RING: &str = "source,target,bytes\n0,2,5\n2,1,1\n1,3,5\n3,0,1\n";

fn ring() -> Folder {
    Folder::with(&[("t.csv", RING), ("m.toml", TWO_HOSTS)])
}

fn cut_between_hosts(graph: &str) -> f64 {
    let plan = Folder::with(&[("t.graph", graph), ("m.toml", TWO_HOSTS)]).json("plan t.graph --machine m.toml");
    plan["levels"].as_array().unwrap().last().unwrap()["cut"].as_f64().unwrap()
}

#[test]
fn weights_may_be_huge_zero_or_fractional() {
    let (heavy, light) = (5_000_000_000u64, 1_000_000_000u64);
    let ring = format!("4 4 1\n2 {heavy} 4 {light}\n1 {heavy} 3 {light}\n2 {light} 4 {heavy}\n3 {heavy} 1 {light}\n");
    assert_eq!(cut_between_hosts(&ring), 2e9);
    assert_eq!(cut_between_hosts("4\t3\t1\n2\t5\n1\t5\t3\t0\n2\t0\t4\t5\n3\t5\n"), 0.0);
    assert_eq!(cut_between_hosts("4 3 1\n2 2.5\n1 2.5 3 0.5\n2 0.5 4 2.5\n3 2.5\n"), 0.5);
}

#[test]
fn a_ring_of_eight_takes_eight_cores() {
    let folder = Folder::with(&[("m.toml", &TWO_HOSTS.replace("= 2", "= 4"))]);
    let (map, _) = folder.run("plan --pattern ring:8 --machine m.toml --format map", 0);
    assert_eq!(map.lines().sorted().join(""), "01234567");
}

#[test]
fn one_task_and_one_core_work() {
    let folder = Folder::with(&[("one.graph", "1 0\n\n"), ("t.csv", RING), ("m.tgt", "cmplt 1\n")]);
    assert_eq!(folder.run("plan one.graph --machine m.tgt --format map", 0).0, "0\n");
    assert_eq!(folder.run("plan t.csv --machine m.tgt --format map", 0).0, "0\n0\n0\n0\n");
    assert_has(&folder.run("plan one.graph --machine m.tgt", 0).0, "1 task on 1 of 1 slot");
}

#[test]
fn the_format_goes_to_one_stream_and_the_summary_to_the_other() {
    let folder = ring();
    let (map, summary) =
        folder.run("plan t.csv --machine m.toml --preset fast --imbalance 0.1 --seed 3 --format map", 0);
    assert_eq!(map, "0\n2\n1\n3\n");
    assert_has(&summary, "4 tasks on 4 of 4 slots");
    assert_eq!(folder.run("plan t.csv --machine m.toml --threads 2 --output out.map -q", 0), Default::default());
    assert_eq!(folder.read("out.map"), map);
    assert_has(&folder.run("plan t.csv --machine m.toml", 0).0, "host  socket  cores");
    assert_has(
        &folder.run("plan t.csv --machine m.toml -v --deadline 60 --laplacian plain --spread", 0).1,
        "read tasks",
    );
}

#[test]
fn a_json_plan_has_the_promised_fields() {
    let plan = ring().json("plan t.csv --machine m.toml");
    assert_eq!((plan["version"].as_u64(), plan["cost"].as_f64()), (Some(1), Some(10.0 + 2.0 * 20.0)));
    assert!(["name", "cut", "cost"].iter().all(|key| plan["levels"][0].get(key).is_some()));
    assert!(["task", "slot", "host", "core", "cpus"].iter().all(|key| plan["placement"][3].get(key).is_some()));
}

#[test]
fn tasks_may_be_gzipped_or_piped_and_silent_ranks_are_placed() {
    let folder = ring();
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(RING.as_bytes()).unwrap();
    let packed = packed.finish().unwrap();
    folder.write("T.CSV.gz", &packed);
    assert_eq!(folder.run("plan T.CSV.gz --machine m.toml --format map", 0).0, "0\n2\n1\n3\n");
    folder.command("plan - --machine m.toml --format map").write_stdin(&packed[..]).assert().stdout("0\n2\n1\n3\n");
    folder.write("cut.csv.gz", &packed[..packed.len() - 9]);
    folder.run("plan cut.csv.gz --machine m.toml", 2);

    folder.write("gap.graph", "0,2,1\n");
    let (map, _) = folder.run("plan gap.graph --tasks-format edges --ranks 4 --machine m.toml --format map", 0);
    assert_eq!(map.lines().sorted().join(""), "0123");
}

#[test]
fn failures_have_their_status_and_leave_the_output_alone() {
    let folder = ring();
    folder.write("out.map", "old");
    folder.write("bad.graph", "4 2\n2\n3\n4\n1\n");
    folder.write(
        "islands.toml",
        ["a", "b"].map(|name| TWO_HOSTS.replace("'n[1-2]'", &format!("'{name}'\nswitch = '{name}'"))).concat(),
    );
    for (arguments, status, expected) in [
        ("bad.graph --machine m.toml", 2, "error: bad.graph:2: vertex 1 lists 2"),
        ("none.csv --machine m.toml", 2, "error: none.csv: No such file"),
        ("t.csv --machine m.toml --imbalance=-1", 2, "imbalance"),
        ("t.csv --machine m.toml --preset quick", 2, "possible values"),
        ("t.csv --machine m.toml --deadline nan", 2, "expected seconds"),
        ("t.csv --machine m.toml --pattern ring:4", 2, "cannot be used with"),
        ("t.csv --machine islands.toml", 1, "no valid placement"),
    ] {
        let (stdout, stderr) = folder.run(&format!("plan {arguments} --output out.map"), status);
        assert_has(&stderr, expected);
        assert_eq!((stdout.as_str(), folder.read("out.map").as_str()), ("", "old"));
    }
    assert_has(&folder.run("plan t.csv --machine m.toml --output /dev/full", 2).1, "No space left");
}

#[test]
fn closed_pipes_are_no_error() {
    let folder = ring();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_rhomap"));
    command.current_dir(folder.path("")).args(["plan", "t.csv", "--machine", "m.toml", "-v"]).stdin(Stdio::null());
    assert_eq!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().code(), Some(0));
}
