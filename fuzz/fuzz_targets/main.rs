//! One libFuzzer program for every parser and the C interface. `RHOMAP_FUZZ` names the target.

#![no_main]

// The C interface builds no Rust library, so its modules are compiled in.
#[path = "../../bindings/c/src/arguments.rs"]
mod arguments;
#[path = "../../bindings/c/src/constraint.rs"]
mod constraint;
#[path = "../../bindings/c/src/job.rs"]
mod job;
#[path = "../../bindings/c/src/machine.rs"]
mod machine;
#[path = "../../bindings/c/src/options.rs"]
mod options;
#[path = "../../bindings/c/src/plan.rs"]
mod plan;
#[path = "../../bindings/c/src/planning.rs"]
mod planning;
#[path = "../../bindings/c/src/status.rs"]
mod status;

mod c_calls;
mod checks;
mod faults;
mod input;
mod mutate;
mod parsers;

use std::sync::LazyLock;

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use rhomap::formats::machine::MachineFormat;
use rhomap::formats::tasks::Format;

use input::Input;

type Target = (&'static str, fn(&Input));

const TARGETS: [Target; 24] = [
    ("metis", |input| parsers::tasks(input, Format::Metis)),
    ("scotch", |input| parsers::tasks(input, Format::Scotch)),
    ("mtx", |input| parsers::tasks(input, Format::Mtx)),
    ("edges", |input| parsers::tasks(input, input.pick([Format::Csv, Format::Edges, Format::Names]))),
    ("dense", |input| parsers::tasks(input, Format::Dense)),
    ("prof", |input| parsers::tasks(input, Format::OpenMpi)),
    ("gml", |input| parsers::tasks(input, Format::Gml)),
    ("job", |input| parsers::tasks(input, Format::Job)),
    ("pattern", parsers::pattern),
    ("tables", parsers::tables),
    ("study", parsers::study),
    ("map", parsers::map),
    ("rankfile", parsers::rankfile),
    ("plan", parsers::stored_plan),
    ("machine", |input| parsers::machine(input, MachineFormat::Toml)),
    ("tgt", |input| parsers::machine(input, MachineFormat::Tgt)),
    ("hwloc", |input| parsers::machine(input, MachineFormat::Hwloc)),
    ("slurm", |input| parsers::machine(input, MachineFormat::Slurm)),
    ("yaml", |input| parsers::machine(input, MachineFormat::SlurmYaml)),
    ("hostfile", |input| parsers::machine(input, MachineFormat::Hostfile)),
    ("allocation", parsers::allocation),
    ("hostlist", parsers::hostlist),
    ("units", parsers::units),
    ("c", c_calls::run),
];

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("RHOMAP_FUZZ").unwrap_or_default();
    let found = TARGETS.into_iter().find(|target| target.0 == wanted);
    found.unwrap_or_else(|| panic!("set RHOMAP_FUZZ to one of {:?}", TARGETS.map(|target| target.0)))
});

fuzz_target!(init: faults::prepare(TARGET.0), |bytes: &[u8]| -> Corpus {
    faults::watch(TARGET.0, bytes, || TARGET.1(&Input::new(bytes)))
});

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| { mutate::mutate(bytes, size, most, seed) });
