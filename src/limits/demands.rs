//! A job's constraints, worked out for each task on one machine.

use std::collections::HashMap;

use itertools::{Either, Itertools};

use super::bonds::Bonds;
use super::words::{listed, tasks_named};
use super::{Amounts, Constraint, Scope};
use crate::machine::MAX_SLOTS;
use crate::{Error, Job, Machine, Result, TaskGraph};

/// Keeps sums of bytes exact in floating point.
const MAX_MEMORY: u64 = 1 << 52;

/// What one task needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Need {
    pub cpus: u32,
    pub gpus: u32,
    pub memory: u64,
    pub spills: bool,
    pub core: Option<u32>,
    /// Indexes [`Demands::reaches`].
    pub reach: u32,
}

impl Need {
    pub const LEAST: Self = Self { cpus: 1, gpus: 0, memory: 0, spills: false, core: None, reach: 0 };

    /// What it takes of a host on which a slot holds one task.
    #[inline]
    pub fn appetite(&self) -> Amounts {
        [self.cpus.into(), self.memory as f64, self.gpus.into(), 1.0]
    }
}

/// The hosts that features and pins leave to a task.
#[derive(Debug)]
pub(crate) struct Reach {
    /// Ascending.
    pub hosts: Vec<u32>,
    /// Completes "hosts …"; empty for reach 0, which is every host.
    pub reason: String,
}

#[derive(Debug)]
pub(crate) struct Demands {
    pub needs: Vec<Need>,
    pub reaches: Vec<Reach>,
    pub bonds: Bonds,
    /// The most slots that one task needs.
    pub widest: u32,
}

impl Demands {
    pub fn new(job: &Job, machine: &Machine) -> Result<Self> {
        let graph = &job.graph;
        job.constraints.iter().try_for_each(|constraint| check(constraint, graph))?;
        let mut needs = vec![Need::LEAST; graph.task_count()];
        let mut reaches = Reaches::new(machine);
        for constraint in job.constraints.iter().sorted_by_key(|constraint| constraint.tasks.is_some()) {
            let reach = reaches.of(constraint)?;
            for task in subjects(constraint, graph) {
                let need = &mut needs[task as usize];
                if let Some((first, second)) = need.core.zip(constraint.core).filter(|(first, second)| first != second)
                {
                    let task = tasks_named(graph, [task]);
                    return Err(Error::Infeasible(format!("{task} is pinned to both core {first} and core {second}")));
                }
                *need = Need {
                    cpus: constraint.cpus.unwrap_or(need.cpus),
                    gpus: constraint.gpus.unwrap_or(need.gpus),
                    memory: constraint.memory.unwrap_or(need.memory),
                    spills: constraint.spill.unwrap_or(need.spills),
                    core: constraint.core.or(need.core),
                    reach: reaches.common(need.reach, reach),
                };
            }
        }
        let widest = needs.iter().map(|need| need.cpus).max().unwrap_or(1);
        Ok(Self { needs, reaches: reaches.found, bonds: Bonds::new(job), widest })
    }

    /// Those of tasks that may go anywhere, and each have this `need`.
    pub fn alike(graph: &TaskGraph, machine: &Machine, need: Need) -> Self {
        let needs = vec![need; graph.task_count()];
        Self { needs, reaches: Reaches::new(machine).found, bonds: Bonds::default(), widest: need.cpus }
    }

    /// Of each kind of need, the most that nine in ten tasks have.
    pub fn typical(&self) -> Need {
        fn of_most<T: Ord + Copy>(needs: &[Need], kind: fn(&Need) -> T) -> T {
            *needs.iter().map(kind).collect_vec().select_nth_unstable(needs.len() / 10).1
        }
        let needs = &self.needs[..];
        let reach = of_most(needs, |need| need.reach);
        let others = needs.iter().filter(|need| need.reach != reach).count();
        Need {
            cpus: of_most(needs, |need| need.cpus),
            gpus: of_most(needs, |need| need.gpus),
            memory: of_most(needs, |need| need.memory),
            spills: !of_most(needs, |need| !need.spills),
            core: None,
            reach: if others <= needs.len() / 10 { reach } else { 0 },
        }
    }

    /// Whether a host is open to every task that must share it with this one.
    pub fn partners_reach(&self, task: u32, host: usize) -> bool {
        let together = self.bonds.of(task).filter(|(_, bond)| bond.together && bond.scope <= Scope::Host);
        together.flat_map(|(_, bond)| &bond.tasks).all(|&partner| self.reaches_host(partner, host))
    }

    #[inline]
    pub fn need(&self, task: u32) -> &Need {
        &self.needs[task as usize]
    }

    pub fn reach(&self, task: u32) -> &Reach {
        &self.reaches[self.need(task).reach as usize]
    }

    #[inline]
    pub fn reaches_host(&self, task: u32, host: usize) -> bool {
        self.need(task).reach == 0 || self.reach(task).hosts.binary_search(&(host as u32)).is_ok()
    }

