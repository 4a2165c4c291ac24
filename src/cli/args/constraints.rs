//! The arguments that say what every task needs.

use std::num::NonZero;

use rhomap::formats::units::Dimension;
use rhomap::limits::Constraint;
use rhomap::{Error, Job, Machine, Result, launch};

const SLURM_CPUS: &str = "SLURM_CPUS_PER_TASK";

#[derive(clap::Args)]
#[command(next_help_heading = "Constraints")]
pub struct ConstraintArgs {
    /// Neighbouring cores of one kind for each task [default: the job file's, or SLURM_CPUS_PER_TASK, or 1]
    #[arg(short, long, value_name = "N")]
    cpus_per_task: Option<NonZero<u32>>,
    /// Memory for each task, such as 4GiB
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory_per_task: Option<u64>,
    /// GPUs for each task, of which it gets the nearest
    #[arg(long, value_name = "N")]
    gpus_per_task: Option<u32>,
    /// Features that every host in use must have
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    features: Vec<String>,
}

impl ConstraintArgs {
    /// These go before what the job says of all tasks, but not before what it says of some.
    pub fn apply(&self, job: &mut Job, machine: &Machine) -> Result<()> {
        let mut for_all = Constraint {
            cpus: self.cpus_per_task.map(NonZero::get),
            memory: self.memory_per_task,
            gpus: self.gpus_per_task,
            features: self.features.clone(),
            ..Constraint::default()
        };
        if !job
            .constraints
            .iter()
            .chain([&for_all])
            .any(|constraint| constraint.tasks.is_none() && constraint.cpus.is_some())
        {
            for_all.cpus = cpus_from_slurm(machine)?;
        }
        if for_all != Constraint::default() {
            job.constraints.push(for_all);
        }
        Ok(())
    }
}

fn cpus_from_slurm(machine: &Machine) -> Result<Option<u32>> {
    let Some(text) = std::env::var(SLURM_CPUS).ok().filter(|text| !text.trim().is_empty()) else { return Ok(None) };
    let cpus: NonZero<u32> = (text.trim().parse())
        .map_err(|_| Error::invalid(format!("{SLURM_CPUS} is {text:?}, but must be a whole number above 0")))?;
    Ok(Some(launch::slots_for_slurm_cpus(cpus.get(), machine)).filter(|&cpus| cpus > 1).inspect(|cpus| {
        tracing::warn!("each task gets {cpus} slots, as {SLURM_CPUS} says; --cpus-per-task overrides it");
    }))
}

fn bytes(text: &str) -> Result<u64> {
    Ok(Dimension::Bytes.parse("the size", text)?.round() as u64)
}
