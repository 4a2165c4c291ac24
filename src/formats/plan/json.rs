//! The JSON plan: a placement, its figures, and all that a launch needs.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Seat, StoredHost, StoredPlan};
use crate::formats::Source;
use crate::formats::keys::in_plain_words;
use crate::spectral::{HostWeight, host_weights};
use crate::{Machine, Plan, Report, Result, TaskGraph};

/// The version of the format. New fields do not change it.
const VERSION: u32 = 1;
/// Bounds the CPU masks that a plan can ask for.
const MAX_NUMBER: u32 = crate::machine::MAX_SLOTS as u32;

#[derive(Serialize)]
struct Figures<'a, Extra> {
    version: u32,
    #[serde(flatten)]
    report: &'a Report,
    #[serde(flatten)]
    extra: &'a Extra,
}

#[derive(Serialize)]
struct HostRow<'a> {
    name: &'a str,
    slots: usize,
    tasks: usize,
    #[serde(flatten)]
    weight: HostWeight,
    assumed_cpus: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a task must be a rank or a name")]
enum Task<'a> {
    Rank(usize),
    Name(Cow<'a, str>),
}

/// The lists that only some plans need are left out where they say nothing more than `slot` and `core`.
#[derive(Serialize, Deserialize)]
struct Row<'a> {
    task: Task<'a>,
    slot: u32,
    #[serde(borrow)]
    host: Cow<'a, str>,
    core: u32,
    cpus: Cow<'a, [u32]>,
    #[serde(default, skip_serializing_if = "at_most_one")]
    slots: Cow<'a, [u32]>,
    #[serde(default, skip_serializing_if = "at_most_one")]
    cores: Cow<'a, [u32]>,
    #[serde(default, skip_serializing_if = "<[u32]>::is_empty")]
    threads: Cow<'a, [u32]>,
    #[serde(default, skip_serializing_if = "<[u32]>::is_empty")]
    gpus: Cow<'a, [u32]>,
}

fn at_most_one(list: &[u32]) -> bool {
    list.len() <= 1
}

/// The plan as JSON, with a line for each host and each task.
pub fn write_json(graph: &TaskGraph, machine: &Machine, plan: &Plan) -> Result<Vec<u8>> {
    write_json_with(graph, machine, plan, &())
}

/// As [`write_json`], with the fields of the struct `extra` at the top level too.
pub(crate) fn write_json_with(
    graph: &TaskGraph,
    machine: &Machine,
    plan: &Plan,
    extra: &impl Serialize,
) -> Result<Vec<u8>> {
    let stored = StoredPlan::new(graph, machine, &plan.placement);
    let figures = Figures { version: VERSION, report: &plan.report, extra };
    let mut json = serde_json::to_vec_pretty(&figures).expect("the figures are a struct with named fields");
    json.truncate(json.len() - "\n}".len());
    append_list(&mut json, "hosts", host_rows(machine, &stored)?);
    let rows = stored.seats().enumerate().map(|(task, seat)| Row {
        task: graph.names().map_or(Task::Rank(task), |names| Task::Name(names[task].as_str().into())),
        slot: seat.slots[0],
        host: stored.hosts[seat.host].name.as_str().into(),
        core: seat.cores[0],
        cpus: seat.cpus.into(),
        slots: seat.slots.into(),
        cores: seat.cores.into(),
        threads: seat.threads.into(),
        gpus: seat.gpus.into(),
    });
    append_list(&mut json, "placement", rows);
    json.extend(b"\n}\n");
    Ok(json)
}

fn host_rows<'a>(machine: &'a Machine, stored: &StoredPlan) -> Result<impl Iterator<Item = HostRow<'a>>> {
    let mut tasks = vec![0; machine.hosts().len()];
    stored.seats().for_each(|seat| tasks[seat.host] += 1);
    Ok(itertools::izip!(machine.hosts(), tasks, host_weights(machine)?).map(|(host, tasks, weight)| HostRow {
        name: &host.name,
        slots: host.shape.slots.len(),
        tasks,
        weight,
        assumed_cpus: host.shape.assumed_cpus,
    }))
}

