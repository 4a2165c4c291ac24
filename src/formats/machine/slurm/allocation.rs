//! What a Slurm job holds on each host, from its variables, `scontrol --details show job` and probes.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::Record;
use super::nodes::gpu_count;
use crate::formats::Source;
use crate::formats::hostlist::{self, Hostlist};
use crate::formats::machine::Tally;
use crate::formats::machine::counts::Counts;
use crate::machine::{Host, HostShape};
use crate::{Error, Result};

pub(crate) struct Allocation {
    shares: Vec<Share>,
    by_name: HashMap<String, usize>,
}

/// All that is known of one host.
#[derive(Default)]
struct Share {
    name: String,
    cpus: Option<u32>,
    tasks: Option<u32>,
    grant: Option<Arc<Grant>>,
    /// The whole node, as Slurm has it.
    node: Option<Host>,
    /// As a step of the job sees it.
    probed: Option<Host>,
}

struct Grant {
    /// Slurm's own numbers, which count the threads of each core of each socket.
    cpu_ids: Vec<u32>,
    memory: Option<u64>,
    gpus: u32,
}

impl Allocation {
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>, notes: &mut Vec<String>) -> Result<Self> {
        let outside =
            || Error::invalid("the machine `slurm` needs a Slurm job around it, but SLURM_JOB_NODELIST is not set");
        let list = variable("SLURM_JOB_NODELIST").or(variable("SLURM_NODELIST")).ok_or_else(outside)?;
        let list = Hostlist::parse(&list)?;
        let counts = |name| variable(name).map(|text| repeated_counts(name, &text, list.count())).transpose();
        let cpus = counts("SLURM_JOB_CPUS_PER_NODE")?;
        let mut tally = Tally::default();
        cpus.iter().flatten().try_for_each(|&cpus| tally.add(1, cpus as usize))?;
        let names = list.names().collect_vec();
        // Inside a step on some of the hosts, this variable describes the step.
        let tasks = counts("SLURM_TASKS_PER_NODE").unwrap_or_else(|error| {
            notes.push(format!("{error}, so it limits nothing"));
            None
        });
        let share = |(index, name): (usize, &String)| Share {
            name: name.clone(),
            cpus: cpus.as_ref().map(|cpus| cpus[index]),
            tasks: tasks.as_ref().map(|tasks| tasks[index]),
            ..Share::default()
        };
        Ok(Self {
            shares: names.iter().enumerate().map(share).collect(),
            by_name: names.into_iter().zip(0..).collect(),
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.shares.iter().map(|share| share.name.as_str())
    }

    /// How many of the job's CPUs make one slot, on the host where they are fewest.
    pub fn cpus_per_slot(&self, hosts: &[Host]) -> Option<u32> {
        let on = |host: &Host| {
            let (cpus, slots) = (self.shares[*self.by_name.get(&host.name)?].cpus?, &host.shape.slots);
            Some(((f64::from(cpus) / slots.len() as f64).round() as u32).min(slots[0].cpus.len() as u32))
        };
        hosts.iter().filter_map(on).min()
    }

    fn update(&mut self, name: &str, change: impl FnOnce(&mut Share)) {
        if let Some(&index) = self.by_name.get(name) {
            change(&mut self.shares[index]);
        }
    }

    pub fn set_nodes(&mut self, nodes: Vec<Host>) {
        nodes.into_iter().for_each(|node| self.update(&node.name.clone(), |share| share.node = Some(node)));
    }

    pub fn set_probed(&mut self, hosts: Vec<Host>, notes: &mut Vec<String>) {
        if hosts.iter().any(|host| !host.shape.slots.iter().map(|slot| slot.speed).all_equal()) {
            notes.push("the speeds of the kinds of core are estimated; `rhomap probe --speed` measures them".into());
        }
        hosts.into_iter().for_each(|host| self.update(&host.name.clone(), |share| share.probed = Some(host)));
    }

    /// From the lines `Nodes=n[1-2] CPU_IDs=0-3 Mem=1000 GRES=gpu:2(IDX:0-1)` of `scontrol --details show job`.
    pub fn set_grants(&mut self, job: &Source) -> Result<()> {
        // A job's name and command are any bytes, and are not read.
        let text = String::from_utf8_lossy(job.bytes());
        for record in Record::of_each_line(job, &text).filter(|record| record.is("Nodes")) {
            let Some(cpu_ids) = record.get("CPU_IDs") else { continue };
            let grant = Arc::new(Grant {
                cpu_ids: hostlist::expand_numbers(cpu_ids).map_err(|error| record.error(error))?,
                memory: record.number::<u64>("Mem")?.filter(|&size| size > 1).map(|size| size.saturating_mul(1 << 20)),
                gpus: gpu_count(record.get("GRES")),
            });
            record
                .hostlist("Nodes")?
                .names()
                .for_each(|name| self.update(&name, |share| share.grant = Some(grant.clone())));
        }
        Ok(())
    }

    /// Cores that are not granted are left out, and the rest keep their logical numbers. To count logical threads
    /// takes every core, so with `keep_all_cores` they stay, reserved.
    pub fn into_hosts(self, keep_all_cores: bool) -> Result<Vec<Host>> {
        let (mut hosts, mut tally) = (Vec::<Host>::new(), Tally::default());
        for share in self.shares {
            let (mut shape, mut withheld) = share.shape()?;
            if !keep_all_cores {
                shape.slots.retain(|slot| withheld.binary_search(&slot.core).is_err());
                withheld.clear();
            }
            tally.add(1, shape.slots.len())?;
            let like_last = hosts.last().map(|last| last.shape.clone()).filter(|last| **last == shape);
            hosts.push(Host {
                max_tasks: share.tasks,
                reserved_cores: withheld,
                features: share.node.map(|node| node.features).unwrap_or_default(),
                ..Host::new(share.name, like_last.unwrap_or_else(|| shape.into()))
            });
        }
        Ok(hosts)
    }
}

impl Share {
    /// The host, and its cores that the job does not hold, ascending.
    fn shape(&self) -> Result<(HostShape, Vec<u32>)> {
        let unknown =
            || Error::invalid(format!("neither SLURM_JOB_CPUS_PER_NODE nor scontrol gives the CPUs of {}", self.name));
        let Some(seen) = self.probed.as_ref().or(self.node.as_ref()) else {
            return Ok((Counts::new(1, self.cpus.ok_or_else(unknown)?, 1).shape()?, Vec::new()));
        };
        let mut shape = HostShape::clone(&seen.shape);
        let node = &self.node.as_ref().unwrap_or(seen).shape;
        let threads = node.slots[0].cpus.len() as u32;
        let mut held =
            shape.slots.iter().map(|slot| slot.core).filter(|core| !seen.reserved_cores.contains(core)).collect_vec();
        let granted =
            self.grant.as_ref().map(|grant| grant.cpu_ids.iter().map(|id| id / threads).dedup().collect_vec());
        // A cgroup or an affinity mask has narrowed a probed host already. Slurm's numbers count on the whole node.
        match (granted, self.cpus) {
            (Some(granted), _) if granted.len() < held.len() && shape.slots.len() == node.slots.len() => {
                held.retain(|core| granted.contains(core));
            }
            (Some(granted), _) => held.truncate(granted.len()),
            (None, Some(cpus)) => held.truncate(cpus.div_ceil(threads) as usize),
            (None, None) => {}
        }
        shape.memory = self.grant.as_ref().and_then(|grant| grant.memory).or(node.memory).or(shape.memory);
        // GPUs that Slurm does not know of are open to every job.
        if let Some(grant) = self.grant.as_ref().filter(|_| self.node.is_some() && !node.devices.is_empty()) {
            shape.keep_gpus(grant.gpus as usize);
        }
        let withheld =
            shape.slots.iter().map(|slot| slot.core).filter(|core| held.binary_search(core).is_err()).collect();
        Ok((shape, withheld))
    }
}

/// One count for each of `hosts`, from a list such as `2(x3),1`.
fn repeated_counts(name: &str, text: &str, hosts: usize) -> Result<Vec<u32>> {
    let run = |item: &str| {
        let (count, repeats) =
            item.trim().strip_suffix(')').map_or(Some((item.trim(), "1")), |it| it.split_once("(x"))?;
        Some((count.parse::<u32>().ok()?, repeats.parse::<u32>().ok()? as usize))
    };
    let runs: Option<Vec<_>> = text.split(',').map(run).collect();
    let runs = runs.filter(|runs| runs.iter().map(|run| run.1).sum::<usize>() == hosts);
    let runs =
        runs.ok_or_else(|| Error::invalid(format!("{name}={text} is not one count for each of {hosts} hosts")))?;
    Ok(runs.into_iter().flat_map(|(count, repeats)| std::iter::repeat_n(count, repeats)).collect())
}
