//! Times the Rust library for `run.py`: `time_plan FOLDER TASKS REPEATS`.

use std::path::Path;
use std::time::Instant;

use rhomap::formats::{machine, tasks};
use rhomap::graph::{Flow, Measure};
use rhomap::{Job, Options, Preset, TaskGraph};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, count, repeats] = &arguments[..] else { return Err("usage: time_plan FOLDER TASKS REPEATS".into()) };
    let (folder, count, repeats): (_, usize, usize) = (Path::new(folder), count.parse()?, repeats.parse()?);
    let machine = machine::read(&folder.join("machine.toml"), &Default::default())?.machine;
    let mut options = Options::default();
    options.preset = Preset::Fast;

    let words = std::fs::read(folder.join("edges.bin"))?;
    let words: Vec<u32> = words.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    let (sources, rest) = words.split_at(words.len() / 3);
    let (targets, bytes) = rest.split_at(sources.len());
    let flow = |((&source, &target), &bytes): (_, &u32)| Flow { source, target, bytes: bytes.into(), messages: 0.0 };
    let flows = || sources.iter().zip(targets).zip(bytes).map(flow).collect();
    let from_arrays = || TaskGraph::from_flows(count, flows(), Measure::Bytes).map(Job::from);
    let from_file = || tasks::read(&folder.join("tasks.csv"), &Default::default());

    let time = |call: &dyn Fn() -> rhomap::Result<rhomap::Plan>| -> rhomap::Result<()> {
        let (mut best, mut cost) = (f64::INFINITY, 0.0);
        for _ in 0..repeats {
            let start = Instant::now();
            cost = call()?.report.cost;
            best = best.min(start.elapsed().as_secs_f64());
        }
        println!("{best} {cost}");
        Ok(())
    };
    let job = from_arrays()?;
    time(&|| rhomap::plan(&job, &machine, &options))?;
    time(&|| rhomap::plan(&from_arrays()?, &machine, &options))?;
    Ok(time(&|| rhomap::plan(&from_file()?, &machine, &options))?)
}
