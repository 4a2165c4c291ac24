//! How a plan leaves: in the chosen format, with the summary on standard error.

use clap::ValueEnum;
use rhomap::{Job, Machine, Plan, Result, formats, report};
use tracing::info_span;

use super::{OutputArgs, terminal};

#[derive(clap::Args)]
pub struct PlanOutput {
    /// What to write [default: by the extension of --output, or else table]
    #[arg(short, long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Where each task goes and what that costs, for people
    Table,
    /// Line i holds the slot of task i
    Map,
}

impl PlanOutput {
    pub fn emit(&self, job: &Job, machine: &Machine, plan: &Plan) -> Result<()> {
        let phase = info_span!("write").entered();
        let format = self.format();
        let content = match format {
            Format::Table => report::table(job, machine, plan).into_bytes(),
            Format::Map => formats::placement::write_map(&plan.placement),
        };
        self.output.write(content)?;
        drop(phase);
        // The table ends with the summary, which nobody wants to see twice.
        if format != Format::Table || self.output.path().is_some() || !terminal::streams_are_one() {
            terminal::say(&report::summary(job, machine, plan));
        }
        Ok(())
    }

    fn format(&self) -> Format {
        let by_extension = || Format::from_str(self.output.path()?.extension()?.to_str()?, true).ok();
        self.format.or_else(by_extension).unwrap_or(Format::Table)
    }
}
