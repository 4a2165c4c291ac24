//! `select` on fragmented clusters of 10,000 hosts: its time, and what it saves.

use rand::{RngExt, SeedableRng};
use rhomap::machine::{Costs, HostShape, Network, Wire};
use rhomap::planning::select;
use rhomap::{Machine, Preset, Result};

use crate::cases::{Random, hosts, job, options, short, timed, tree};

const SEEDS: u64 = 5;
const JOBS: [&str; 4] =
    ["configs/lammps-rcb-240.csv", "rowcol:32x32", "geometric:4096", "stencil:16x16x16,periodic,corners"];

pub fn run(files: &[String]) -> Result<()> {
    println!("{:<14} {:<34} {:>8} {:>15} {:>15}", "cluster", "job", "fast ms", "saves first-fit", "saves best-fit");
    for kind in ["whole hosts", "partial hosts", "torus"] {
        let machines: Vec<Machine> = (0..SEEDS).map(|seed| cluster(kind, seed)).collect::<Result<_>>()?;
        for name in JOBS.into_iter().chain(files.iter().map(String::as_str)) {
            let (job, mut sums) = (job(name)?, [0.0; 3]);
            for machine in &machines {
                let (selection, time) = timed(3, || select(&job, machine, &options(Preset::Fast)))?;
                let figures = [time, 100.0 * selection.first_fit.saving, 100.0 * selection.best_fit.saving];
                sums.iter_mut().zip(figures).for_each(|(sum, figure)| *sum += figure / SEEDS as f64);
            }
            println!("{kind:<14} {:<34} {:>8.1} {:>14.1}% {:>14.1}%", short(name), sums[0], sums[1], sums[2]);
        }
    }
    Ok(())
}

/// Hosts have 2 × 16 cores. Each run of 20 is busy to its own degree, from 40% to 100%.
fn cluster(kind: &str, seed: u64) -> Result<Machine> {
    let (mut hosts, mut random) = (hosts(10_000, HostShape::uniform(2, 16, 1.0)), Random::seed_from_u64(seed));
    for run in hosts.chunks_mut(20) {
        let busy = random.random_range(0.4..1.0);
        for host in run {
            match (random.random_bool(busy), kind) {
                (true, "partial hosts") => host.reserved_cores = (0..random.random_range(8..=32)).collect(),
                (is_busy, _) => host.drained = is_busy,
            }
        }
    }
    if kind != "torus" {
        return tree(hosts, 20);
    }
    (0..).zip(&mut hosts).for_each(|(router, host)| host.attachment = router);
    Machine::new(hosts, Network::Grid { dims: vec![20, 20, 25], wraps: true, wire: Wire::default() }, Costs::default())
}
