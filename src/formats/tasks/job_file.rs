//! The TOML job file: where the traffic comes from, and what else is known about the job.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::constraints::{self, ConstraintKeys};
use super::{Format, ReadOptions, TimingKeys, Traffic, flows, loads};
use crate::formats::Source;
use crate::formats::keys::{Key, Quantity};
use crate::formats::numbers::{self, quoted};
use crate::graph::{Flow, MAX_TASKS, Measure, Pattern, check_amount};
use crate::objective::{Exchange, Protocol};
use crate::{Error, Job, Result, TaskGraph};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct JobFile {
    traffic: Option<PathBuf>,
    format: Option<Format>,
    pattern: Key<String>,
    /// `[source, target, bytes, messages]`, of which the last two may be left out.
    edges: Option<Vec<Spanned<Vec<Value>>>>,
    /// A count, or names.
    #[serde(alias = "ranks")]
    tasks: Key<Value>,
    /// A file, a list in task order, or a table by task.
    loads: Key<Value>,
    weight: Option<Measure>,
    steps: Key<f64>,
    traffic_steps: Key<f64>,
    time_per_load: Key<Quantity>,
    protocol: Option<Protocol>,
    exchange: Option<Exchange>,
    #[serde(alias = "cores_per_task")]
    cpus_per_task: Key<u32>,
    memory_per_task: Key<Quantity>,
    gpus_per_task: Option<u32>,
    features: Key<Value>,
    #[serde(default, alias = "constraint")]
    constraints: Vec<ConstraintKeys>,
}

/// Paths are relative to `folder`. What `options` says goes before what the file says.
pub(super) fn read(source: &Source, folder: &Path, options: &ReadOptions) -> Result<Job> {
    let file: JobFile = source.toml()?;
    let mut job = Job::from(file.graph(source, folder, options)?);
    let JobFile { steps, traffic_steps, time_per_load, protocol, exchange, .. } = &file;
    let timing = TimingKeys { steps, traffic_steps, time_per_load, protocol: *protocol, exchange: *exchange };
    job.timing = timing.read(source, job.timing)?;
    let for_all = ConstraintKeys::for_all(file.cpus_per_task, file.memory_per_task, file.gpus_per_task, file.features);
    job.constraints = constraints::read(for_all.iter().chain(&file.constraints), source, &job.graph)?;
    Ok(job)
}

impl JobFile {
    fn graph(&self, source: &Source, folder: &Path, options: &ReadOptions) -> Result<TaskGraph> {
        let (count, names) = source.field(&self.tasks, count_and_names)?.unwrap_or_default();
        let loads_file = self.loads.as_ref().and_then(|loads| loads.get_ref().as_str());
        let options = ReadOptions {
            format: self.format,
            loads: options.loads.clone().or(loads_file.map(|path| folder.join(path))),
            weight: options.weight.or(self.weight),
            ranks: options.ranks.or(count),
        };
        let mut traffic = match (&self.traffic, &self.pattern, &self.edges) {
            (Some(path), None, None) => Traffic::read(&folder.join(path), &options)?,
            (None, Some(pattern), None) => {
                Traffic::generate(&source.within(pattern, |text| text.parse::<Pattern>())?, &options)?
            }
            (None, None, edges) if edges.is_some() || count.is_some() => {
                let graph = inline(source, edges.as_deref().unwrap_or_default(), names.clone(), options.weight)?;
                Traffic { graph, may_grow: true }
            }
            _ => return Err(source.error("a job file needs one of `traffic`, `pattern` and `edges`, and no more")),
        };
        traffic = traffic.with_ranks(&options, source.name())?;
        if let Some((names, tasks)) = names.zip(self.tasks.as_ref()) {
            traffic.graph = source.within(tasks, |_| match traffic.graph.names() {
                Some(own) if own != names => Err(Error::invalid("the traffic names its tasks otherwise")),
                _ => traffic.graph.with_names(names),
            })?;
        }
        match self.loads.as_ref().filter(|_| options.loads.is_none()) {
            Some(loads) => source.within(loads, |loads| with_loads(traffic, loads)),
            None => traffic.with_loads(&options),
        }
    }
}

