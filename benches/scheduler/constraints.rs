//! What each kind of constraint does to time and cost, on a machine with an eighth of its cores to spare.

use itertools::Itertools;
use rhomap::limits::{Constraint, Scope};
use rhomap::machine::{Device, DeviceKind, HostShape};
use rhomap::{Preset, Result, plan};

use crate::cases::{hosts, job, options, timed, tree};

const GIB: u64 = 1 << 30;

pub fn run() -> Result<()> {
    println!(
        "{:<18} {:<22} {:>8} {:>10} {:>8} {:>10}",
        "job", "constraint", "fast ms", "cost/free", "default", "cost/free"
    );
    for name in ["geometric:4096", "stencil:16x16x16"] {
        let mut free_costs = None;
        for (label, cores_per_task, constraints) in cases(4096) {
            let mut shape = HostShape::uniform(2, 16 * cores_per_task, 1.0);
            (shape.memory, shape.numa_memory) = (Some(64 * GIB), vec![32 * GIB; 2]);
            shape.devices = (0..4)
                .map(|index| Device { kind: DeviceKind::Gpu, name: "gpu".into(), index, numa: vec![index / 2] })
                .collect();
            let mut hosts = hosts(144, shape);
            hosts[96..].iter_mut().for_each(|host| host.features = vec!["x".into()]);
            let (machine, mut job) = (tree(hosts, 16)?, job(name)?);
            job.constraints = constraints;
            let run = |preset, runs| timed(runs, || Ok(plan(&job, &machine, &options(preset))?.report.cost));
            let (fast, usual) = (run(Preset::Fast, 3)?, run(Preset::Default, 1)?);
            let free = *free_costs.get_or_insert(usual.0);
            println!(
                "{name:<18} {label:<22} {:>8.1} {:>10.3} {:>8.0} {:>10.3}",
                fast.1,
                fast.0 / free,
                usual.1,
                usual.0 / free
            );
        }
    }
    Ok(())
}

/// As (label, how many times more cores each host gets, constraints).
fn cases(tasks: u32) -> Vec<(&'static str, u32, Vec<Constraint>)> {
    let about = |tasks: Vec<u32>| Constraint { tasks: Some(tasks), ..Constraint::default() };
    let every = |step: usize| about((0..tasks).step_by(step).collect());
    let fours = (0..tasks)
        .step_by(4)
        .map(|first| Constraint { together: Some(Scope::Host), ..about((first..first + 4).collect()) });
    let pinned = Constraint { hosts: vec!["n77".into()], ..about(vec![0]) };
    let two_gibibytes = Constraint { memory: Some(2 * GIB), ..Constraint::default() };
    vec![
        ("none", 1, vec![]),
        ("4 cores each", 4, vec![Constraint { cpus: Some(4), ..Constraint::default() }]),
        ("one pinned", 1, vec![pinned.clone()]),
        ("2 GiB, one pinned", 4, vec![two_gibibytes.clone(), pinned]),
        ("2 GiB, a third 1 GiB", 4, vec![two_gibibytes, Constraint { memory: Some(GIB), ..every(3) }]),
        ("every 10th 2 cores", 1, vec![Constraint { cpus: Some(2), ..every(10) }]),
        ("every 3rd 6 GiB", 1, vec![Constraint { memory: Some(6 * GIB), ..every(3) }]),
        ("every 9th a GPU", 1, vec![Constraint { gpus: Some(1), ..every(9) }]),
        ("a quarter a feature", 1, vec![Constraint { features: vec!["x".into()], ..about((0..tasks / 4).collect()) }]),
        ("fours together", 1, fours.collect_vec()),
        ("every 37th apart", 1, vec![Constraint { apart: Some(Scope::Host), ..every(37) }]),
    ]
}
