//! A target for each parser.

use std::path::Path;

use rhomap::Job;
use rhomap::formats::launcher::{Binding, Launcher, Ranks, Setup};
use rhomap::formats::machine::{self, MachineFormat};
use rhomap::formats::plan::{StoredPlan, read_previous};
use rhomap::formats::tasks::{self, Format};
use rhomap::formats::units::Dimension;
use rhomap::formats::{Source, hostlist, placement, study, vertex_table};
use rhomap::graph::{Measure, Pattern};
use rhomap::report::{Answer, StudyFormat};
use strum::VariantNames;

use crate::checks::{self, JOBS, MACHINES, SMALL};
use crate::input::{Input, folder};

/// The format is sometimes left to be told from the content.
fn perhaps<T>(input: &Input, format: T) -> Option<T> {
    (input.may_leave_folder() || !input.one_in(8)).then_some(format)
}

pub fn tasks(input: &Input, format: Format) {
    if input.may_be_large() || format == Format::Job && input.may_leave_folder() {
        return;
    }
    let mut options = tasks::ReadOptions::default();
    options.format = perhaps(input, format);
    options.weight = input.one_in(8).then_some(Measure::Messages);
    options.ranks = input.one_in(16).then(|| input.below(9));
    let job = tasks::parse(&input.source(), &options).ok();
    job.iter().for_each(|job| checks::job(input, job));
    if options.format.is_some() && input.one_in(24) {
        let pairs = |job: &Job| job.graph.pairs().collect::<Vec<_>>();
        let in_pieces = tasks::parse(&input.in_two_pieces(), &options).ok();
        // Blanks mean something in other formats.
        if matches!(format, Format::Metis | Format::Scotch | Format::Gml) && !input.bytes.contains(&b'"') {
            assert_eq!(in_pieces.as_ref().map(pairs), job.as_ref().map(pairs));
        }
    }
}

pub fn pattern(input: &Input) {
    let Ok(pattern) = input.text().parse::<Pattern>() else { return };
    assert_eq!(pattern.to_string().parse::<Pattern>().unwrap(), pattern);
    let ranks = input.below(SMALL);
    let pattern = input.pick([pattern.rescaled(ranks), pattern.divided_among(ranks), Ok(pattern)]);
    if let Some(pattern) = pattern.ok().filter(|pattern| pattern.task_count() <= SMALL) {
        checks::job(input, &pattern.graph().unwrap().into());
    }
}

/// Loads, potentials, labels and features.
pub fn tables(input: &Input) {
    let (source, graph) = (input.source(), &input.pick(JOBS.each_ref()).graph);
    if let Ok(potential) = vertex_table::read_potential(&source, graph) {
        assert!(potential.len() == graph.task_count() && potential.iter().all(|value| value.is_finite()));
    }
    let _ = vertex_table::read_labels(&source, graph);
    let _ = vertex_table::read_features(&source, input.pick([None, Some("label")]));
    if !input.may_be_large() {
        let mut options = tasks::ReadOptions::default();
        options.loads = Some(input.saved());
        if let Ok(job) = tasks::parse(&Source::new("t.csv", input.pick(["0,1\n1,2\n", "a,b\nb,c\n"])), &options) {
            checks::job(input, &job);
        }
    }
}

pub fn study(input: &Input) {
    if input.may_be_large() || input.may_leave_folder() {
        return;
    }
    let Ok(mut study) = study::parse(&input.source(), folder()) else { return };
    study.networks.truncate(2);
    study.losses &= study.networks.iter().all(|network| network.torus.iter().flatten().product::<u32>() <= 64);
    study.nodes.truncate(2);
    for node in &mut study.nodes {
        node.counts.retain(|&count| count as usize * node.host.shape.slots.len() <= SMALL);
        node.counts.truncate(2);
    }
    let mut jobs = study.jobs.iter().flat_map(|job| job.sizes.iter().chain([&job.job]));
    if input.one_in(4)
        && jobs.all(|job| job.graph.task_count() <= SMALL)
        && let Ok(report) = rhomap::planning::capacity(&study, &checks::fast())
    {
        rhomap::report::study_summary(&report);
        StudyFormat::VARIANTS
            .iter()
            .for_each(|name| drop(name.parse::<StudyFormat>().unwrap().write(&report).unwrap()));
    }
}

