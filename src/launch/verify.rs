//! Launching a probe in place of the program, and comparing where each rank lands with the plan.

use std::io::{BufRead, BufReader, Seek};
use std::process::Stdio;

use super::process;
use super::rank::{SIGHTING_MARK, Sighting};
use super::run::{Launch, LaunchOptions};
use crate::formats::launcher::Launcher;
use crate::formats::plan::StoredPlan;
use crate::{Error, Result};

/// What a probe launch showed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The launcher that was used.
    pub launcher: Launcher,
    /// Its exit status.
    pub status: u8,
    /// What each rank reported, if it did.
    pub ranks: Vec<Option<Sighting>>,
}

impl Verdict {
    /// The ranks that did not land as planned, each with what happened.
    pub fn differences(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.ranks.iter().enumerate().filter_map(|(rank, sighting)| match sighting {
            Some(sighting) => Some((rank, sighting.difference.as_deref()?)),
            None => Some((rank, "did not report")),
        })
    }

    /// Whether the launch succeeded with every rank as planned.
    pub fn passed(&self) -> bool {
        self.status == 0 && self.differences().next().is_none()
    }
}

/// Launches as [`run`](super::run) does, with ranks that only report their host and affinity.
pub fn verify(plan: &StoredPlan, options: &LaunchOptions) -> Result<Verdict> {
    let mut launch = Launch::new(plan, &LaunchOptions { unchecked: false, ..options.clone() })?;
    launch.command.helper.pop();
    let fail = |error| Error::io("the launcher's output", error);
    let mut output = tempfile::tempfile().map_err(fail)?;
    let mut probe = launch.process();
    probe.arg("--report").stdin(Stdio::null()).stdout(output.try_clone().map_err(fail)?);
    if launch.launcher == Launcher::OpenMpi5 {
        // It waits forever for a rank that ends before the thread that forked it has noted its pid, as a probe may.
        probe.env("PRTE_MCA_odls_base_max_threads", "0");
    }
    let status = process::supervise(&mut probe)?;
    output.rewind().map_err(fail)?;
    let mut ranks: Vec<Option<Sighting>> = vec![None; plan.task_count()];
    for line in BufReader::new(output).split(b'\n') {
        let line = line.map_err(fail)?;
        let text = String::from_utf8_lossy(&line);
        let sighting = text.split_once(SIGHTING_MARK).and_then(|(_, json)| serde_json::from_str::<Sighting>(json).ok());
        if let Some((entry, mut sighting)) = sighting.and_then(|it| Some((ranks.get_mut(it.rank)?, it))) {
            if entry.is_some() {
                sighting.difference = Some("was started more than once".into());
            }
            *entry = Some(sighting);
        }
    }
    Ok(Verdict { launcher: launch.launcher, status, ranks })
}
