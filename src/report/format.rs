//! Every way to write a plan or a study, by the names that `--format`, C and Python share.

use std::path::Path;
use std::str::FromStr;

use strum::{Display, EnumMessage, EnumString, VariantNames};

use super::{Answer, html};
use crate::formats::launcher::{Launcher, Ranks};
use crate::formats::plan::{self, StoredPlan};
use crate::formats::{hostlist, placement, shares, simgrid, study};
use crate::planning::study::StudyReport;
use crate::{Job, Machine, Options, Result, launch};

/// A way to write a plan.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, EnumMessage, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum PlanFormat {
    /// Where each task goes and what that costs, for people
    #[default]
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
    #[strum(to_string = "rankfile", serialize = "openmpi", serialize = "openmpi4", serialize = "openmpi5")]
    Rankfile,
    /// A machine file for MPICH's Hydra
    #[strum(to_string = "hydra", serialize = "mpich")]
    Hydra,
    /// A SLURM_HOSTFILE with each rank's CPUs
    #[strum(to_string = "slurm", serialize = "srun")]
    Slurm,
    /// Cray MPICH's MPICH_RANK_ORDER
    Cray,
    /// A machine file for Intel MPI
    Intel,
    /// A host file for Flux's --taskmap
    Flux,
}

impl PlanFormat {
    /// The one that the extension names, or else the table.
    pub fn of(path: &Path) -> Self {
        format_of(path).unwrap_or_default()
    }

    /// The launchers that read it.
    pub fn launchers(self) -> &'static [Launcher] {
        match self {
            Self::Rankfile => &[Launcher::OpenMpi4, Launcher::OpenMpi5],
            Self::Hydra => &[Launcher::Hydra],
            Self::Slurm => &[Launcher::Slurm],
            Self::Cray => &[Launcher::Cray],
            Self::Intel => &[Launcher::Intel],
            Self::Flux => &[Launcher::Flux],
            _ => &[],
        }
    }

    /// The content, for a plan that was made with `options`.
    ///
    /// # Errors
    /// If the format cannot express the plan. A launcher's refuses shared cores, unless `oversubscribe` allows them.
    pub fn write(
        self,
        job: &Job,
        machine: &Machine,
        answer: &Answer,
        options: &Options,
        oversubscribe: bool,
    ) -> Result<Vec<u8>> {
        let placed = &answer.plan().placement;
        Ok(match self {
            Self::Table => answer.table(job, machine).into(),
            Self::Map => placement::write_map(placed),
            Self::Shares => shares::write_list(machine, placed),
            Self::SharesMetis => shares::write_metis(machine, placed),
            Self::Simgrid => simgrid::write_platform(machine)?,
            Self::SimgridHosts => simgrid::write_hosts(machine, placed)?,
            Self::Json => plan::write_json_with(&job.graph, machine, answer.plan(), answer)?,
            Self::Hostlist => (hostlist::compress(placed.hosts(machine).map(|host| &host.name)) + "\n").into(),
            Self::Csv => plan::write_csv(&job.graph, machine, placed),
            Self::Html => html::plan_page(job, machine, answer.plan(), options)?.into(),
            Self::Rankfile | Self::Hydra | Self::Slurm | Self::Cray | Self::Intel | Self::Flux => {
                let mut setup = launch::setup_here("FILE")?;
                setup.oversubscribe = oversubscribe;
                self.launchers()[0].file(&Ranks::new(&StoredPlan::new(&job.graph, machine, placed), &setup)?)?.into()
            }
        })
    }
}

/// A way to write a capacity study's results.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, EnumMessage, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum StudyFormat {
    /// The candidates, losses and scaling curves, for people
    #[default]
    Table,
    /// One row for each candidate
    Csv,
    /// One row for each host or switch that might be lost
    LossesCsv,
    /// One row for each point of the scaling curves
    ScalingCsv,
    /// Everything
    Json,
    /// A page with the Pareto plot, the scaling curves and the tables
    Html,
}

impl StudyFormat {
    /// The one that the extension names, or else the table.
    pub fn of(path: &Path) -> Self {
        format_of(path).unwrap_or_default()
    }

    /// The content.
    pub fn write(self, found: &StudyReport) -> Result<Vec<u8>> {
        match self {
            Self::Table => Ok(super::study_table(found).into()),
            Self::Csv => study::write_candidates_csv(found),
            Self::LossesCsv => study::write_losses_csv(found),
            Self::ScalingCsv => study::write_scaling_csv(found),
            Self::Json => study::write_json(found),
            Self::Html => Ok(html::study_page(found).into()),
        }
    }
}

/// The format that the extension of `path` names.
pub fn format_of<T: FromStr>(path: &Path) -> Option<T> {
    path.extension()?.to_str()?.parse().ok()
}
