//! How a plan leaves: in the chosen format, with the summary on standard error.

use rhomap::formats::plan::StoredPlan;
use rhomap::report::{self, Answer, PlanFormat};
use rhomap::{Error, Job, Machine, Options, Plan, Result};
use tracing::info_span;

use super::launcher_output::{self, SharingArgs};
use super::{OutputArgs, described_choice, terminal};

#[derive(clap::Args)]
pub struct PlanOutput {
    /// What to write [default: by the extension of --output, or else table]
    #[arg(short, long, value_parser = described_choice::<PlanFormat>())]
    format: Option<PlanFormat>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    sharing: SharingArgs,
}

impl PlanOutput {
    pub fn emit(&self, job: &Job, machine: &Machine, answer: &Answer, options: &Options) -> Result<()> {
        let phase = info_span!("write").entered();
        let format = self.format();
        let mut commands = String::new();
        let content = match format.launchers() {
            [] => format.write(job, machine, answer, options, self.sharing.oversubscribe)?,
            launchers => {
                let stored = StoredPlan::new(&job.graph, machine, &answer.plan().placement);
                launcher_output::prepare(launchers, &stored, self.output.path(), &self.sharing, &mut commands)?
            }
        };
        self.output.write(content)?;
        drop(phase);
        // The table ends with the summary, which nobody wants to see twice.
        if format != PlanFormat::Table || self.output.path().is_some() || !terminal::streams_are_one() {
            terminal::say(&(answer.summary(job, machine) + &commands));
        }
        Ok(())
    }

    /// Several placements side by side, as a table or a page.
    pub fn compare(&self, job: &Job, machine: &Machine, plans: &[(&str, &Plan)], options: &Options) -> Result<()> {
        let table = report::comparison(plans);
        match self.format() {
            PlanFormat::Table => self.output.write(table.into_bytes()),
            PlanFormat::Html => {
                self.output.write(report::html::comparison_page(job, machine, plans, options)?.into_bytes())?;
                terminal::say(&table);
                Ok(())
            }
            _ => Err(Error::invalid("several placements can only be written as --format table or html")),
        }
    }

    fn format(&self) -> PlanFormat {
        self.format.or(self.output.path().map(PlanFormat::of)).unwrap_or(PlanFormat::Table)
    }
}