fn append_list(json: &mut Vec<u8>, key: &str, rows: impl Iterator<Item: Serialize>) {
    json.extend(format!(",\n  \"{key}\": [").bytes());
    for (index, row) in rows.enumerate() {
        json.extend(if index == 0 { &b"\n    "[..] } else { b",\n    " });
        serde_json::to_writer(&mut *json, &row).expect("a row holds only numbers and text");
    }
    json.extend(b"\n  ]");
}

/// What a reader needs. The figures are left unread, so that they can grow.
#[derive(Deserialize)]
#[serde(expecting = "a plan: an object with `version` and `placement`")]
struct File<'a> {
    #[serde(rename = "version", deserialize_with = "known_version")]
    _version: (),
    #[serde(default)]
    hosts: Vec<HostNote>,
    #[serde(borrow)]
    placement: Vec<Row<'a>>,
}

#[derive(Deserialize)]
struct HostNote {
    name: String,
    #[serde(default)]
    assumed_cpus: bool,
}

fn known_version<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(()),
        other => Err(serde::de::Error::custom(format!(
            "the plan has format version {other}, but this rhomap reads version {VERSION}"
        ))),
    }
}

impl StoredPlan {
    /// Reads a JSON plan.
    pub fn read(source: &Source) -> Result<Self> {
        let File { hosts, mut placement, .. } = serde_json::from_str(source.text()?).map_err(|error| {
            let hint = if error.is_syntax() { "; a plan is written with --format json" } else { "" };
            let message = error.to_string();
            let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
            source.error_on(error.line(), in_plain_words(message) + hint)
        })?;
        let mut plan = Self::default();
        plan.names = order_tasks(&mut placement).map_err(|message| source.error(message))?;
        plan.hosts = hosts.iter().map(|host| StoredHost::new(&host.name, host.assumed_cpus)).collect();
        let mut known: HashMap<&str, usize> = hosts.iter().map(|host| host.name.as_str()).zip(0..).collect();
        for (task, row) in placement.iter().enumerate() {
            let host = *known.entry(&row.host).or_insert_with(|| {
                plan.hosts.push(StoredHost::new(&row.host, false));
                plan.hosts.len() - 1
            });
            plan.push(row.seat(host).map_err(|message| source.error(format!("task {task} {message}")))?);
        }
        Ok(plan)
    }
}

/// The figures of a JSON plan; `None` for any other file, and for a plan that lacks some.
pub fn read_report(source: &Source) -> Option<Report> {
    serde_json::from_slice(source.bytes()).ok()
}

/// Puts ranks in order, or returns the names.
fn order_tasks(rows: &mut [Row]) -> Result<Option<Vec<String>>, String> {
    let rank = |row: &Row| if let Task::Rank(rank) = row.task { Some(rank) } else { None };
    if rows.is_empty() {
        return Err("the placement has no tasks".into());
    }
    if rows.iter().any(|row| rank(row).is_none()) {
        let name = |row: &Row| match &row.task {
            Task::Name(name) => name.to_string(),
            Task::Rank(rank) => rank.to_string(),
        };
        return Ok(Some(rows.iter().map(name).collect()));
    }
    rows.sort_unstable_by_key(rank);
    match rows.iter().filter_map(rank).enumerate().find(|(expected, rank)| expected != rank) {
        Some((expected, rank)) if rank < expected => Err(format!("task {rank} is placed twice")),
        Some((expected, _)) => Err(format!("task {expected} is missing from the placement")),
        None => Ok(None),
    }
}

impl Row<'_> {
    fn seat(&self, host: usize) -> Result<Seat<'_>, String> {
        let slots = if self.slots.is_empty() { std::slice::from_ref(&self.slot) } else { &self.slots };
        let cores = if self.cores.is_empty() { std::slice::from_ref(&self.core) } else { &self.cores };
        if self.cpus.is_empty() {
            return Err("has no `cpus`".into());
        }
        if cores[0] != self.core {
            return Err(format!("has `core` {}, but its `cores` begin with {}", self.core, cores[0]));
        }
        if let Some(number) = cores.iter().chain(&*self.threads).chain(&*self.cpus).find(|&&n| n >= MAX_NUMBER) {
            return Err(format!("names core or CPU {number}, past the limit of {MAX_NUMBER}"));
        }
        Ok(Seat { host, slots, cores, threads: &self.threads, cpus: &self.cpus, gpus: &self.gpus })
    }
}
