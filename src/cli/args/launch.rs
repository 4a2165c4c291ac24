//! The arguments of the commands that start a plan.

use std::path::PathBuf;

use rhomap::Result;
use rhomap::formats::Source;
use rhomap::formats::launcher::Launcher;
use rhomap::formats::plan::StoredPlan;
use rhomap::launch::LaunchOptions;

use super::choice;

#[derive(clap::Args)]
pub struct LaunchArgs {
    /// A plan that was written with --format json
    plan: PathBuf,
    /// The kind of launcher [default: the mpirun on the PATH, or else srun or flux]
    #[arg(long, value_name = "KIND", value_parser = choice::<Launcher>())]
    launcher: Option<Launcher>,
    /// The launcher's program, if it is not the first of its kind on the PATH
    #[arg(long, value_name = "PROGRAM")]
    launcher_program: Option<String>,
    /// One more argument for the launcher, such as --mpi=pmix; may be repeated
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    launcher_arg: Vec<String>,
    #[command(flatten)]
    sharing: SharingArgs,
    #[command(flatten)]
    work: WorkArgs,
}

#[derive(clap::Args)]
pub struct SharingArgs {
    /// Let a launcher start ranks that share a core
    #[arg(long)]
    pub oversubscribe: bool,
}

#[derive(clap::Args)]
pub struct WorkArgs {
    /// A folder that all hosts see, for temporary files [default: the current one]
    #[arg(long, value_name = "FOLDER")]
    work_dir: Option<PathBuf>,
}

impl WorkArgs {
    pub fn folder(self) -> PathBuf {
        self.work_dir.unwrap_or_default()
    }
}

impl LaunchArgs {
    pub fn load(self) -> Result<(StoredPlan, LaunchOptions)> {
        let mut options = LaunchOptions::default();
        options.launcher = self.launcher;
        options.program = self.launcher_program;
        options.arguments = self.launcher_arg;
        options.oversubscribe = self.sharing.oversubscribe;
        options.work_dir = self.work.folder();
        Ok((StoredPlan::read(&Source::read(&self.plan)?)?, options))
    }
}
