//! Collecting a text from every process of a launch, through a folder that they share. No MPI library is needed.
//!
//! The first process posts a fresh ticket. Each other answers in a file named after the ticket, and waits until the
//! folder is gone. So what a killed launch left behind is never taken for an answer.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs};

use crate::formats::{write_folder, write_output};
use crate::interrupt::{self, Hold};
use crate::{Error, Result};

/// Covers the timing of a large host's cores, and a network file system's caches.
const PATIENCE: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(25);
/// Begins the answer of a process that failed.
const FAILED: &str = "failed: ";

/// Each launcher's variables for the rank, the number of ranks, the rank on this host and the job. Those of
/// `mpirun` come first, since it may start its own helpers with `srun`.
const VARIABLES: [[&str; 4]; 4] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", "PMIX_NAMESPACE"],
    ["PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "SLURM_JOB_ID"],
    ["FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", "FLUX_JOB_ID"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_JOB_ID"],
];

/// This process's place among those that a launcher started.
pub(super) struct Peers {
    rank: usize,
    count: usize,
    job: String,
    pub is_first_on_host: bool,
    pub is_srun: bool,
}

impl Peers {
    /// `None` without a launcher, and in the shell of `srun --pty`, where only this process runs the command.
    pub fn of_this_process() -> Option<Self> {
        let number = |name| env::var(name).ok()?.parse::<usize>().ok();
        let peers = VARIABLES.into_iter().find_map(|[rank, count, local_rank, job]| {
            Some(Self {
                rank: number(rank)?,
                count: number(count)?,
                job: env::var(job).unwrap_or_default().replace(|letter: char| !letter.is_ascii_alphanumeric(), ""),
                is_first_on_host: number(local_rank)? == 0,
                is_srun: rank == "SLURM_PROCID",
            })
        });
        peers.filter(|peers| !peers.is_srun || env::var_os("SLURM_PTY_PORT").is_none())
    }

    /// Every process's part, in rank order, for the first process; `None` for the others. One failure fails the first.
    pub fn gather(&self, part: Result<String>, shared: &Path) -> Result<Option<Vec<String>>> {
        if self.count <= 1 {
            return Ok(Some(vec![part?]));
        }
        let folder = shared.join(format!(".rhomap-probe-{}", self.job));
        let part = part.unwrap_or_else(|error| format!("{FAILED}{error}"));
        if self.rank > 0 {
            return self.answer(&part, &folder).map(|()| None);
        }
        let _hold = Hold::new().map_err(|error| Error::io(folder.display(), error))?;
        let parts = self.collect(part, &folder);
        // Renamed first, so that no late answer can land in it while it is emptied.
        let spent = shared.join(format!(".rhomap-probe-{}-spent-{}", self.job, std::process::id()));
        let removed = fs::rename(&folder, &spent).and_then(|()| fs::remove_dir_all(&spent));
        let parts = parts?;
        removed.map_err(|error| Error::io(folder.display(), error))?;
        match parts.iter().enumerate().find_map(|(rank, part)| Some((rank, part.strip_prefix(FAILED)?))) {
            Some((rank, complaint)) => Err(Error::invalid(format!("rank {rank}: {complaint}"))),
            None => Ok(Some(parts)),
        }
    }

    fn collect(&self, own: String, folder: &Path) -> Result<Vec<String>> {
        let fail = |error| Error::io(folder.display(), error);
        let ticket = format!("{}-", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos());
        write_folder(folder, &[("ticket", &ticket)])?;
        let mut parts = BTreeMap::from([(0, own)]);
        let is_complete = wait(|| {
            interrupt::check().map_err(fail)?;
            for entry in fs::read_dir(folder).map_err(fail)? {
                let entry = entry.map_err(fail)?;
                let rank = entry.file_name().to_str().and_then(|name| name.strip_prefix(&ticket)?.parse().ok());
                if let Some(rank) = rank.filter(|rank| *rank < self.count && !parts.contains_key(rank)) {
                    parts.insert(rank, fs::read_to_string(entry.path()).map_err(fail)?);
                }
            }
            Ok(parts.len() == self.count)
        })?;
        if is_complete {
            return Ok(parts.into_values().collect());
        }
        Err(unheard(&format!("only {} of {} processes answered", parts.len(), self.count), folder))
    }

    fn answer(&self, part: &str, folder: &Path) -> Result<()> {
        let mut answered = None;
        let is_taken = wait(|| match fs::read_to_string(folder.join("ticket")) {
            Ok(ticket) if answered.as_ref() != Some(&ticket) && !ticket.contains('/') => {
                write_output(&folder.join(format!("{ticket}{}", self.rank)), part.as_bytes())?;
                answered = Some(ticket);
                Ok(false)
            }
            ticket => Ok(ticket.is_err() && answered.is_some()),
        })?;
        if is_taken { Ok(()) } else { Err(unheard(&format!("rank {} did not hear from rank 0", self.rank), folder)) }
    }
}

/// Whether `is_done` came true in time.
fn wait(mut is_done: impl FnMut() -> Result<bool>) -> Result<bool> {
    let start = Instant::now();
    while !is_done()? {
        if start.elapsed() > PATIENCE {
            return Ok(false);
        }
        std::thread::sleep(PAUSE);
    }
    Ok(true)
}

fn unheard(what: &str, folder: &Path) -> Error {
    Error::invalid(format!(
        "{what} in {} within {} s; run it in, or give --output in, a folder that all hosts share",
        folder.display(),
        PATIENCE.as_secs()
    ))
}
