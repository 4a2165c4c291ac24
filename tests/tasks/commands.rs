//! The examples that ship, and the commands that help a user start.

use std::os::unix::fs::symlink;

use crate::support::{Folder, assert_has};

#[test]
fn the_example_jobs_plan_on_the_mixed_tree() {
    let folder = Folder::with(&[]);
    symlink(env!("CARGO_MANIFEST_DIR"), folder.path("root")).unwrap();
    for (job, tasks) in [("lammps-droplet", 240), ("halo-exchange", 256), ("coupled-model", 6)] {
        let plan = folder
            .json(&format!("plan root/configs/{job}.toml --machine root/topologies/mixed-tree.toml --preset fast"));
        assert_eq!(plan["placement"].as_array().unwrap().len(), tasks);
    }
}

#[test]
fn init_writes_a_job_that_plans_and_never_overwrites() {
    let folder = Folder::with(&[("mine/machine.toml", "mine")]);
    let (_, hint) = folder.run("init", 0);
    let (_, command) = hint.trim().rsplit_once("rhomap ").unwrap();
    assert_has(&folder.run(command, 0).0, "64 tasks on 64 of 64 slots");

    assert_has(&folder.run("init mine", 2).1, "exists already");
    assert_eq!(folder.read("mine/machine.toml"), "mine");
    assert!(!folder.path("mine/job.toml").exists());
}

#[test]
fn completions_and_manual_pages_know_the_options() {
    let folder = Folder::with(&[]);
    for shell in ["bash", "zsh", "fish"] {
        assert_has(&folder.run(&format!("completions {shell}"), 0).0, "imbalance");
    }
    assert_has(&folder.run("man", 0).0, "rhomap\\-plan(1)");
    folder.run("man pages", 0);
    assert_has(&folder.read("pages/rhomap-plan.1"), "\\-\\-imbalance");
}

#[test]
fn each_commands_help_opens_with_its_own_purpose() {
    let folder = Folder::with(&[]);
    let (help, _) = folder.run("--help", 0);
    let commands = help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for (name, purpose) in commands.filter_map(|line| line.trim().split_once(' ')).filter(|&(name, _)| name != "help") {
        assert_eq!(folder.run(&format!("{name} -h"), 0).0.lines().next(), Some(purpose.trim()));
    }
}
