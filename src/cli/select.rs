//! `rhomap select`: chooses the hosts to ask for.

use std::process::ExitCode;

use rhomap::formats::hostlist;
use rhomap::planning::{Selection, select};
use rhomap::{Result, report};
use serde::Serialize;

use super::plan_output::Addition;
use super::{MachineArgs, PlanOutput, SolverArgs, TaskArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: TaskArgs,
    #[command(flatten)]
    output: PlanOutput,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

#[derive(Serialize)]
struct Fields<'a> {
    hostlist: &'a str,
    #[serde(flatten)]
    selection: &'a Selection,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let (machine, job, options) = (self.machine.load()?, self.tasks.load()?, self.solver.options());
        let selection = select(&job, &machine, &options)?;
        let hostlist = &hostlist::compress(&selection.hosts);
        let addition = Addition {
            fields: Fields { hostlist, selection: &selection },
            heading: format!("{}\n\n", report::text::printable(hostlist)),
            summary: report::selection_summary(&selection, hostlist),
        };
        self.output.emit_with(&job, &machine, &selection.plan, &options, addition)?;
        Ok(ExitCode::SUCCESS)
    }
}