    /// Whether any task can take the place of any other.
    pub fn are_alike(&self) -> bool {
        self.bonds.all.is_empty() && self.needs.iter().all_equal()
    }

    pub fn ask_nothing(&self) -> bool {
        self.are_alike() && self.needs[0] == Need::LEAST
    }
}

pub(super) fn subjects<'a>(constraint: &'a Constraint, graph: &TaskGraph) -> impl Iterator<Item = u32> + use<'a> {
    match &constraint.tasks {
        Some(tasks) => Either::Left(tasks.iter().copied()),
        None => Either::Right(0..graph.task_count() as u32),
    }
}

fn check(constraint: &Constraint, graph: &TaskGraph) -> Result<()> {
    let count = graph.task_count();
    if let Some(task) = constraint.tasks.iter().flatten().find(|&&task| task as usize >= count) {
        return Err(Error::invalid(format!("a constraint names task {task}, but there are {count} tasks")));
    }
    if let Some(cpus) = constraint.cpus.filter(|&cpus| !(1..=MAX_SLOTS).contains(&(cpus as usize))) {
        return Err(Error::invalid(format!("a task asks for {cpus} CPUs, but must have from 1 to {MAX_SLOTS}")));
    }
    match constraint.memory {
        Some(bytes) if bytes > MAX_MEMORY => {
            Err(Error::invalid(format!("a task asks for {bytes} bytes of memory, past the limit of 4 PiB")))
        }
        _ => Ok(()),
    }
}

/// Makes each set of hosts once.
struct Reaches<'a> {
    machine: &'a Machine,
    found: Vec<Reach>,
    by_hosts: HashMap<Vec<u32>, u32>,
    by_feature: HashMap<&'a str, u32>,
    intersections: HashMap<(u32, u32), u32>,
    host_indices: HashMap<&'a str, u32>,
}

impl<'a> Reaches<'a> {
    fn new(machine: &'a Machine) -> Self {
        let every_host = Reach { hosts: (0..machine.hosts().len() as u32).collect(), reason: String::new() };
        Self {
            machine,
            by_hosts: HashMap::from([(every_host.hosts.clone(), 0)]),
            found: vec![every_host],
            by_feature: HashMap::new(),
            intersections: HashMap::new(),
            host_indices: HashMap::new(),
        }
    }

    fn add(&mut self, hosts: Vec<u32>, reason: String) -> u32 {
        if let Some(&known) = self.by_hosts.get(&hosts) {
            return known;
        }
        let id = self.found.len() as u32;
        // An empty set is not shared, so that its own reason is told.
        if !hosts.is_empty() {
            self.by_hosts.insert(hosts.clone(), id);
        }
        self.found.push(Reach { hosts, reason });
        id
    }

    fn of(&mut self, constraint: &'a Constraint) -> Result<u32> {
        let mut reach = if constraint.hosts.is_empty() { 0 } else { self.named(&constraint.hosts)? };
        for feature in &constraint.features {
            let having = self.having(feature);
            reach = self.common(reach, having);
        }
        Ok(reach)
    }

    fn named(&mut self, names: &[String]) -> Result<u32> {
        if self.host_indices.is_empty() {
            self.host_indices = self.machine.hosts().iter().map(|host| host.name.as_str()).zip(0..).collect();
        }
        let known = names.iter().filter_map(|name| self.host_indices.get(name.as_str()).copied());
        let (hosts, names) = (known.sorted_unstable().dedup().collect_vec(), listed(names));
        if hosts.is_empty() {
            return Err(Error::Infeasible(format!("tasks are pinned to {names}, but the machine has no such host")));
        }
        Ok(self.add(hosts, format!("that the pin to {names} allows")))
    }

    fn having(&mut self, feature: &'a str) -> u32 {
        if let Some(&known) = self.by_feature.get(feature) {
            return known;
        }
        let hosts = (0..).zip(self.machine.hosts()).filter(|(_, host)| host.features.iter().any(|has| has == feature));
        let reach = self.add(hosts.map(|(index, _)| index).collect(), format!("with feature {feature:?}"));
        self.by_feature.insert(feature, reach);
        reach
    }

    fn common(&mut self, a: u32, b: u32) -> u32 {
        if a == 0 || b == 0 || a == b {
            return a.max(b);
        }
        if let Some(&known) = self.intersections.get(&(a, b)) {
            return known;
        }
        let mut both = [a, b].map(|reach| &self.found[reach as usize]);
        both.sort_by_key(|reach| reach.hosts.len());
        let [few, many] = both;
        let hosts = few.hosts.iter().copied().filter(|host| many.hosts.binary_search(host).is_ok()).collect();
        let reach = self.add(hosts, format!("{} and {}", few.reason, many.reason));
        self.intersections.insert((a, b), reach);
        reach
    }
}
