//! `--machine slurm` against stand-ins; `cluster.sh` has the real thing.

use std::path::Path;

use serde_json::{Value, json};

use crate::{fixture, rhomap, stand_in, stdout_of};

fn allocation(bin: &Path, variables: &[(&str, &str)]) -> Value {
    let mut command = rhomap(bin);
    serde_json::from_str(&stdout_of(
        command.args(["machine", "slurm", "--format", "json"]).envs(variables.iter().copied()),
    ))
    .unwrap()
}

fn of_each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn the_variables_alone_give_hosts_and_counts() {
    let bin = tempfile::tempdir().unwrap();
    let variables = [
        ("SLURM_JOB_NODELIST", "n[08-09],x"),
        ("SLURM_JOB_CPUS_PER_NODE", "4(x2),2"),
        ("SLURM_TASKS_PER_NODE", "3,1(x2)"),
    ];
    let machine = allocation(bin.path(), &variables);
    assert_eq!((&machine["hosts"], &machine["slots"]), (&json!(["n08", "n09", "x"]), &json!(10)));
    assert_eq!(of_each(&machine["nodes"], "max_tasks"), json!([3, 1, 1]));
    assert_eq!(of_each(&machine["shapes"], "assumed_cpus"), json!([true, true]));
}

#[test]
fn without_a_probe_slurms_numbers_pick_the_cores() {
    let bin = tempfile::tempdir().unwrap();
    std::fs::write(bin.path().join("nodes"), fixture("show-nodes.txt")).unwrap();
    let job = "JobId=7 JobName=a\n   Nodes=n1 CPU_IDs=2-3,8-9 Mem=512 GRES=gpu:a100:1(IDX:1)\n   Nodes=n2 CPU_IDs=0-1 Mem=0 GRES=";
    let topology = "SwitchName=leaf Level=0 Nodes=n[1-9]";
    let script = format!("case $* in *topology) echo '{topology}';; *nodes*) cat nodes;; *job*) echo '{job}';; esac");
    stand_in(bin.path(), "scontrol", &script);
    let machine = allocation(bin.path(), &[("SLURM_JOB_NODELIST", "n[1-2]"), ("SLURM_JOB_ID", "7")]);
    let first = &machine["shapes"][0];
    assert_eq!((of_each(&first["slots"], "core"), &first["memory"]), (json!([1, 4]), &json!(512 << 20)));
    assert_eq!((first["gpus"].as_array().unwrap().len(), &first["assumed_cpus"]), (1, &json!(true)));
    // A running job keeps a node that is being drained.
    assert_eq!(of_each(&machine["nodes"], "drained"), json!([false, false]));

    let variables = [("SLURM_JOB_NODELIST", "n1,stray"), ("SLURM_JOB_CPUS_PER_NODE", "2(x2)")];
    let output = rhomap(bin.path()).args(["machine", "slurm"]).envs(variables).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("no place for stray"));
}

#[test]
fn outside_a_job_it_is_bad_usage() {
    let output = rhomap(tempfile::tempdir().unwrap().path()).args(["machine", "slurm"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("SLURM_JOB_NODELIST is not set"));
}
