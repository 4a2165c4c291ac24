//! Times one call of the Rust library for `run.py`, whose `Bench.measure` gives the arguments.
//!
//! The call's result goes to standard output, and its least seconds to standard error.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use rhomap::formats::launcher::Launcher;
use rhomap::formats::plan::{StoredPlan, read_previous};
use rhomap::formats::{Source, choice, machine, placement, study, tasks, vertex_table};
use rhomap::graph::{Flow, Measure};
use rhomap::report::{self, Answer, PlanFormat, StudyFormat};
use rhomap::{Error, Job, Machine, Options, Preset, Result, TaskGraph, analysis, launch, planning};

type Call<'a> = &'a dyn Fn() -> Result<Vec<u8>>;

struct Case<'a> {
    seconds: f64,
    size: usize,
    call: &'a str,
    tasks: &'a Path,
    machine: &'a Path,
    placement: &'a Path,
    format: &'a str,
    options: Options,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [seconds, size, call, tasks, machine, placement, format, preset, objective] = &arguments[..] else {
        return Err(Error::invalid("benches/speed/run.py runs this program"));
    };
    let mut options = Options::default();
    (options.preset, options.objective) = (choice("preset", preset)?, choice("objective", objective)?);
    let (seconds, size) = (seconds.parse().map_err(Error::invalid)?, size.parse().map_err(Error::invalid)?);
    let [tasks, machine, placement] = [tasks, machine, placement].map(Path::new);
    let case = Case { seconds, size, call, tasks, machine, placement, format, options };
    match case.call {
        "plan" | "eval" | "select" | "replan" | "write" => case.planning(),
        "spectrum" | "cut" | "cluster" | "centrality" => case.analysis(),
        "edges" | "matrix" => case.arrays(),
        "run" | "verify" => case.launch(),
        "tasks" => case.time(&|| case.job().map(silent)),
        "machine" => case.time(&|| case.machine().map(silent)),
        "describe" if format == "json" => case.time(&|| machine::write_json(&case.machine()?)),
        "describe" => case.time(&|| Ok(report::machine(&case.machine()?).into())),
        "features" => case.time(&|| {
            let (features, _) = vertex_table::read_features(&Source::read(tasks)?, None)?;
            json(analysis::cluster(&analysis::similarity_graph(&features, &Default::default())?, &Default::default()))
        }),
        "capacity" => case.time(&|| {
            let mut options = case.options.clone();
            options.preset = Preset::Fast;
            choice::<StudyFormat>("format", format)?.write(&planning::capacity(&study::read(tasks)?, &options)?)
        }),
        "capture" => case.time(&|| {
            let traffic = launch::capture(&tasks.into(), &[], Path::new("."))?.traffic?;
            Ok(tasks::write_edge_list(&traffic))
        }),
        "probe" => case.time(&|| launch::probe(false, Path::new(".")).map(silent)),
        unknown => Err(Error::invalid(format!("there is no call {unknown}"))),
    }
}

impl Case<'_> {
    fn time(&self, call: Call) -> Result<()> {
        let (began, mut least) = (Instant::now(), f64::INFINITY);
        loop {
            let start = Instant::now();
            let output = call()?;
            least = least.min(start.elapsed().as_secs_f64());
            if began.elapsed().as_secs_f64() >= self.seconds {
                eprintln!("{least}");
                return std::io::stdout().write_all(&output).map_err(Error::invalid);
            }
        }
    }

    fn job(&self) -> Result<Job> {
        tasks::read(self.tasks, &Default::default())
    }

    fn machine(&self) -> Result<Machine> {
        let mut reading = machine::ReadOptions::default();
        reading.only_free = self.call == "select";
        Ok(machine::read(self.machine, &reading)?.machine)
    }

    fn planning(&self) -> Result<()> {
        let (job, machine, options) = (&self.job()?, &self.machine()?, &self.options);
        let answer = || match self.call {
            "plan" => rhomap::plan(job, machine, options).map(Answer::Plan),
            "select" => planning::select(job, machine, options).map(Answer::Selection),
            "replan" => {
                let previous = read_previous(&Source::read(self.placement)?, &job.graph, machine)?;
                planning::replan(job, machine, &previous, &Default::default(), options).map(Answer::Replan)
            }
            _ => {
                let placement = placement::read(self.placement, &job.graph, machine)?;
                rhomap::evaluate(job, machine, placement, options).map(Answer::Plan)
            }
        };
        let format: PlanFormat = choice("format", self.format)?;
        let write = |answer: &Answer| format.write(job, machine, answer, options, false);
        match (self.call == "write").then(answer).transpose()? {
            Some(known) => self.time(&|| write(&known)),
            None => self.time(&|| write(&answer()?)),
        }
    }

    fn analysis(&self) -> Result<()> {
        let graph = &self.job()?.graph;
        let groups = vec![0; graph.task_count()];
        self.time(&|| match self.call {
            _ if self.format == "svg" => Ok(report::html::layout_svg(graph, &analysis::layout(graph), &groups).into()),
            "spectrum" => json(analysis::spectrum(graph, &Default::default())),
            "cut" => json(analysis::cuts(graph, &Default::default())),
            "cluster" => json(analysis::cluster(graph, &Default::default())),
            _ => json(analysis::centrality(graph, &Default::default())),
        })
    }

    fn arrays(&self) -> Result<()> {
        let content = std::fs::read(self.tasks).map_err(Error::invalid)?;
        let (ends, bytes) = content.split_at(if self.call == "edges" { content.len() / 2 } else { 0 });
        let ends: Vec<u32> = ends.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect();
        let bytes: Vec<f64> = bytes.as_chunks().0.iter().map(|&word| f64::from_ne_bytes(word)).collect();
        let count = if ends.is_empty() { self.size.isqrt() } else { self.size };
        let flow = |(at, &bytes): (usize, &f64)| {
            let (source, target) = match ends.get(at) {
                Some(&source) => (source, ends[ends.len() / 2 + at]),
                None => ((at / count) as u32, (at % count) as u32),
            };
            Flow { source, target, bytes, messages: 0.0 }
        };
        let flows = || bytes.iter().enumerate().map(flow).collect();
        self.time(&|| TaskGraph::from_flows(count, flows(), Measure::Bytes).map(silent))
    }

    fn launch(&self) -> Result<()> {
        let mut options = launch::LaunchOptions::default();
        let plan = || StoredPlan::read(&Source::read(self.placement)?);
        if self.call == "run" {
            options.launcher = Some(Launcher::Slurm);
            return self.time(&|| launch::dry_run(&plan()?, &options, &["true".into()]).map(silent));
        }
        (options.launcher, options.program) = (Some(Launcher::OpenMpi5), Some(self.tasks.display().to_string()));
        self.time(&|| launch::verify(&plan()?, &options).map(silent))
    }
}

fn silent<T>(result: T) -> Vec<u8> {
    drop(std::hint::black_box(result));
    Vec::new()
}

fn json(result: Result<impl serde::Serialize>) -> Result<Vec<u8>> {
    serde_json::to_vec(&result?).map_err(Error::invalid)
}
