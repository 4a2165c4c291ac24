//! How a plan leaves: in the chosen format, with the summary on standard error.

use clap::ValueEnum;
use rhomap::formats::launcher::Launcher;
use rhomap::formats::plan::StoredPlan;
use rhomap::{Error, Job, Machine, Options, Plan, Result, formats, report};
use serde::Serialize;
use tracing::info_span;

use super::launcher_output::{self, SharingArgs};
use super::{OutputArgs, terminal};

#[derive(clap::Args)]
pub struct PlanOutput {
    /// What to write [default: by the extension of --output, or else table]
    #[arg(short, long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    sharing: SharingArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Where each task goes and what that costs, for people
    Table,
    /// Line i holds the slot of task i
    Map,
    /// Line i holds the share of the work that task i should take
    Shares,
    /// Those shares as target weights for gpmetis -tpwgts
    SharesMetis,
    /// The machine as a platform for SimGrid's smpirun
    Simgrid,
    /// The host file that goes with that platform
    SimgridHosts,
    /// The plan and its figures, for programs and for `run`, `verify` and `replan`
    Json,
    /// The hosts in use, as a Slurm hostlist
    Hostlist,
    /// A row for each task
    Csv,
    /// A page with pictures of the machine, the traffic and the links
    Html,
    /// A rankfile for Open MPI 4 and 5
    #[value(aliases = ["openmpi", "openmpi4", "openmpi5"])]
    Rankfile,
    /// A machine file for MPICH's Hydra
    #[value(alias = "mpich")]
    Hydra,
    /// A SLURM_HOSTFILE with each rank's CPUs
    #[value(alias = "srun")]
    Slurm,
    /// Cray MPICH's MPICH_RANK_ORDER
    Cray,
    /// A machine file for Intel MPI
    Intel,
    /// A host file for Flux's --taskmap
    Flux,
}

/// What a command has to say beyond the plan.
#[derive(Default)]
pub struct Addition<T> {
    /// Join the JSON plan's.
    pub fields: T,
    /// Goes before the table.
    pub heading: String,
    /// Goes after the summary.
    pub summary: String,
}

impl PlanOutput {
    pub fn emit(&self, job: &Job, machine: &Machine, plan: &Plan, options: &Options) -> Result<()> {
        self.emit_with(job, machine, plan, options, Addition::<()>::default())
    }

    pub fn emit_with(
        &self,
        job: &Job,
        machine: &Machine,
        plan: &Plan,
        options: &Options,
        addition: Addition<impl Serialize>,
    ) -> Result<()> {
        let phase = info_span!("write").entered();
        let format = self.format();
        let mut commands = String::new();
        let mut for_launchers = |launchers: &[Launcher]| {
            let stored = StoredPlan::new(&job.graph, machine, &plan.placement);
            launcher_output::prepare(launchers, &stored, self.output.path(), &self.sharing, &mut commands)
        };
        let content = match format {
            Format::Table => (addition.heading + &report::table(job, machine, plan) + &addition.summary).into_bytes(),
            Format::Map => formats::placement::write_map(&plan.placement),
            Format::Shares => formats::shares::write_list(machine, &plan.placement),
            Format::SharesMetis => formats::shares::write_metis(machine, &plan.placement),
            Format::Simgrid => formats::simgrid::write_platform(machine)?,
            Format::SimgridHosts => formats::simgrid::write_hosts(machine, &plan.placement)?,
            Format::Json => formats::plan::write_json_with(&job.graph, machine, plan, &addition.fields)?,
            Format::Hostlist => {
                (formats::hostlist::compress(plan.placement.hosts(machine).map(|host| &host.name)) + "\n").into_bytes()
            }
            Format::Csv => formats::plan::write_csv(&job.graph, machine, &plan.placement),
            Format::Html => report::html::plan_page(job, machine, plan, options)?.into_bytes(),
            Format::Rankfile => for_launchers(&[Launcher::OpenMpi4, Launcher::OpenMpi5])?,
            Format::Hydra => for_launchers(&[Launcher::Hydra])?,
            Format::Slurm => for_launchers(&[Launcher::Slurm])?,
            Format::Cray => for_launchers(&[Launcher::Cray])?,
            Format::Intel => for_launchers(&[Launcher::Intel])?,
            Format::Flux => for_launchers(&[Launcher::Flux])?,
        };
        self.output.write(content)?;
        drop(phase);
        // The table ends with the summary, which nobody wants to see twice.
        if format != Format::Table || self.output.path().is_some() || !terminal::streams_are_one() {
            terminal::say(&(report::summary(job, machine, plan) + &addition.summary + &commands));
        }
        Ok(())
    }

    /// Several placements side by side, as a table or a page.
    pub fn compare(&self, job: &Job, machine: &Machine, plans: &[(&str, &Plan)], options: &Options) -> Result<()> {
        let table = report::comparison(plans);
        match self.format() {
            Format::Table => self.output.write(table.into_bytes()),
            Format::Html => {
                self.output.write(report::html::comparison_page(job, machine, plans, options)?.into_bytes())?;
                terminal::say(&table);
                Ok(())
            }
            _ => Err(Error::invalid("several placements can only be written as --format table or html")),
        }
    }

    fn format(&self) -> Format {
        let by_extension = || Format::from_str(self.output.path()?.extension()?.to_str()?, true).ok();
        self.format.or_else(by_extension).unwrap_or(Format::Table)
    }
}
