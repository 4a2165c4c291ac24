//! What must hold of whatever a parser lets through: it can be planned, and the plan is valid and survives its files.

use std::path::Path;
use std::sync::LazyLock;

use rhomap::formats::{Source, machine, placement, tasks};
use rhomap::graph::Measure;
use rhomap::planning::{Migration, Previous, replan, select};
use rhomap::report::{Answer, PlanFormat};
use rhomap::{Job, Machine, Objective, Options, Preset, TaskGraph};
use strum::VariantNames;

use crate::input::Input;

/// The most tasks or slots that are planned.
pub const SMALL: usize = 300;

pub const MACHINE_TEXTS: [&str; 3] = [
    "[[nodes]]\nhosts = 'n[1-2],a'\nswitch = 'top/x'\nsockets = 2\ncores_per_socket = 2\nthreads_per_core = 2\ngpus = 2\n\
     memory = '64 GiB'\nfeatures = ['avx512']\nnic_bandwidth = '1 GB/s'\n\
     [[nodes]]\nhosts = 'b,mid1'\nswitch = 'top/y'\ncores_per_socket = 3\nspeed = 1.5\nnic_bandwidth = '2 GB/s'",
    "[[nodes]]\nhosts = 'n[1-4],a,b'\ncores_per_socket = 2\n[network]\ntorus = [3, 2]\nbandwidth = '1 GB/s'",
    "[[nodes]]\nhosts = 'n[1-2]'\ncores_per_socket = 1",
];

pub static MACHINES: LazyLock<[Machine; 3]> = LazyLock::new(|| {
    let parse = |text| machine::parse(&Source::new("m.toml", text), Path::new(""), &Default::default());
    MACHINE_TEXTS.map(|text| parse(text).unwrap().machine)
});

pub static JOBS: LazyLock<[Job; 4]> = LazyLock::new(|| {
    let texts = [
        "edges = [[0, 1, 5], [1, 2, 7]]",
        "edges = [['a', 'b', 3], ['c', 'd', 1], ['a', 'd', 2]]\nloads = [1, 2.5, 0, 1]",
        "pattern = 'stencil:4x3'",
        "pattern = 'ring:2'\ncpus_per_task = 2\ngpus_per_task = 1\nmemory_per_task = '1 GiB'",
    ];
    texts.map(|text| tasks::parse(&Source::new("j.toml", text), &Default::default()).unwrap())
});

pub fn fast() -> Options {
    let mut options = Options::default();
    options.preset = Preset::Fast;
    options
}

pub fn job(input: &Input, job: &Job) {
    if job.graph.task_count() > SMALL {
        return;
    }
    graph(&job.graph);
    if input.one_in(8) {
        edge_list(&job.graph);
        plan(input, job, input.pick(MACHINES.each_ref()));
    }
}

fn graph(graph: &TaskGraph) {
    let is_amount = |number: f64| number.is_finite() && number >= 0.0;
    assert!(graph.loads().iter().copied().all(is_amount));
    for task in 0..graph.task_count() {
        assert!(graph.row(task).0.is_sorted_by(|a, b| a < b));
        for (other, weight) in graph.neighbours(task) {
            assert!(other as usize != task && is_amount(weight));
            let (tasks, weights) = graph.row(other as usize);
            assert_eq!(weights[tasks.binary_search(&(task as u32)).unwrap()], weight);
        }
    }
}

fn edge_list(graph: &TaskGraph) {
    if graph.names().is_none() && graph.measure() == Measure::Bytes && graph.pairs().all(|pair| pair.2 < 1e99) {
        let source = Source::new("written.csv", tasks::write_edge_list(graph));
        let read = tasks::parse(&source, &Default::default()).unwrap().graph;
        let talking = |graph: &TaskGraph| graph.pairs().filter(|pair| pair.2 > 0.0).count();
        assert_eq!((read.task_count(), talking(&read)), (graph.task_count(), talking(graph)));
    }
}

pub fn machine(input: &Input, machine: &Machine) {
    let slots = machine.slot_count();
    if slots > SMALL {
        return;
    }
    let [a, b] = [(); 2].map(|()| input.below(slots) as u32);
    assert!(machine.distance(a, b) >= 0.0);
    if input.one_in(8) {
        rhomap::report::machine(machine);
        machine::write_json(machine).unwrap();
        plan(input, input.pick(JOBS.each_ref()), machine);
    }
}

fn plan(input: &Input, job: &Job, machine: &Machine) {
    let mut options = fast();
    (options.spread, options.imbalance) = (input.one_in(4), input.pick([0.0, 0.03, 0.03, 1.0]));
    if input.one_in(6) {
        options.objective = Objective::Time;
    }
    let answer = match input.one_in(5) {
        true => select(job, machine, &options).map(Answer::Selection),
        false => rhomap::plan(job, machine, &options).map(Answer::Plan),
    };
    let Ok(answer) = answer else { return };
    let report = &answer.plan().report;
    assert!(report.breaches.is_empty(), "{:?}", report.breaches);
    assert!(report.cost.is_finite() && report.lower_bound <= report.cost * (1.0 + 1e-6) + 1e-300, "{report:?}");
    let scored = rhomap::evaluate(job, machine, answer.plan().placement.clone(), &options).unwrap().report;
    assert_eq!(scored.cost, report.cost);
    assert!(scored.breaches.is_empty() || !matches!(answer, Answer::Plan(_)), "{:?}", scored.breaches);
    written(input, job, machine, &answer);
    if input.one_in(4) {
        let smaller = machine.without_slots(&answer.plan().placement.slots[..1]).unwrap();
        mended(input, job, &smaller, &Previous::new(answer.plan(), machine, &smaller));
    }
}

pub fn mended(input: &Input, job: &Job, machine: &Machine, previous: &Previous) {
    let migration = Migration { max_moves: input.pick([None, Some(2)]), cost: None };
    if let Ok(mended) = replan(job, machine, previous, &migration, &fast()) {
        Answer::Replan(mended).table(job, machine);
    }
}

pub fn written(input: &Input, job: &Job, machine: &Machine, answer: &Answer) {
    answer.summary(job, machine);
    let any: PlanFormat = PlanFormat::VARIANTS[input.below(PlanFormat::VARIANTS.len())].parse().unwrap();
    let _ = any.write(job, machine, answer, &fast(), true);
    let readable = input.pick([PlanFormat::Json, PlanFormat::Map, PlanFormat::Csv, PlanFormat::Rankfile]);
    let Ok(text) = readable.write(job, machine, answer, &fast(), true) else {
        return assert_eq!(readable, PlanFormat::Rankfile);
    };
    match placement::parse(&Source::new("written", text), &job.graph, machine) {
        Ok(read) => assert_eq!(read.slots, answer.plan().placement.slots, "{readable}"),
        Err(error) => panic!("our {readable} is refused: {error}"),
    }
}
