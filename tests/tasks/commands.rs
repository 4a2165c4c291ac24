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

/// Each command's name and purpose, as `--help` lists them.
fn commands(folder: &Folder) -> Vec<(String, String)> {
    let (help, _) = folder.run("--help", 0);
    let lines = help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = lines.filter_map(|line| line.trim().split_once(' ')).filter(|&(name, _)| name != "help");
    let commands: Vec<_> = commands.map(|(name, purpose)| (name.into(), purpose.trim().into())).collect();
    assert!(commands.len() > 10, "{help}");
    commands
}

#[test]
fn completions_and_manual_pages_know_every_option_of_every_command() {
    let folder = Folder::with(&[]);
    let scripts = ["bash", "zsh", "fish", "elvish", "powershell"];
    let scripts = scripts.map(|shell| folder.run(&format!("completions {shell}"), 0).0);
    let (main_page, _) = folder.run("man", 0);
    folder.run("man pages", 0);
    for (name, _) in commands(&folder) {
        assert_has(&main_page, &format!("rhomap\\-{name}(1)"));
        let page = folder.read(&format!("pages/rhomap-{name}.1")).replace("\\-", "-");
        let (help, _) = folder.run(&format!("{name} -h"), 0);
        let options = help.lines().filter_map(|line| line.get(6..)?.strip_prefix("--")?.split([' ', '.']).next());
        for word in options.chain([name.as_str()]) {
            scripts.iter().chain([&page]).for_each(|text| assert_has(text, word));
        }
    }
}

#[test]
fn each_commands_help_opens_with_its_own_purpose() {
    let folder = Folder::with(&[]);
    for (name, purpose) in commands(&folder) {
        assert_eq!(folder.run(&format!("{name} -h"), 0).0.lines().next(), Some(purpose.as_str()));
    }
}

#[test]
fn a_newcomers_slips_are_explained() {
    let folder = Folder::with(&[]);
    folder.run("init", 0);
    for (arguments, status, message) in [
        ("stencil:8x8", 2, "put --pattern before it"),
        ("job.toml --imbalance 3%", 2, "such as 0.03 for 3%"),
        ("job.toml --imbalance -1", 2, "imbalance is -1"),
        ("job.toml --steps 1.5", 2, "expected a whole number"),
        ("job.toml --steps 1e6", 0, "64 tasks"),
    ] {
        assert_has(&folder.run(&format!("plan --machine machine.toml {arguments}"), status).1, message);
    }
}

#[test]
fn every_command_takes_its_format_from_the_extension_or_in_any_case() {
    let folder = Folder::with(&[]);
    folder.run("init", 0);
    for command in ["plan job.toml -m machine.toml --deadline 1min", "machine machine.toml", "cut job.toml"] {
        folder.run(&format!("{command} --output out.json"), 0);
        assert!(folder.read("out.json").starts_with('{'), "{command}");
        assert_eq!(folder.run(&format!("{command} --format JSON"), 0).0, folder.read("out.json"));
        assert_has(&folder.run(&format!("{command} --format jsno"), 2).1, "a similar value exists: 'json'");
    }
}
