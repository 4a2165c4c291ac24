//! Our readers and scores against METIS, Scotch and recorded traffic.

use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use rhomap::formats::tasks::{ReadOptions, read};
use rhomap::graph::Pattern;

use crate::support::Folder;

fn tool(folder: &Folder, command: &str) -> String {
    let mut words = command.split(' ');
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success(), "{command}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The first number after `label`.
fn figure(text: &str, label: &str) -> f64 {
    let digits = text.split_once(label).unwrap().1.split(|c: char| !c.is_ascii_digit());
    digits.filter_map(|word| word.parse().ok()).next().unwrap()
}

#[test]
#[ignore = "needs gpmetis and Scotch"]
fn eval_agrees_with_metis_and_scotch_on_their_own_files() {
    let graph = "stencil:6x5x4,corners,bytes=9/4/1".parse::<Pattern>().unwrap().graph().unwrap();
    let row = |task| graph.neighbours(task).map(|(other, weight)| format!("{} {weight}", other + 1)).join(" ");
    let metis = format!("120 {} 1\n{}\n", graph.pair_count(), (0..120).map(row).join("\n"));
    let folder = Folder::with(&[("t.graph", &metis), ("flat.tgt", "cmplt 8\n"), ("torus.tgt", "torus2D 4 3\n")]);

    let cut = figure(&tool(&folder, "gpmetis t.graph 8"), "Edgecut:");
    assert_eq!(folder.json("eval t.graph --machine flat.tgt --placement t.graph.part.8")["cost"], cut);

    tool(&folder, "gcv -ic t.graph t.grf");
    tool(&folder, "scotch_gmap t.grf torus.tgt t.map");
    let score = tool(&folder, "gmtst t.grf torus.tgt t.map");
    let cost = figure(score.split_once("CommExpan").unwrap().1, "(");
    for tasks in ["t.grf", "t.graph"] {
        assert_eq!(folder.json(&format!("eval {tasks} --machine torus.tgt --placement t.map"))["cost"], cost);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn recorded_traffic_and_public_graphs_have_their_known_sizes() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    let graph = |name: &str| read(&data.join(name), &ReadOptions::default()).unwrap().graph;
    for (name, tasks, pairs) in [("networks/karate.gml", 34, 78), ("networks/football.gml", 115, 613)] {
        assert_eq!((graph(name).task_count(), graph(name).pair_count()), (tasks, pairs));
    }
    let profiles = "traffic/lammps-peptide-64-openmpi";
    let texts = (0..64).map(|rank| std::fs::read_to_string(data.join(profiles).join(format!("prof.{rank}.prof"))));
    let text: String = texts.map(Result::unwrap).collect();
    let sent = text.lines().map(|line| line.split_whitespace().collect_vec()).filter_map(|words| match words[..] {
        ["E" | "I", from, to, bytes, ..] if from != to => bytes.parse::<f64>().ok(),
        _ => None,
    });
    assert_eq!(graph(profiles).pairs().map(|pair| pair.2).sum::<f64>(), sent.sum::<f64>());
}
