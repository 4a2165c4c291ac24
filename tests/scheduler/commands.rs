//! Constraints in job files and flags, and the commands `select` and `replan`.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Folder, assert_has, refused};

const MACHINE: &str = "
[[nodes]]
hosts = 'cpu[1-3]'
sockets = 2
cores_per_socket = 4
memory = '32 GiB'

[[nodes]]
hosts = 'gpu[1-2]'
sockets = 2
cores_per_socket = 4
memory = '64 GiB'
gpus = 2
features = ['a100']
";

const JOB: &str = "
pattern = 'ring:12'
memory_per_task = '6 GiB'

[[constraints]]
tasks = '0-1, 4'
cpus = 2
gpus = 1
features = 'a100'

[[constraints]]
task = 7
host = 'cpu3'
core = 5

[[constraints]]
tasks = [2, '9-10']
apart = true

[[constraints]]
tasks = [3, 11]
together = 'Socket'
";

fn folder() -> Folder {
    Folder::with(&[("m.toml", MACHINE), ("job.toml", JOB)])
}

fn column(plan: &Value, key: &str) -> Vec<Value> {
    plan["placement"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn a_job_file_states_constraints_and_eval_checks_them() {
    let folder = folder();
    let plan = folder.json("plan job.toml --machine m.toml --preset fast");
    let (hosts, rows) = (column(&plan, "host"), &plan["placement"]);
    assert_eq!((&rows[7]["host"], &rows[7]["core"]), (&json!("cpu3"), &json!(5)));
    assert!(
        [0, 1, 4]
            .iter()
            .all(|&task| rows[task]["cpus"].as_array().unwrap().len() == 2 && rows[task]["gpus"].is_array())
    );
    assert!([2, 9, 10].iter().map(|&task| &hosts[task]).all_unique() && hosts[3] == hosts[11]);

    folder.write("plan.json", plan.to_string());
    assert_eq!(folder.json("eval job.toml --machine m.toml --placement plan.json")["breaches"], json!([]));
    folder.write("block.map", (0..12).join("\n"));
    let (_, summary) = folder.run("eval job.toml --machine m.toml --placement block.map", 0);
    for breach in [
        "not on a host with feature \"a100\"",
        "pinned core 5",
        "cpu1 need 48 GiB",
        "are to be apart",
        "not together",
        "overlap",
    ] {
        assert_has(&summary, breach);
    }
}

#[test]
fn no_valid_placement_exits_with_1_and_leaves_the_output() {
    let folder = folder();
    folder.write("old.json", "kept");
    let (_, message) = folder.run("plan job.toml --machine m.toml --memory-per-task 20GiB --output old.json", 1);
    assert_has(
        &message,
        "no valid placement exists: the tasks need 240 GiB of memory, but the usable hosts have 224 GiB",
    );
    assert_eq!(folder.read("old.json"), "kept");
}

#[test]
fn cpus_come_from_the_flag_then_the_file_then_slurm() {
    let folder = folder();
    folder.write("three.toml", "pattern = 'ring:4'\ncpus_per_task = 3");
    let cpus = |arguments: &str| {
        let output = folder
            .command(&format!("plan {arguments} --machine m.toml --format json"))
            .env("SLURM_CPUS_PER_TASK", "4")
            .output();
        column(&serde_json::from_slice(&output.unwrap().stdout).unwrap(), "cpus")[0].as_array().unwrap().len()
    };
    assert_eq!(
        ["--pattern ring:4", "three.toml", "three.toml --cpus-per-task 2", "--pattern ring:4 -c 1"].map(cpus),
        [4, 3, 2, 1]
    );
    folder.run("plan --pattern ring:4 --machine m.toml --cpus-per-task 0", 2);
    folder.command("plan --pattern ring:4 --machine m.toml").env("SLURM_CPUS_PER_TASK", "many").assert().code(2);
}

#[test]
fn a_bad_constraint_is_refused_with_its_line() {
    let cases = [
        ("tasks = 4", "job.toml:3: \"4\" is not among the job's 4 tasks"),
        ("tasks = '0-99999999999'", "is not among"),
        ("tasks = '3-1'", "runs backwards"),
        ("tasks = []", "`tasks` is empty"),
        ("hosts = ''", "`hosts` is empty"),
        ("cpus = 0", "job.toml:3: a task needs at least 1 CPU"),
        ("gpus = -1", "job.toml:3"),
        ("memory = 4", "has no unit"),
        ("together = 'rack'", "job.toml:3: \"rack\" is none of"),
        ("pinned = 1", "unknown field"),
    ];
    for (line, expected) in cases {
        refused("job.toml", &format!("pattern = 'ring:4'\n[[constraints]]\n{line}"), expected);
    }
}

#[test]
fn named_tasks_are_listed_by_name() {
    let folder = folder();
    folder.write(
        "named.toml",
        "tasks = ['io', 'w1', 'w2']\n[[constraints]]\ntasks = 'w[1-2]'\nhosts = 'gpu[1-2]'\napart = 'host'",
    );
    assert_eq!(
        column(&folder.json("plan named.toml --machine m.toml"), "host")[1..]
            .iter()
            .map(Value::to_string)
            .sorted()
            .join(","),
        r#""gpu1","gpu2""#
    );
}

#[test]
fn select_gives_a_hostlist_and_the_saving() {
    let folder = folder();
    let command = "select --pattern ring:16 --features a100 --machine m.toml";
    assert_eq!(folder.run(&format!("{command} --format hostlist"), 0).0, "gpu[1-2]\n");
    let (table, summary) = folder.run(command, 0);
    assert!(table.starts_with("gpu[1-2]\n"));
    assert_has(&summary, "this selection saves 0.0%");
    let plan = folder.json(command);
    assert_eq!(
        (&plan["hostlist"], &plan["best_fit"]["cost"], column(&plan, "slot").len()),
        (&json!("gpu[1-2]"), &plan["cost"], 16)
    );
}

#[test]
fn replan_lists_the_moves_from_a_stored_plan() {
    let folder = folder();
    let job = "--pattern stencil:4x6,bytes=0.1 --machine m.toml --preset fast";
    folder.run(&format!("plan {job} --output plan.json"), 0);
    assert_eq!(folder.json(&format!("replan {job} --previous plan.json --migration-cost 0"))["moves"], json!([]));

    let failed = format!("replan {job} --exclude cpu1 --previous plan.json");
    let moves = folder.json(&failed)["moves"].as_array().unwrap().clone();
    assert!(moves.len() == 8 && moves.iter().all(|step| step["from"]["host"] == "cpu1" && step["forced"] == true));
    assert_has(&folder.run(&failed, 0).0, "forced");
    assert_has(&folder.run(&format!("{failed} --max-moves 7"), 1).1, "1 short");
    folder.run(&format!("{failed} --migration-cost NaN"), 2);
}
