//! `replan` and Scotch's remapping, from the same previous plan after the same change.
//!
//! Scotch runs at three migration ratios and three tolerances. For each ratio, its cheapest valid result sets a
//! challenge: `replan` gets half as many moves beyond the forced ones, and must not cost more.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rhomap::machine::HostShape;
use rhomap::planning::{Migration, Previous, replan};
use rhomap::{Job, Machine, Preset, Result, TaskGraph, evaluate, plan};

use crate::cases::{Random, hosts, job, options, short, timed, tree};
use crate::scotch::{FAN_OUTS, Scotch};

const JOBS: [&str; 4] = ["configs/lammps-rcb-240.csv", "stencil:8x8x7", "geometric:1000", "geometric:8000"];
const CHANGES: [&str; 3] = ["host fails", "host joins", "traffic"];
const MEAN_WEIGHT: f64 = 20.0;
const MIGRATION_RATIOS: [f64; 3] = [1.0, MEAN_WEIGHT, 5.0 * MEAN_WEIGHT];
const TOLERANCES: [f64; 3] = [0.03, 0.01, 0.001];
/// Jobs past this many tasks share 128 cores.
const MOST_RANKS: usize = 2048;

pub fn run(files: &[String]) -> Result<()> {
    println!(
        "moves beyond the forced @ cost over replan's default; for each ratio, Scotch -> replan with half the moves"
    );
    let (mut challenges, mut met) = (0, 0);
    let names = if files.is_empty() { JOBS.into() } else { files.iter().map(String::as_str).collect_vec() };
    for name in names {
        let graph = job(name)?.graph;
        let before = Job::from(reweighed(&graph, |_, _| 1.0)?);
        // Ranks get one host to spare, or none before a host joins.
        let host_count = if graph.task_count() > MOST_RANKS { 8 } else { graph.task_count().div_ceil(16) + 1 };
        let whole = tree(hosts(host_count, HostShape::uniform(FAN_OUTS[1], FAN_OUTS[2], 1.0)), FAN_OUTS[0] as usize)?;
        for change in CHANGES {
            let then = whole.part((0..host_count).filter(|&host| change != "host joins" || host != 1))?;
            let (job, now) = changed(change, &before, &whole)?;
            let options = options(Preset::Default);
            let previous = Previous::new(&plan(&before, &then, &options)?, &then, &now);
            let with = |max_moves| replan(&job, &now, &previous, &Migration { max_moves, cost: None }, &options);
            let (usual, time) = timed(1, || with(None))?;
            let (forced, unit) = (usual.forced_moves, usual.plan.report.cost);
            print!(
                "{:<22} {change:<10} forced {forced:>5}, default {:>4} in {time:>4.0} ms",
                short(name),
                usual.moves.len() - forced
            );

            let old = previous.tasks.iter().flatten().map(|former| former.slots.first().copied()).collect_vec();
            let scotch = Scotch::new(&job.graph, &now, &old)?;
            for ratio in MIGRATION_RATIOS {
                let mut results = Vec::new();
                for slots in TOLERANCES.into_iter().filter_map(|tolerance| scotch.remap(ratio, tolerance).transpose()) {
                    let scored = evaluate(&job, &now, slots?.into(), &options)?;
                    let moves =
                        scored.placement.slots.iter().zip(&old).filter(|(new, old)| Some(**new) != **old).count();
                    results.extend(scored.report.breaches.is_empty().then(|| (moves - forced, scored.report.cost)));
                }
                let Some((moves, cost)) = results.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)) else {
                    print!(" | {:^29}", "Scotch invalid");
                    continue;
                };
                let ours = with(Some(forced + moves / 2))?;
                let is_met = ours.plan.report.cost <= cost;
                (challenges, met) = (challenges + 1, met + usize::from(is_met));
                let (own_moves, own_cost, mark) =
                    (ours.moves.len() - forced, ours.plan.report.cost, if is_met { ' ' } else { '!' });
                print!(" | {moves:>5} @{:.3} -> {own_moves:>5} @{:.3}{mark}", cost / unit, own_cost / unit);
            }
            println!();
        }
    }
    println!("{met} of {challenges} challenges met; ! marks the others");
    Ok(())
}

fn changed(change: &str, job: &Job, machine: &Machine) -> Result<(Job, Machine)> {
    let (mut job, mut hosts) = (job.clone(), machine.hosts().to_vec());
    match change {
        "host fails" => drop(hosts.remove(2)),
        "traffic" => {
            // A tenth of the tasks talk eight times as much.
            let mut random = Random::seed_from_u64(1);
            let loudness =
                (0..job.graph.task_count()).map(|_| if random.random_bool(0.1) { 8.0 } else { 1.0 }).collect_vec();
            job.graph = reweighed(&job.graph, |a, b| f64::max(loudness[a as usize], loudness[b as usize]))?;
        }
        _ => {}
    }
    Ok((job, machine.with_hosts(hosts)?))
}

/// In small whole numbers, which Scotch's 32-bit sums need.
fn reweighed(graph: &TaskGraph, factor: impl Fn(u32, u32) -> f64) -> Result<TaskGraph> {
    let scale = MEAN_WEIGHT * graph.pair_count() as f64 / graph.pairs().map(|pair| pair.2).sum::<f64>();
    let pairs =
        graph.pairs().map(|(a, b, weight)| (a, b, (weight * scale * factor(a, b)).round())).filter(|pair| pair.2 > 0.0);
    TaskGraph::from_pairs(graph.task_count(), pairs.collect_vec())
}