/// A placement in any format.
pub fn map(input: &Input) {
    let (source, machine) = (input.source(), input.pick(MACHINES.each_ref()));
    let job = input.pick(JOBS.each_ref());
    if let (true, Ok(previous)) = (input.one_in(8), read_previous(&source, &job.graph, machine)) {
        checks::mended(input, job, machine, &previous);
    }
    if let (Ok(placed), true) = (placement::parse(&source, &job.graph, machine), input.one_in(4)) {
        let plan = rhomap::evaluate(job, machine, placed, &checks::fast()).unwrap();
        checks::written(input, job, machine, &Answer::Plan(plan));
    }
}

/// With the comments that `rhomap bind` reads.
pub fn rankfile(input: &Input) {
    if !input.may_be_large() {
        map(input);
        let _ = input.text().contains('#').then(|| Binding::find(&input.saved(), input.below(3)));
    }
}

pub fn stored_plan(input: &Input) {
    let Ok(plan) = StoredPlan::read(&input.source()) else { return };
    let mut setup = Setup::new("file");
    setup.oversubscribe = input.one_in(2);
    if let Ok(ranks) = Ranks::new(&plan, &setup) {
        let launcher: Launcher = Launcher::VARIANTS[input.below(Launcher::VARIANTS.len())].parse().unwrap();
        let _ = (launcher.file(&ranks), launcher.instructions(&ranks), ranks.notes());
    }
    map(input);
}

fn machine_options(input: &Input) -> machine::ReadOptions {
    let mut options = machine::ReadOptions::default();
    options.threads_per_core = input.one_in(6).then(|| input.pick([0, 2]));
    options.only_free = input.one_in(3);
    options
}

pub fn machine(input: &Input, format: MachineFormat) {
    let too_large = format != MachineFormat::Hwloc && input.may_be_large();
    if too_large || format == MachineFormat::Toml && input.may_leave_folder() {
        return;
    }
    let mut options = machine_options(input);
    options.format = perhaps(input, format);
    if let Ok(loaded) = machine::parse(&input.source(), folder(), &options) {
        checks::machine(input, &loaded.machine);
    }
}

/// A Slurm job's hosts, CPUs and tasks on three lines, and then what `scontrol` says to every question.
pub fn allocation(input: &Input) {
    let parts: Vec<&str> = input.text().splitn(4, '\n').collect();
    let ([hosts, cpus, tasks, shown], false) = (&parts[..], input.may_be_large()) else { return };
    let variable = |name: &str| {
        let value = match name {
            "SLURM_JOB_NODELIST" => hosts,
            "SLURM_JOB_CPUS_PER_NODE" => cpus,
            "SLURM_TASKS_PER_NODE" => tasks,
            _ => "7",
        };
        (!value.is_empty()).then(|| value.to_string())
    };
    let answer = |_: &mut _| Ok(shown.as_bytes().to_vec());
    if let Ok(loaded) = rhomap::launch::allocation_from(variable, answer, None::<&Path>, &machine_options(input)) {
        checks::machine(input, &loaded.machine);
    }
}

pub fn hostlist(input: &Input) {
    if let Some(Ok(names)) = (!input.may_be_large()).then(|| hostlist::expand(input.text())) {
        assert_eq!(hostlist::expand(&hostlist::compress(&names)).unwrap(), names);
    }
}

pub fn units(input: &Input) {
    for dimension in [Dimension::Bytes, Dimension::Bandwidth, Dimension::Time, Dimension::Power] {
        if let Ok(value) = dimension.parse("key", input.text()) {
            assert!(value.is_finite() && value >= 0.0 && (value > 0.0 || dimension != Dimension::Bandwidth));
        }
    }
}
