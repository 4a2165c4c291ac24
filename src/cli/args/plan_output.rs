//! How a plan leaves: in the chosen format, with the summary on standard error.

use std::path::Path;

use rhomap::formats::launcher::{Launcher, Ranks};
use rhomap::formats::plan::StoredPlan;
use rhomap::report::{self, Answer, PlanFormat};
use rhomap::{Error, Job, Machine, Options, Plan, Result, launch};
use tracing::info_span;

use super::FormatArgs;
use super::launch::SharingArgs;
use crate::cli::terminal;

#[derive(clap::Args)]
pub struct PlanOutput {
    #[command(flatten)]
    output: FormatArgs<PlanFormat>,
    #[command(flatten)]
    sharing: SharingArgs,
}

impl PlanOutput {
    pub fn emit(&self, job: &Job, machine: &Machine, answer: &Answer, options: &Options) -> Result<()> {
        let phase = info_span!("write").entered();
        let format = self.output.format();
        let (content, commands) = match format.launchers() {
            [] => (format.write(job, machine, answer, options, self.sharing.oversubscribe)?, String::new()),
            launchers => {
                self.for_launchers(launchers, &StoredPlan::new(&job.graph, machine, &answer.plan().placement))?
            }
        };
        self.output.to.write(content)?;
        drop(phase);
        self.output.summarise(|| answer.summary(job, machine) + &commands);
        Ok(())
    }

    /// Several placements side by side, as a table or a page.
    pub fn compare(&self, job: &Job, machine: &Machine, plans: &[(&str, &Plan)], options: &Options) -> Result<()> {
        let table = report::comparison(plans);
        match self.output.format() {
            PlanFormat::Table => self.output.to.write(table),
            PlanFormat::Html => {
                self.output.to.write(report::html::comparison_page(job, machine, plans, options)?)?;
                terminal::say(&table);
                Ok(())
            }
            _ => Err(Error::invalid("several placements can only be written as --format table or html")),
        }
    }

    /// The file that all of `launchers` read, and their commands that use it.
    fn for_launchers(&self, launchers: &[Launcher], plan: &StoredPlan) -> Result<(Vec<u8>, String)> {
        let file = self.output.to.path().filter(|path| path.is_file() || !path.exists()).and_then(Path::to_str);
        let mut setup = launch::setup_here(file.unwrap_or_default())?;
        setup.oversubscribe = self.sharing.oversubscribe;
        let ranks = Ranks::new(plan, &setup)?;
        let commands = launchers.iter().map(|launcher| Ok(format!("\n{}", launcher.instructions(&ranks)?)));
        let commands = commands.collect::<Result<_>>()?;
        Ok((launchers[0].file(&ranks)?.into_bytes(), commands))
    }
}
