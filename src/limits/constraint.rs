//! What a job asks of a machine, as its author states it.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// What some tasks need. No plan breaks one.
///
/// Where several give a task an amount, one that lists its tasks wins over one for all, and otherwise the later wins.
/// Features, pins and groups all hold at once.
///
/// ```
/// use rhomap::limits::Constraint;
/// use rhomap::machine::{Host, HostShape};
/// use rhomap::{Job, Machine, Options, TaskGraph};
///
/// let mut job = Job::from(TaskGraph::from_pairs(2, [(0, 1, 1.0)])?);
/// job.constraints.push(Constraint { cpus: Some(2), ..Constraint::default() });
/// job.constraints.push(Constraint { tasks: Some(vec![0]), hosts: vec!["b".into()], ..Constraint::default() });
/// let hosts = ["a", "b"].map(|name| Host::new(name, HostShape::uniform(1, 4, 1.0)));
/// let plan = rhomap::plan(&job, &Machine::flat(hosts.into())?, &Options::default())?;
/// assert_eq!(plan.placement.slots_of(0).collect::<Vec<_>>(), [4, 5]);
/// # Ok::<(), rhomap::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Constraint {
    /// The tasks that it is about; `None` means all.
    pub tasks: Option<Vec<u32>>,
    /// Slots for each task: neighbours of one kind, in one NUMA node where they fit.
    pub cpus: Option<u32>,
    /// Bytes for each task, counted against its host and the NUMA nodes of its cores.
    pub memory: Option<u64>,
    /// Counts the memory against the host alone.
    pub spill: Option<bool>,
    /// GPUs that each task has to itself.
    pub gpus: Option<u32>,
    /// Features that a task's host must all have.
    pub features: Vec<String>,
    /// The hosts that the tasks are pinned to; empty means any.
    pub hosts: Vec<String>,
    /// The logical core that is each task's first.
    pub core: Option<u32>,
    /// All of the tasks share one of these.
    pub together: Option<Scope>,
    /// No two of the tasks share one of these.
    pub apart: Option<Scope>,
}

/// What tasks that are kept together share, and those kept apart do not.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantNames, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// A NUMA node.
    Numa,
    /// A socket.
    Socket,
    /// A host.
    #[serde(alias = "node")]
    #[strum(to_string = "host", serialize = "node")]
    Host,
    /// A leaf switch, or a router.
    Switch,
}

impl Scope {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Numa => "NUMA node",
            Self::Socket => "socket",
            Self::Host => "host",
            Self::Switch => "leaf switch",
        }
    }
}
