//! Times jobs on clusters, planning once for all clusters that look alike to the solver.
//!
//! A job is tried packed on as few hosts as it needs, and spread over the hosts of the first switch, of the fastest
//! type, of the two fastest types and so on. The quickest counts.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::cluster::Cluster;
use super::{JobTime, Outcome, Status, Study, StudyJob};
use crate::machine::HostShape;
use crate::objective::routing::Fabric;
use crate::objective::step::{Compute, Step};
use crate::objective::{Bottleneck, Demand};
use crate::planning::{plan, quickest};
use crate::{Error, Job, Objective, Options, Placement, Result, parallel};

/// Past this many placed tasks, the plans that are kept are dropped.
const MAX_TASKS_KEPT: usize = 1 << 26;

/// A time, or why the job cannot run.
type Timed = Result<JobTime, String>;

pub(super) struct Timer<'a> {
    pub jobs: Vec<JobTimer<'a>>,
    pub options: &'a Options,
    study: &'a Study,
}

pub(super) struct JobTimer<'a> {
    pub entry: &'a StudyJob,
    pub job: &'a Job,
    pub demand: Demand,
    study: &'a Study,
    options: &'a Options,
    /// By node type.
    shapes: Vec<Arc<HostShape>>,
    plans: HashMap<Layout, Result<Placement, String>>,
}

/// A way to run a job on a cluster's first `hosts` hosts.
#[derive(Clone, Copy)]
struct Trial<'a> {
    cluster: &'a Cluster,
    hosts: usize,
    spread: bool,
}

/// All that a plan depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Layout {
    /// Each host's type and attachment.
    hosts: Vec<(usize, u32)>,
    spread: bool,
    torus: Option<Vec<u32>>,
    lost_router: Option<u32>,
    /// The network option, if the plan minimises time.
    network: Option<usize>,
}

impl<'a> Timer<'a> {
    /// For each of `jobs`, which is a study's job or one of its sizes.
    pub fn new(study: &'a Study, jobs: impl Iterator<Item = (&'a StudyJob, &'a Job)>, options: &'a Options) -> Self {
        let jobs = jobs.map(|(entry, job)| {
            let demand = Demand::new(&job.graph, &job.timing);
            let shapes = study
                .nodes
                .iter()
                .map(|node| if job.constraints.is_empty() { node.flat_shape() } else { node.host.shape.clone() })
                .collect();
            JobTimer { entry, job, demand, study, options, shapes, plans: HashMap::new() }
        });
        Self { jobs: jobs.collect(), options, study }
    }

    /// How all jobs run on each cluster.
    pub fn outcomes(&mut self, clusters: &[Cluster]) -> Result<Vec<Outcome>> {
        if self.options.stop.is_due() {
            return Ok(vec![Outcome::without_time(Status::Skipped, "the study was stopped".into()); clusters.len()]);
        }
        let mut times: Vec<Result<Vec<JobTime>, String>> = vec![Ok(Vec::new()); clusters.len()];
        for job in &mut self.jobs {
            let open = (0..clusters.len()).filter(|&index| times[index].is_ok()).collect_vec();
            for (&index, timed) in open.iter().zip(job.times(open.iter().map(|&index| &clusters[index]))?) {
                match timed {
                    Ok(time) => times[index].iter_mut().for_each(|times| times.push(time.clone())),
                    Err(reason) => times[index] = Err(format!("{}: {reason}", job.entry.name)),
                }
            }
        }
        let infeasible = |reason| Outcome::without_time(Status::Infeasible, reason);
        Ok(times.into_iter().map(|times| times.map_or_else(infeasible, |times| self.outcome(times))).collect())
    }

    /// Whether the jobs are in time if each takes these seconds.
    pub fn in_time(&self, seconds: impl Iterator<Item = f64> + Clone) -> bool {
        let within = |seconds: f64, deadline: Option<f64>| deadline.is_none_or(|deadline| seconds <= deadline);
        within(seconds.clone().sum(), self.study.deadline)
            && seconds.zip(&self.jobs).all(|(seconds, job)| within(seconds, job.entry.deadline))
    }

