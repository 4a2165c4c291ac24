//! The keys of a job file that say what its tasks need.

use itertools::Itertools;
use serde::Deserialize;
use toml::Value;

use crate::formats::Source;
use crate::formats::directory::Directory;
use crate::formats::hostlist::Hostlist;
use crate::formats::keys::{Key, Quantity};
use crate::formats::numbers::quoted;
use crate::formats::units::Dimension;
use crate::limits::{Constraint, Scope};
use crate::{Error, Result, TaskGraph};

/// The most names in all hostlists of a file.
const MAX_HOSTS_NAMED: usize = 1 << 24;

/// One `[[constraints]]` table.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ConstraintKeys {
    /// A rank, a name, ranges of either, or a list of those.
    #[serde(alias = "task", alias = "ranks")]
    tasks: Key<Value>,
    #[serde(alias = "cores")]
    cpus: Key<u32>,
    memory: Key<Quantity>,
    spill: Option<bool>,
    gpus: Option<u32>,
    features: Key<Value>,
    #[serde(alias = "host")]
    hosts: Key<Value>,
    core: Option<u32>,
    together: Key<Value>,
    apart: Key<Value>,
}

impl ConstraintKeys {
    /// From the keys at the top of a file, unless there are none.
    pub fn for_all(cpus: Key<u32>, memory: Key<Quantity>, gpus: Option<u32>, features: Key<Value>) -> Option<Self> {
        let is_given = cpus.is_some() || memory.is_some() || gpus.is_some() || features.is_some();
        is_given.then(|| Self { cpus, memory, gpus, features, ..Self::default() })
    }

    fn hosts(&self, source: &Source) -> Result<Hostlist<'_>> {
        let hosts = source.field(&self.hosts, |lists| {
            let hosts = Hostlist::joined(words(lists, "hosts")?)?;
            check_not_empty(hosts.count(), "hosts").map(|()| hosts)
        });
        hosts.map(Option::unwrap_or_default)
    }

    fn read(&self, hosts: &Hostlist, source: &Source, directory: &Directory) -> Result<Constraint> {
        let at_least_one =
            |&cpus: &u32| if cpus > 0 { Ok(cpus) } else { Err(Error::invalid("a task needs at least 1 CPU")) };
        Ok(Constraint {
            tasks: source.field(&self.tasks, |tasks| listed_tasks(tasks, directory))?,
            cpus: source.field(&self.cpus, at_least_one)?,
            memory: source.quantity("memory", &self.memory, Dimension::Bytes)?.map(|bytes| bytes.round() as u64),
            spill: self.spill,
            gpus: self.gpus,
            features: source.field(&self.features, features)?.unwrap_or_default(),
            hosts: hosts.names().collect(),
            core: self.core,
            together: source.field(&self.together, scope)?.flatten(),
            apart: source.field(&self.apart, scope)?.flatten(),
        })
    }
}

pub(super) fn read<'a>(
    tables: impl Iterator<Item = &'a ConstraintKeys>,
    source: &Source,
    graph: &TaskGraph,
) -> Result<Vec<Constraint>> {
    let directory = std::cell::LazyCell::new(|| Directory::new(graph));
    let tables: Vec<_> = tables.map(|keys| keys.hosts(source).map(|hosts| (keys, hosts))).try_collect()?;
    if tables.iter().map(|(_, hosts)| hosts.count()).sum::<usize>() > MAX_HOSTS_NAMED {
        return Err(
            source.error(format!("the constraints' hostlists are past the limit of {MAX_HOSTS_NAMED} names in all"))
        );
    }
    tables.iter().map(|(keys, hosts)| keys.read(hosts, source, &directory)).collect()
}

/// An empty list would otherwise mean no tasks, or any host.
fn check_not_empty(count: usize, key: &str) -> Result<()> {
    if count == 0 { Err(Error::invalid(format!("`{key}` is empty; leave it out to mean all"))) } else { Ok(()) }
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn words<'a>(value: &'a Value, key: &str) -> Result<Vec<&'a str>> {
    let words: Option<_> = one_or_many(value).iter().map(Value::as_str).collect();
    words.ok_or_else(|| Error::invalid(format!("`{key}` is a string or a list of strings")))
}

fn features(value: &Value) -> Result<Vec<String>> {
    let features = words(value, "features")?.into_iter().flat_map(|list| list.split([',', '&'])).map(str::trim);
    Ok(features.filter(|feature| !feature.is_empty()).map(String::from).collect())
}

fn scope(value: &Value) -> Result<Option<Scope>> {
    let named = || value.as_str()?.trim().parse().ok().map(Some);
    let scope = value.as_bool().map(|holds| holds.then_some(Scope::Host)).or_else(named);
    scope.ok_or_else(|| Error::invalid(format!(r#"{value} is none of "numa", "socket", "host", "switch" and true"#)))
}

fn listed_tasks(value: &Value, directory: &Directory) -> Result<Vec<u32>> {
    let mut tasks = Vec::new();
    for item in one_or_many(value) {
        let text = item.as_str().map_or_else(|| item.to_string(), String::from);
        let unknown = |name: &str| Error::Invalid(directory.unknown(name));
        if let Some(task) = directory.find(&text) {
            tasks.push(task as u32);
        } else if directory.has_names() {
            for name in Hostlist::parse(&text).map_err(|_| unknown(&text))?.names() {
                tasks.push(directory.find(&name).ok_or_else(|| unknown(&name))? as u32);
            }
        } else {
            for range in text.split(',') {
                let (first, last) =
                    range.split_once('-').filter(|(first, _)| !first.is_empty()).unwrap_or((range, range));
                let [first, last] =
                    [first, last].map(|rank| directory.find(rank.trim()).ok_or_else(|| unknown(rank.trim())));
                let ranks = first? as u32..=last? as u32;
                if ranks.is_empty() {
                    return Err(Error::invalid(format!("the range {} runs backwards", quoted(range))));
                }
                tasks.extend(ranks);
                if tasks.len() > 2 * directory.len() {
                    tasks = tasks.into_iter().unique().collect();
                }
            }
        }
    }
    check_not_empty(tasks.len(), "tasks").map(|()| tasks)
}
