//! Times each task reader on a 3D stencil, at one size and at ten times that.
//!
//! `cargo bench --bench task_readers -- [THREADS]`. The ranks are shuffled, and every file lies in the page cache.

use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rhomap::formats::tasks::{ReadOptions, read, write_edge_list};
use rhomap::graph::{Flow, Measure, Pattern};
use rhomap::{Error, Result, TaskGraph, with_threads};

const RUNS: usize = 3;

fn main() -> Result<()> {
    let threads = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1);
    let folder = tempfile::tempdir().map_err(|error| Error::io("a temporary folder", error))?;
    println!("{:<12} {:>9} {:>8} {:>9} {:>6}", "file", "tasks", "MB", "ms", "MB/s");
    for (pattern, dense) in [("stencil:100x100x10", 640), ("stencil:100x100x100", 2024)] {
        let graph = shuffled(&pattern.parse()?)?;
        let time = |name: &str, content: Vec<u8>| time(&folder.path().join(name), content, threads);
        time("metis.graph", metis(&graph).into())?;
        time("scotch.grf", scotch(&graph).into())?;
        time("market.mtx", matrix_market(&graph).into())?;
        time("graph.gml", gml(&graph).into())?;
        time("ranks.csv", write_edge_list(&graph))?;
        let names = (0..graph.task_count()).map(|task| format!("task{task}")).collect();
        time("names.csv", write_edge_list(&graph.with_names(names)?))?;
        time("dense.mat", (0..dense).map(|row| (0..dense).map(|column| row * column).join(" ")).join("\n").into())?;
    }
    Ok(())
}

fn time(path: &Path, content: Vec<u8>, threads: usize) -> Result<()> {
    std::fs::write(path, &content).map_err(|error| Error::io(path.display(), error))?;
    let (megabytes, mut seconds, mut tasks) = (content.len() as f64 / 1e6, f64::INFINITY, 0);
    for _ in 0..RUNS {
        let start = Instant::now();
        let job = with_threads(threads, || read(path, &ReadOptions::default()))?;
        (seconds, tasks) = (seconds.min(start.elapsed().as_secs_f64()), job.graph.task_count());
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    println!("{name:<12} {tasks:>9} {megabytes:>8.1} {:>9.1} {:>6.0}", 1e3 * seconds, megabytes / seconds);
    Ok(())
}

fn shuffled(pattern: &Pattern) -> Result<TaskGraph> {
    let (graph, mut ranks) = (pattern.graph()?, (0..pattern.task_count() as u32).collect_vec());
    ranks.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
    let renumbered = graph.flows().unwrap_or_default().iter().map(|flow| Flow {
        source: ranks[flow.source as usize],
        target: ranks[flow.target as usize],
        bytes: 32768.0,
        messages: 4.0,
    });
    let flows = renumbered.sorted_unstable_by_key(|flow| (flow.source, flow.target));
    TaskGraph::from_flows(ranks.len(), flows.collect(), Measure::Bytes)
}

fn metis(graph: &TaskGraph) -> String {
    let row = |task| graph.neighbours(task).map(|(other, weight)| format!(" {} {weight}", other + 1)).join("");
    let rows = (0..graph.task_count()).map(|task| format!("1{}\n", row(task))).join("");
    format!("{} {} 11\n{rows}", graph.task_count(), graph.pair_count())
}

fn scotch(graph: &TaskGraph) -> String {
    let row = |task| graph.neighbours(task).map(|(other, weight)| format!(" {weight} {other}")).join("");
    let rows = (0..graph.task_count()).map(|task| format!("1 {}{}\n", graph.row(task).0.len(), row(task))).join("");
    format!("0\n{} {}\n0 011\n{rows}", graph.task_count(), 2 * graph.pair_count())
}

fn matrix_market(graph: &TaskGraph) -> String {
    let entries = graph.pairs().map(|(a, b, weight)| format!("{} {} {weight:.6e}\n", b + 1, a + 1)).join("");
    let (tasks, pairs) = (graph.task_count(), graph.pair_count());
    format!("%%MatrixMarket matrix coordinate real symmetric\n{tasks} {tasks} {pairs}\n{entries}")
}

fn gml(graph: &TaskGraph) -> String {
    let nodes = (0..graph.task_count()).map(|task| format!("  node [ id {task} ]\n")).join("");
    let edges =
        graph.pairs().map(|(a, b, weight)| format!("  edge [ source {a} target {b} weight {weight} ]\n")).join("");
    format!("graph [\n{nodes}{edges}]\n")
}
