//! The command line: one file for each subcommand. `args` has what they share, and `terminal` the streams.

mod args;
mod bind;
mod capacity;
mod capture;
mod centrality;
mod cluster;
mod completions;
mod cut;
mod eval;
mod init;
mod machine;
mod man;
mod plan;
mod probe;
mod replan;
mod run;
mod select;
mod spectrum;
mod terminal;
mod verify;

use std::process::ExitCode;

use clap::{ArgAction, Parser, Subcommand};
use rhomap::{Error, Result};

const AFTER_HELP: &str = "For a first plan, run `rhomap init` in an empty folder.

Exit status: 0 done, 1 no valid placement, 2 bad usage or input.";

/// Plans where the processes of a parallel job run on a heterogeneous cluster.
#[derive(Parser)]
#[command(name = "rhomap", version, after_help = AFTER_HELP)]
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
    /// Describe this host as a machine file; under srun or mpirun, all hosts
    Probe(probe::Args),
    /// Draw a machine, with its capacities
    Machine(machine::Args),
    /// Start a job, with every rank bound as planned
    Run(run::Args),
    /// Check that a launch puts every rank where the plan says
    Verify(verify::Args),
    /// Bind one rank and become its program; launch commands call this
    Bind(bind::Args),
    /// Predict the time and price of jobs on many possible clusters
    Capacity(capacity::Args),
    /// Show the potential, eigenvalues and Fiedler vector of a job or a machine
    Spectrum(spectrum::Args),
    /// Find where a job's traffic is weakest
    Cut(cut::Args),
    /// Divide a job, or a table of features, into clusters
    Cluster(cluster::Args),
    /// Rank tasks by how central they are to the traffic
    Centrality(centrality::Args),
    /// Write a commented job and machine to start from
    Init(init::Args),
    /// Write a shell's completion script
    Completions(completions::Args),
    /// Write the manual pages
    Man(man::Args),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Plan(args) => args.run(),
            Self::Eval(args) => args.run(),
            Self::Select(args) => args.run(),
            Self::Replan(args) => args.run(),
            Self::Capture(args) => args.run(),
            Self::Probe(args) => args.run(),
            Self::Machine(args) => args.run(),
            Self::Run(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Bind(args) => args.run(),
            Self::Capacity(args) => args.run(),
            Self::Spectrum(args) => args.run(),
            Self::Cut(args) => args.run(),
            Self::Cluster(args) => args.run(),
            Self::Centrality(args) => args.run(),
            Self::Init(args) => args.run(),
            Self::Completions(args) => args.run(),
            Self::Man(args) => args.run(),
        }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    rhomap::launch::catch_interrupts();
    terminal::set_quiet(cli.quiet);
    let phases = terminal::phases::watch(cli.verbose, cli.quiet);
    // Every rank of a job runs `bind` at once.
    let threads = if matches!(cli.command, Command::Bind(_)) { 1 } else { cli.threads.unwrap_or(0) };
    let outcome = rhomap::with_threads(threads, || cli.command.run());
    phases.print_times();
    outcome.unwrap_or_else(|error| {
        terminal::complain(&error);
        ExitCode::from(if matches!(error, Error::Infeasible(_) | Error::NoneFound(_)) { 1 } else { 2 })
    })
}
