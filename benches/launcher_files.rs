//! Times writing and reading each format of a plan, at 100,000 ranks and at ten times that.
//!
//! `cargo bench --bench launcher_files`. Hosts have 128 cores of two threads. Ranks are shuffled, except for Hydra,
//! whose command could not hold such a map.

use std::time::Instant;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rhomap::formats::Source;
use rhomap::formats::launcher::{Launcher, Ranks, Setup};
use rhomap::formats::plan::{StoredPlan, read_placement, write_csv, write_json};
use rhomap::machine::{Host, HostShape};
use rhomap::{Machine, Options, Placement, Result, TaskGraph, evaluate};
use strum::VariantNames;

const RUNS: usize = 3;

fn main() -> Result<()> {
    println!("{:<16} {:>9} {:>8}", "format", "ranks", "ms");
    for hosts in [782, 7813] {
        let machine = machine(hosts)?;
        let graph = TaskGraph::from_pairs(machine.slot_count(), [])?;
        let in_order = Placement::from((0..machine.slot_count() as u32).collect::<Vec<_>>());
        let mut shuffled = in_order.clone();
        shuffled.slots.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
        let plan = evaluate(&graph.clone().into(), &machine, shuffled.clone(), &Options::default())?;

        let launcher_file = |launcher: Launcher| {
            let placement = if launcher == Launcher::Hydra { &in_order } else { &shuffled };
            let (stored, setup) = (StoredPlan::new(&graph, &machine, placement), Setup::new("file"));
            let ranks = Ranks::new(&stored, &setup)?;
            launcher.instructions(&ranks).and_then(|_| launcher.file(&ranks))
        };
        for launcher in Launcher::VARIANTS.iter().flat_map(|name| name.parse::<Launcher>()) {
            time(&format!("write {launcher}"), &graph, || launcher_file(launcher))?;
        }
        time("write csv", &graph, || Ok(write_csv(&graph, &machine, &shuffled)))?;
        let json = Source::new("plan", time("write json", &graph, || write_json(&graph, &machine, &plan))?);
        time("read json", &graph, || read_placement(&json, &graph, &machine))?;
        let rankfile = Source::new("rankfile", launcher_file(Launcher::OpenMpi4)?);
        time("read rankfile", &graph, || read_placement(&rankfile, &graph, &machine))?;
    }
    Ok(())
}

fn machine(hosts: usize) -> Result<Machine> {
    let mut shape = HostShape::uniform(2, 64, 1.0);
    shape.slots.iter_mut().for_each(|slot| slot.cpus.push(slot.core + 128));
    shape.assumed_cpus = false;
    let shape = std::sync::Arc::new(shape);
    Machine::flat((0..hosts).map(|index| Host::new(format!("node{index:05}"), shape.clone())).collect())
}

/// Prints the time of the best of several runs, and returns its result.
fn time<T>(name: &str, graph: &TaskGraph, work: impl Fn() -> Result<T>) -> Result<T> {
    let timed = |_| {
        let start = Instant::now();
        work().map(|result| (start.elapsed(), result))
    };
    let runs = (0..RUNS).map(timed).collect::<Result<Vec<_>>>()?;
    let (best, result) = runs.into_iter().min_by_key(|run| run.0).expect("there are runs");
    println!("{name:<16} {:>9} {:>8.1}", graph.task_count(), best.as_secs_f64() * 1e3);
    Ok(result)
}
