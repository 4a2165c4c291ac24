//! `rhomap verify`: checks that a launch puts every rank where the plan says.

use std::process::ExitCode;

use rhomap::Result;
use rhomap::launch::{self, Verdict};
use rhomap::text::{columns, counted, printable, ranges};

use super::args::{LaunchArgs, OutputArgs};
use super::terminal;

const DIFFERENCES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let (plan, options) = self.launch.load()?;
        let verdict = launch::verify(&plan, &options)?;
        let rows = verdict.ranks.iter().flatten().map(|seen| {
            let result = if seen.difference.is_some() { "differs" } else { "as planned" };
            [seen.rank.to_string(), seen.host.clone(), ranges(seen.cpus.iter().copied()), result.into()]
        });
        self.output.write(columns(["rank", "host", "cpus", "result"], rows))?;
        if !verdict.passed() {
            terminal::say_always(&failure(&verdict));
            return Ok(ExitCode::FAILURE);
        }
        terminal::say(&format!(
            "{} started {} as planned",
            verdict.launcher.title(),
            counted(plan.task_count(), "rank")
        ));
        Ok(ExitCode::SUCCESS)
    }
}

fn failure(verdict: &Verdict) -> String {
    let (launcher, differences) = (verdict.launcher.title(), verdict.differences());
    let (wrong, all) = (differences.clone().count(), counted(verdict.ranks.len(), "rank"));
    let mut text = format!("error: under {launcher}, {wrong} of {all} did not start as planned\n");
    if verdict.status != 0 {
        text += &format!("  the launcher ended with status {}\n", verdict.status);
    }
    text.extend(differences.take(DIFFERENCES_SHOWN).map(|(rank, what)| format!("  rank {rank} {}\n", printable(what))));
    text
}
