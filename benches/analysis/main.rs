//! Times one analysis of one graph on one thread, for `compare.py`: `analysis JOB GRAPH PARAMETER`.
//!
//! Prints JSON: the least `seconds` of several runs, and the `values` that the job gives.

use std::time::Instant;

use rhomap::analysis::{self, CentralityOptions, ClusterOptions, Score};
use rhomap::spectral::{Laplacian, Operator};
use rhomap::{Error, Result, TaskGraph, formats};

const SECONDS_PER_JOB: f64 = 0.3;

fn run(job: &str, graph: &TaskGraph, parameter: usize) -> Result<Vec<Vec<f64>>> {
    Ok(match job {
        "eigenvectors" => {
            let found = Operator::new(graph, Laplacian::Plain)?.eigenpairs(parameter, 1e-6)?;
            [vec![found.values], found.vectors].concat()
        }
        "clustering" => {
            let mut options = ClusterOptions::default();
            options.k = Some(parameter);
            vec![analysis::cluster(graph, &options)?.labels.into_iter().map(f64::from).collect()]
        }
        score => {
            let mut options = CentralityOptions::default();
            (options.only, options.raw) = (vec![score.parse::<Score>().map_err(Error::invalid)?], true);
            analysis::centrality(graph, &options)?.scores().map(|(_, scores)| scores.into()).collect()
        }
    })
}

fn main() -> Result<()> {
    let [_, job, path, parameter] = &std::env::args().collect::<Vec<_>>()[..] else {
        eprintln!("benches/analysis/compare.py runs this benchmark");
        return Ok(());
    };
    let graph = formats::tasks::read(path.as_ref(), &Default::default())?.graph;
    let (began, mut seconds, mut values) = (Instant::now(), f64::INFINITY, Vec::new());
    while began.elapsed().as_secs_f64() < SECONDS_PER_JOB {
        let start = Instant::now();
        values = run(job, &graph, parameter.parse().map_err(Error::invalid)?)?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    println!("{}", serde_json::json!({ "seconds": seconds, "values": values }));
    Ok(())
}
