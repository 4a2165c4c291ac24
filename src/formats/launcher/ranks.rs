//! A plan that has passed the checks which every launcher needs, and the views of it that they share.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use foldhash::HashMap;
use itertools::Itertools;

use super::is_plain;
use crate::formats::hostlist;
use crate::formats::plan::{Seat, StoredPlan};
use crate::{Error, Result};

/// The longest host name that DNS allows.
const MAX_HOST_NAME: usize = 253;

/// The circumstances of a launch.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Setup {
    /// The path by which the command names the launcher's file; empty if it is not known.
    pub file: String,
    /// The path by which ranks find the `rhomap` program.
    pub helper: String,
    /// The path of a file with [`Ranks::notes`]. With it, every rank is checked against the plan as it starts.
    pub notes_file: Option<String>,
    /// Allows ranks to share a core.
    pub oversubscribe: bool,
    /// The hosts of the Slurm job that the launch is in, in Slurm's order; empty outside a job.
    pub allocation: Vec<String>,
    /// The names of the environment variables that are set.
    pub variables: BTreeSet<String>,
}

impl Setup {
    /// A launch outside any job, with `rhomap` on the `PATH`.
    pub fn new(file: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            helper: "rhomap".into(),
            notes_file: None,
            oversubscribe: false,
            allocation: Vec::new(),
            variables: BTreeSet::new(),
        }
    }
}

/// A plan whose task i is rank i, ready for a [`Launcher`](super::Launcher).
#[derive(Debug, Clone)]
pub struct Ranks<'a> {
    pub(super) plan: &'a StoredPlan,
    pub(super) setup: &'a Setup,
    /// Whether some ranks share a CPU.
    pub(super) shared: bool,
    /// Whether some rank has a GPU.
    pub(super) has_gpus: bool,
    /// The hosts in use, in Slurm's order, each with its ranks ascending.
    pub(super) by_host: Vec<(&'a str, Vec<usize>)>,
}

impl<'a> Ranks<'a> {
    /// Refuses host names that a launcher would misread, and shared cores unless the setup allows them.
    pub fn new(plan: &'a StoredPlan, setup: &'a Setup) -> Result<Self> {
        let mut by_host = plan.hosts().iter().map(|host| (host.name.as_str(), Vec::new())).collect_vec();
        plan.seats().enumerate().for_each(|(rank, seat)| by_host[seat.host].1.push(rank));
        by_host.retain(|(_, ranks)| !ranks.is_empty());
        by_host.iter().try_for_each(|(name, _)| check_host_name(name))?;
        check_assumed_cpus(plan)?;
        let places: HashMap<&str, usize> = setup.allocation.iter().map(String::as_str).zip(0..).collect();
        by_host.sort_by_cached_key(|&(name, _)| (places.get(name).copied(), natural_key(name)));
        let sharing = by_host.iter().find_map(|(name, ranks)| Some((name, first_sharing(plan, ranks)?)));
        if let Some((host, [a, b])) = sharing.filter(|_| !setup.oversubscribe) {
            return Err(Error::invalid(format!(
                "ranks {a} and {b} share a core of {host}, which slows most MPI programs badly; give \
                 --oversubscribe to launch them so"
            )));
        }
        let shared = sharing.is_some();
        Ok(Self { plan, setup, shared, has_gpus: plan.seats().any(|seat| !seat.gpus.is_empty()), by_host })
    }

    /// The number of ranks, as an argument.
    pub(super) fn count(&self) -> String {
        self.plan.task_count().to_string()
    }

    pub(super) fn host(&self, seat: Seat) -> &'a str {
        &self.plan.hosts()[seat.host].name
    }

    /// Whether OS CPU numbers may be given to the launcher.
    pub(super) fn cpus_known(&self) -> bool {
        self.by_host.iter().all(|(_, ranks)| !self.plan.hosts()[self.plan.seat(ranks[0]).host].assumed_cpus)
    }

    /// The hosts in use, as a hostlist.
    pub(super) fn hostlist(&self) -> String {
        hostlist::compress(self.by_host.iter().map(|(host, _)| *host))
    }

    /// Each rank's host, one a line.
    pub fn host_lines(&self) -> String {
        self.plan.seats().flat_map(|seat| [self.host(seat), "\n"]).collect()
    }

    /// The one list that starts anew on each host and gives every rank its own `item`, or the two hosts that disagree.
    pub(super) fn common_list<T: PartialEq>(
        by_host: &[(&str, Vec<usize>)],
        item: impl Fn(usize) -> T,
    ) -> Result<Vec<T>, String> {
        let (fullest, ranks) = by_host.iter().rev().max_by_key(|(_, ranks)| ranks.len()).expect("a plan has ranks");
        let list = ranks.iter().map(|&rank| item(rank)).collect_vec();
        match by_host.iter().find(|(_, ranks)| ranks.iter().zip(&list).any(|(&rank, common)| item(rank) != *common)) {
            Some((other, _)) => Err(format!("{fullest} and {other} need different CPU lists")),
            None => Ok(list),
        }
    }
}

/// Launchers pass host names to ssh and to shells, and read `,:[]*#@+` as syntax.
fn check_host_name(name: &str) -> Result<()> {
    let starts_right = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_right && is_plain(name, "") && !name.contains('/') && name.len() <= MAX_HOST_NAME {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "a launcher would misread the host name {name:?}: a name starts with a letter or digit, goes on with those \
         or `-_.`, and has at most {MAX_HOST_NAME} characters"
    )))
}

/// An assumed core's first CPU has the core's number. Launches go by the core, so an edit of `cpus` would be lost.
fn check_assumed_cpus(plan: &StoredPlan) -> Result<()> {
    let is_assumed = |seat: &Seat| plan.hosts()[seat.host].assumed_cpus && seat.threads.is_empty();
    match plan.seats().position(|seat| is_assumed(&seat) && !seat.cpus.contains(&seat.cores[0])) {
        Some(rank) => Err(Error::invalid(format!(
            "the `cpus` of rank {rank} differ from those of its `core`, on a host with `assumed_cpus`; change both, or \
             set that to false"
        ))),
        None => Ok(()),
    }
}

/// Sorts `n2` before `n10`, as Slurm does.
fn natural_key(name: &str) -> Vec<(usize, &[u8])> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run)).collect()
}

/// Two ranks of one host that have a CPU in common.
fn first_sharing(plan: &StoredPlan, ranks: &[usize]) -> Option<[usize; 2]> {
    let users = ranks.iter().flat_map(|&rank| plan.seat(rank).cpus.iter().map(move |&cpu| (cpu, rank)));
    users.sorted_unstable().tuple_windows().find(|(a, b)| a.0 == b.0 && a.1 != b.1).map(|(a, b)| [a.1, b.1])
}

/// Appends to a string, which cannot fail.
pub(super) fn append(text: &mut String, more: impl Display) {
    write!(text, "{more}").expect("a string takes any text");
}

/// Appends numbers with their runs shortened: `0-3,8`.
pub(super) fn append_ranges(text: &mut String, numbers: &[u32]) {
    if numbers.windows(2).any(|pair| pair[1].wrapping_sub(pair[0]) == 1) {
        return text.push_str(&crate::text::ranges(numbers.iter().copied()));
    }
    // Most ranks have no runs, and need no string of their own.
    for (index, &number) in numbers.iter().enumerate() {
        text.extend([if index == 0 { "" } else { "," }, itoa::Buffer::new().format(number)]);
    }
}