    fn outcome(&self, jobs: Vec<JobTime>) -> Outcome {
        let seconds: f64 = jobs.iter().map(|job| job.seconds).sum();
        let longest = jobs.iter().max_by(|a, b| a.held_back().total_cmp(&b.held_back()));
        Outcome {
            status: Status::Predicted,
            reason: None,
            seconds: Some(seconds),
            utilisation: Some(share(jobs.iter().map(|job| job.utilisation * job.seconds).sum(), seconds)),
            bottleneck: longest.map(|job| job.bottleneck.clone()),
            meets_deadline: self.in_time(jobs.iter().map(|job| job.seconds)),
            jobs,
        }
    }
}

impl Outcome {
    pub(super) fn without_time(status: Status, reason: String) -> Self {
        let (reason, jobs) = (Some(reason), Vec::new());
        Self { status, reason, seconds: None, utilisation: None, bottleneck: None, meets_deadline: false, jobs }
    }
}

impl JobTime {
    /// The seconds that it owes to its bottleneck.
    fn held_back(&self) -> f64 {
        let computing = share(self.compute_seconds, self.step_seconds);
        self.seconds * computing.max(1.0 - computing)
    }
}

fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

impl JobTimer<'_> {
    /// The steps in all of its runs.
    pub fn steps(&self) -> f64 {
        self.demand.steps as f64 * f64::from(self.entry.runs)
    }

    /// Why the job cannot run on so few cores, if it cannot.
    pub fn shortfall(&self, cores: usize) -> Option<String> {
        let tasks = self.job.graph.task_count();
        (cores == 0 || tasks > cores && !self.entry.oversubscribe)
            .then(|| format!("{tasks} ranks need a core each, and there are {cores}"))
    }

    fn times<'c>(&mut self, clusters: impl Iterator<Item = &'c Cluster>) -> Result<Vec<Timed>> {
        let (trials, mut best): (Vec<Vec<Trial>>, Vec<Timed>) =
            clusters.map(|cluster| self.trials(cluster)).map(|(trials, failure)| (trials, Err(failure))).unzip();
        if self.plans.len() * self.job.graph.task_count() > MAX_TASKS_KEPT {
            self.plans.clear();
        }
        for turn in 0..trials.iter().map(Vec::len).max().unwrap_or(0) {
            let next = trials.iter().enumerate().filter_map(|(index, trials)| Some((index, *trials.get(turn)?)));
            let next = next.filter(|(index, trial)| self.may_beat(trial, &best[*index])).collect_vec();
            self.plan(next.iter().map(|&(_, trial)| trial))?;
            for (index, timed) in parallel::map(next, |(index, trial)| (index, self.time(trial))) {
                let seconds = |timed: &Timed| timed.as_ref().map_or(f64::INFINITY, |time| time.seconds);
                if turn == 0 || seconds(&timed) < seconds(&best[index]) {
                    best[index] = timed;
                }
            }
        }
        Ok(best)
    }

    /// The ways to try, and the reason if there are none.
    fn trials<'c>(&self, cluster: &'c Cluster) -> (Vec<Trial<'c>>, String) {
        let (study, members, tasks) = (self.study, &cluster.members, self.job.graph.task_count());
        let places = study.networks[cluster.network].torus.as_ref().map_or(u32::MAX, |dims| dims.iter().product());
        if cluster.attachments() > places {
            return (Vec::new(), format!("{} hosts do not fit on a torus of {places} routers", members.len()));
        }
        if let Some(shortfall) = self.shortfall(cluster.cores(study)) {
            return (Vec::new(), shortfall);
        }
        let trial = |hosts, spread| Trial { cluster, hosts, spread };
        let is_even = |(slowest, fastest)| slowest == fastest;
        let any_core_will_do = self.job.constraints.is_empty() && study.nodes.iter().all(|node| is_even(node.speeds()));
        let mut cores = 0;
        let Some(last_needed) = members.iter().position(|member| {
            cores += study.nodes[member.kind].cores();
            cores >= tasks
        }) else {
            return (vec![trial(members.len(), false)], String::new());
        };
        let packed = trial(if any_core_will_do { last_needed + 1 } else { members.len() }, false);
        let first_leaf = members.partition_point(|member| member.attachment == members[0].attachment);
        let ends_a_group = |&hosts: &usize| {
            hosts == first_leaf || members.get(hosts).is_none_or(|next| next.kind != members[hosts - 1].kind)
        };
        let spread = (last_needed + 2..=members.len()).filter(ends_a_group).map(|hosts| trial(hosts, true));
        (std::iter::once(packed).chain(spread).collect(), String::new())
    }

    /// Spreading on to hosts whose cores alone would take longer gains nothing.
    fn may_beat(&self, trial: &Trial, best: &Timed) -> bool {
        let lightest = self.demand.work.iter().copied().fold(f64::INFINITY, f64::min);
        let (_, speed) = self.study.nodes[trial.cluster.members[trial.hosts - 1].kind].speeds();
        best.as_ref().map_or(true, |best| lightest / speed < best.step_seconds)
    }

    fn layout(&self, Trial { cluster, hosts, spread }: Trial) -> Layout {
        Layout {
            hosts: cluster.members[..hosts].iter().map(|member| (member.kind, member.attachment)).collect(),
            spread,
            torus: self.study.networks[cluster.network].torus.clone(),
            lost_router: cluster.lost_router,
            network: (self.options.objective == Objective::Time).then_some(cluster.network),
        }
    }

    /// Makes the plans that are not yet known.
    fn plan<'c>(&mut self, trials: impl Iterator<Item = Trial<'c>>) -> Result<()> {
        let place = if self.options.objective == Objective::Time { quickest::place } else { plan::place };
        let layouts = trials.map(|trial| (self.layout(trial), trial));
        let new =
            layouts.filter(|(layout, _)| !self.plans.contains_key(layout)).unique_by(|(layout, _)| layout.clone());
        let plans = parallel::map(new, |(layout, Trial { cluster, hosts, spread })| {
            let placement = match cluster.machine(self.study, &self.shapes, hosts) {
                Ok(machine) => place(self.job, &machine, &Options { spread, ..self.options.clone() }),
                Err(error) => return Ok((layout, Err(error.to_string()))),
            };
            match placement {
                Ok(placement) => Ok((layout, self.unless_crowded(placement))),
                // Constraints can name a host or core that this cluster lacks. Otherwise the options are at fault.
                Err(error @ Error::Invalid(_)) if self.job.constraints.is_empty() => Err(error),
                Err(error) => Ok((layout, Err(error.to_string()))),
            }
        });
        plans.into_iter().process_results(|plans| self.plans.extend(plans))
    }

    /// Constraints can leave a job fewer cores than the cluster has.
    fn unless_crowded(&self, placement: Placement) -> Result<Placement, String> {
        let cores = placement.slots.iter().sorted_unstable().dedup().count();
        self.shortfall(cores).map_or(Ok(placement), Err)
    }

    fn time(&self, trial: Trial) -> Timed {
        let placement = self.plans[&self.layout(trial)].as_ref().map_err(String::clone)?;
        let machine =
            trial.cluster.machine(self.study, &self.shapes, trial.hosts).map_err(|error| error.to_string())?;
        let (fabric, slots) = (Fabric::new(&machine), &placement.slots);
        let compute = Compute::new(&self.demand, &machine, slots);
        let step = Step::new(&self.demand, &fabric, &compute);
        let busy = |(task, work): (usize, &f64)| {
            work / machine.slot(slots[task]).speed * placement.slots_of(task).count() as f64
        };
        let core_seconds: f64 = self.demand.work.iter().enumerate().map(busy).sum();
        Ok(JobTime {
            name: self.entry.name.clone(),
            seconds: step.seconds * self.steps(),
            step_seconds: step.seconds,
            compute_seconds: compute.seconds(),
            utilisation: share(core_seconds, step.seconds * trial.cluster.cores(self.study) as f64),
            link_utilisation: share(step.carried.iter().map(|carried| carried.busy).fold(0.0, f64::max), step.seconds),
            hosts: slots.iter().map(|&slot| machine.host_of(slot)).sorted_unstable().dedup().count(),
            bottleneck: Bottleneck::new(&fabric, slots, &compute, &step),
        })
    }
}