fn count_and_names(tasks: &Value) -> Result<(Option<usize>, Option<Vec<String>>)> {
    if let Some(count) = number(tasks).and_then(numbers::whole) {
        return Ok((Some(count), None));
    }
    let names: Vec<String> =
        tasks.clone().try_into().map_err(|_| Error::invalid("`tasks` is a count or a list of names"))?;
    if let Some(name) = names.iter().duplicates().next() {
        return Err(Error::invalid(format!("two tasks are named {}", quoted(name))));
    }
    Ok((Some(names.len()), Some(names)))
}

fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|integer| integer as f64))
}

fn amount(value: &Value, what: &str) -> Result<f64> {
    let amount = number(value).ok_or_else(|| Error::invalid(format!("{what} is {value}, which is not a number")))?;
    check_amount(amount, || what.into()).map(|()| amount)
}

/// Without `declared` names, the edges name the tasks or number them.
fn inline(
    source: &Source,
    edges: &[Spanned<Vec<Value>>],
    declared: Option<Vec<String>>,
    weight: Option<Measure>,
) -> Result<TaskGraph> {
    let ends = edges.iter().flat_map(|edge| edge.get_ref().iter().take(2));
    let is_declared = declared.is_some();
    // As in a table, ranks may stand in quotes.
    let quoted_rank = |end: &Value| end.as_str()?.parse::<usize>().ok().filter(|_| !is_declared);
    let named = ends.filter(|end| quoted_rank(end).is_none()).filter_map(Value::as_str);
    let names = declared.unwrap_or_else(|| named.unique().map(String::from).collect());
    let by_name: BTreeMap<&str, u32> = names.iter().map(String::as_str).zip(0..).collect();
    let ranks = if is_declared || !names.is_empty() { names.len() * usize::from(is_declared) } else { MAX_TASKS };
    let task = |end: &Value| {
        let rank = number(end)
            .and_then(numbers::whole)
            .or_else(|| quoted_rank(end))
            .filter(|&rank| rank < ranks)
            .map(|rank| rank as u32);
        let task = rank.or_else(|| by_name.get(end.as_str()?).copied());
        task.ok_or_else(|| Error::invalid(format!("{end} is not among the tasks")))
    };
    let flow = |edge: &Vec<Value>| match &edge[..] {
        [from, to, amounts @ ..] if amounts.len() <= 2 => Ok(Flow {
            source: task(from)?,
            target: task(to)?,
            bytes: amounts.first().map_or(Ok(1.0), |bytes| amount(bytes, "the traffic"))?,
            messages: amounts.get(1).map_or(Ok(0.0), |messages| amount(messages, "the message count"))?,
        }),
        _ => Err(Error::invalid("an edge is [source, target, bytes, messages], and the last two may be left out")),
    };
    let flows: Vec<Flow> = edges.iter().map(|edge| source.within(edge, flow)).try_collect()?;
    let tasks = flows::task_count(&flows).max(names.len()).max(1);
    let graph = TaskGraph::from_flows(tasks, flows, weight.unwrap_or_default())?;
    if names.is_empty() { Ok(graph) } else { graph.with_names(names) }
}

/// In a table, a task that is left out keeps its load.
fn with_loads(Traffic { graph, may_grow }: Traffic, given: &Value) -> Result<TaskGraph> {
    match given {
        Value::Array(list) => {
            let grows = may_grow && graph.names().is_none();
            let graph = if grows { loads::with_silent_tasks(graph, list.len())? } else { graph };
            graph.with_loads(list.iter().map(|load| amount(load, "a load")).try_collect()?)
        }
        Value::Table(table) => {
            let (mut loads, mut unused) = (graph.loads().to_vec(), table.clone());
            for (task, load) in loads.iter_mut().enumerate() {
                *load = unused.remove(&*graph.name(task)).map_or(Ok(*load), |given| amount(&given, "a load"))?;
            }
            match unused.keys().next() {
                Some(name) => Err(Error::invalid(format!("{} is not among the tasks", quoted(name)))),
                None => graph.with_loads(loads),
            }
        }
        _ => Err(Error::invalid("`loads` is a file's name, a list of numbers, or a table of them by task")),
    }
}
