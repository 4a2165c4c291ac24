//! The command line: one file for each subcommand, and one for each group of arguments that they share.

mod analysis_args;
mod balance_args;
mod bind;
mod capacity;
mod capture;
mod centrality;
mod cluster;
mod completions;
mod constraint_args;
mod cut;
mod eval;
mod init;
mod launch_args;
mod launcher_output;
mod machine;
mod machine_args;
mod man;
mod output_args;
mod phases;
mod plan;
mod plan_output;
mod probe;
mod progress;
mod replan;
mod run;
mod select;
mod solver_args;
mod spectrum;
mod task_args;
mod terminal;
mod timing_args;
mod traffic_args;
mod verify;

use std::process::ExitCode;
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Parser, Subcommand};
use rhomap::report::text::printable;
use rhomap::{Error, Result};

use balance_args::BalanceArgs;
use machine_args::MachineArgs;
use output_args::OutputArgs;
use plan_output::PlanOutput;
use solver_args::SolverArgs;
use task_args::TaskArgs;
use traffic_args::TrafficArgs;

/// Plans where the processes of a parallel job run on a heterogeneous cluster.
#[derive(Parser)]
#[command(name = "rhomap", version, after_help = "Exit status: 0 done, 1 no valid placement, 2 bad usage or input.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use; the result does not depend on it [default: one per core]
    #[arg(long, global = true, value_name = "N", help_heading = "Common options")]
    threads: Option<usize>,
    /// Show the time of each phase; twice for finer phases
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Common options")]
    verbose: u8,
    /// Leave out the summary, notes and progress
    #[arg(short, long, global = true, conflicts_with = "verbose", help_heading = "Common options")]
    quiet: bool,
}

// Only the chosen command's arguments are built, which keeps start-up short. A doc comment on a struct of
// arguments would replace the command's own.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Place a job's tasks on a machine
    Plan(plan::Args),
    /// Score a placement from anywhere
    Eval(eval::Args),
    /// Choose the hosts to ask for, from the free part of a cluster
    Select(select::Args),
    /// Mend a running plan after a change, with few moves
    Replan(replan::Args),
    /// Record the traffic of an Open MPI program
    Capture(capture::Args),
    /// Start a job, with every rank bound as planned
    Run(run::Args),
    /// Check that a launch puts every rank where the plan says
    Verify(verify::Args),
    /// Bind one rank and become its program; launch commands call this
    Bind(bind::Args),
    /// Predict the time and price of jobs on many possible clusters
    Capacity(capacity::Args),
    /// Draw a machine, with its capacities
    Machine(machine::Args),
    /// Describe this host as a machine file; under srun or mpirun, all hosts
    Probe(probe::Args),
    /// Write a commented job and machine to start from
    Init(init::Args),
    /// Write a shell's completion script
    Completions(completions::Args),
    /// Write the manual pages
    Man(man::Args),
    /// Show the potential, eigenvalues and Fiedler vector of a job or a machine
    Spectrum(spectrum::Args),
    /// Find where a job's traffic is weakest
    Cut(cut::Args),
    /// Divide a job, or a table of features, into clusters
    Cluster(cluster::Args),
    /// Rank tasks by how central they are to the traffic
    Centrality(centrality::Args),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Plan(args) => args.run(),
            Self::Eval(args) => args.run(),
            Self::Select(args) => args.run(),
            Self::Replan(args) => args.run(),
            Self::Spectrum(args) => args.run(),
            Self::Cut(args) => args.run(),
            Self::Cluster(args) => args.run(),
            Self::Centrality(args) => args.run(),

            Self::Capture(args) => args.run(),
            Self::Run(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Bind(args) => args.run(),
            Self::Capacity(args) => args.run(),
            Self::Machine(args) => args.run(),
            Self::Probe(args) => args.run(),
            Self::Init(args) => args.run(),
            Self::Completions(args) => args.run(),
            Self::Man(args) => args.run(),
        }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    terminal::set_quiet(cli.quiet);
    let phases = phases::watch(cli.verbose, cli.quiet);
    // Every rank of a job runs `bind` at once.
    let threads = if matches!(cli.command, Command::Bind(_)) { 1 } else { cli.threads.unwrap_or(0) };
    let outcome = rhomap::with_threads(threads, || cli.command.run());
    phases.print_times();
    outcome.unwrap_or_else(|error| {
        terminal::say_always(&format!("error: {}", printable(&error.to_string())));
        ExitCode::from(if matches!(error, Error::Infeasible(_) | Error::NoneFound(_)) { 1 } else { 2 })
    })
}

/// The `value_parser` of an enum that derives strum's `VariantNames` and `EnumString`.
fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

/// As [`choice`], with each variant's documentation as its help, and its other spellings.
fn described_choice<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + strum::EnumMessage + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    let values = T::VARIANTS.iter().filter_map(|&name| {
        let variant: T = name.parse().ok()?;
        Some(PossibleValue::new(name).help(variant.get_documentation()?).aliases(variant.get_serializations()))
    });
    PossibleValuesParser::new(values).try_map(|name| name.parse::<T>())
}
