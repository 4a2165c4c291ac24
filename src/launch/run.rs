//! Starting a job as planned.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::detect::{self, Choice};
use super::work_folder::{self, WorkFolder};
use super::{process, setup_here};
use crate::formats::launcher::{LaunchCommand, Launcher, Ranks};
use crate::formats::plan::StoredPlan;
use crate::formats::write_folder;
use crate::{Error, Result, interrupt};

/// What `rhomap bind` reads.
const NOTES_FILE: &str = "ranks";

/// How to launch. The default finds the launcher, and keeps its files in the current folder.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LaunchOptions {
    /// The kind of launcher.
    pub launcher: Option<Launcher>,
    /// Its program.
    pub program: Option<String>,
    /// More arguments for it.
    pub arguments: Vec<String>,
    /// Allows ranks to share a core.
    pub oversubscribe: bool,
    /// Leaves out `rhomap bind` where the launcher can bind by itself, so that the hosts need no rhomap.
    pub unchecked: bool,
    /// A folder that all hosts see, for the launch's files.
    pub work_dir: PathBuf,
}

impl LaunchOptions {
    fn choose(&self) -> Result<Choice> {
        detect::choose(self.launcher, self.program.as_deref())
    }
}

/// A launch whose files are written. They are removed with it.
#[derive(Debug)]
pub(super) struct Launch {
    pub(super) launcher: Launcher,
    pub(super) command: LaunchCommand,
    _folder: Option<WorkFolder>,
}

/// Starts `application` as planned, waits for it, and returns the launcher's exit status.
///
/// Signals to this process go to the launcher. Without [`catch_interrupts`](super::catch_interrupts), they no longer
/// end this process afterwards.
pub fn run(plan: &StoredPlan, options: &LaunchOptions, application: &[OsString]) -> Result<u8> {
    check_application(plan, application)?;
    let launch = Launch::new(plan, options)?;
    process::supervise(launch.process().args(application)).inspect(|_| interrupt::dismiss())
}

/// The command line that [`run`] would run. Its files stay in the work folder, so that it works as it is.
pub fn dry_run(plan: &StoredPlan, options: &LaunchOptions, application: &[OsString]) -> Result<String> {
    check_application(plan, application)?;
    // Named by content, so that repeats share a folder and other plans do not.
    let mut hasher = DefaultHasher::new();
    // The allocation orders Hydra's lines.
    (plan, options.unchecked, setup_here("")?.allocation).hash(&mut hasher);
    let folder = options.work_dir.join(format!("{}{:016x}", work_folder::PREFIX, hasher.finish()));
    Ok(Launch::in_folder(plan, options, options.choose()?, &folder)?.command.shell_line(application))
}

fn check_application(plan: &StoredPlan, application: &[OsString]) -> Result<()> {
    if application.iter().any(|word| word == ":") {
        return Err(Error::invalid("launchers take the argument `:` to start another program; put it in a script"));
    }
    // A list gives the threads of nested regions, the outermost first.
    let threads = std::env::var("OMP_NUM_THREADS").ok().and_then(|list| list.split(',').next()?.trim().parse().ok());
    let fewest = plan.seats().map(|seat| seat.cpus.len()).zip(0..).min();
    match (threads, fewest) {
        (Some::<usize>(threads), Some((cpus, rank))) if threads > cpus => Err(Error::invalid(format!(
            "OMP_NUM_THREADS is {threads}, but rank {rank} is planned on {}; lower it, or plan with --cpus-per-task \
             {threads}",
            crate::text::counted(cpus, "CPU")
        ))),
        _ => Ok(()),
    }
}

impl Launch {
    pub(super) fn new(plan: &StoredPlan, options: &LaunchOptions) -> Result<Self> {
        let (chosen, folder) = (options.choose()?, WorkFolder::new(&options.work_dir)?);
        let launch = Self::in_folder(plan, options, chosen, &folder.as_given)?;
        Ok(Self { _folder: Some(folder), ..launch })
    }

    fn in_folder(plan: &StoredPlan, options: &LaunchOptions, chosen: Choice, folder: &Path) -> Result<Self> {
        let (launcher, program) = chosen;
        let (file, notes) = (folder.join(launcher.to_string()), folder.join(NOTES_FILE));
        let mut setup = setup_here(&file.to_string_lossy())?;
        // Open MPI 5 puts the current folder before a relative path, and then splits that at commas.
        if launcher == Launcher::OpenMpi5 && std::env::current_dir().is_ok_and(|it| it.to_string_lossy().contains(','))
        {
            setup.file = Path::new("/proc/self/cwd").join(&file).to_string_lossy().into();
        }
        if !launcher.takes_path(&setup.file) {
            return Err(Error::invalid(format!(
                "{} would misread the path {:?}; give a --work-dir of letters, digits and `_./`",
                launcher.title(),
                setup.file
            )));
        }
        let notes = std::path::absolute(notes).map_err(|error| Error::io(folder.display(), error))?;
        setup.oversubscribe = options.oversubscribe;
        setup.notes_file = (!options.unchecked).then(|| notes.to_string_lossy().into());
        let ranks = Ranks::new(plan, &setup)?;
        let (mut command, mut files) =
            (launcher.command(&ranks)?, vec![(launcher.to_string(), launcher.file(&ranks)?)]);
        command.program = program.unwrap_or(command.program);
        command.options.extend_from_slice(&options.arguments);
        if matches!(launcher, Launcher::Slurm | Launcher::Cray) && setup.allocation.is_empty() {
            command = ranks.in_new_allocation(command);
        }
        if !options.unchecked {
            files.push((NOTES_FILE.into(), ranks.notes()?));
        }
        write_folder(folder, &files)?;
        Ok(Self { launcher, command, _folder: None })
    }

    /// The launcher, up to the user's program.
    pub(super) fn process(&self) -> Command {
        let LaunchCommand { unset, environment, program, options, helper } = &self.command;
        let mut process = Command::new(program);
        process.envs(environment.iter().cloned()).args(options).args(helper);
        for name in unset {
            process.env_remove(name);
        }
        process
    }
}
