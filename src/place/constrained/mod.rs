//! Jobs with constraints, put through the one solver.
//!
//! Tasks that all need the same get seats, and are then a plain job. For the rest, a first valid placement is sought
//! without regard to traffic; the solver's starts are then repaired against the ledger and annealed within it.

mod align;
mod crowding;
mod eject;
mod greedy;
mod keeper;
mod mixed;
mod outlook;
mod overflow;
mod packing;
mod seats;
mod starts;
mod witness;

use std::sync::Arc;

use itertools::Itertools;
use tracing::info_span;

pub(crate) use align::align;
use crowding::Crowding;
pub(crate) use greedy::{Turn, cheapest_nearby, fill, hardest_first};
pub(crate) use keeper::Keeper;
use packing::packing;
use witness::Witness;

use super::Problem;
use crate::limits::{self, Demands, Fit, Ledger, LoadLimit, Site};
use crate::{Error, Job, Machine, Options, Result};

/// In tasks and pairs.
const SMALL_JOB: f64 = 2000.0;

/// A job that is known to have a valid placement on one island of a machine.
pub(crate) struct Constrained<'a> {
    pub job: &'a Job,
    pub problem: Problem<'a>,
    pub site: Site<'a>,
    /// `None` if any task may take any of the problem's usable slots, as far as balance goes.
    witness: Option<Witness>,
}

impl<'a> Constrained<'a> {
    /// On the first island that can take the job.
    pub fn new(job: &'a Job, machine: &'a Machine, options: &'a Options) -> Result<Self> {
        Self::on_first(job, machine, options, &limits::islands(machine)?)
    }

    /// On the first of some `islands` that can take the job.
    pub fn on_first(job: &'a Job, machine: &'a Machine, options: &'a Options, islands: &[Vec<u32>]) -> Result<Self> {
        let (demands, mut failures) = (Arc::new(Demands::new(job, machine)?), Vec::new());
        for free in islands {
            match Self::on(job, machine, options, demands.clone(), free, islands.len() == 1) {
                Ok(constrained) => return Ok(constrained),
                Err(error) => failures.push((free[0], error)),
            }
        }
        Err(failure_on_all(machine, failures))
    }

    /// On the `free` slots of one island. Tasks that outnumber the slots share them only if they `may_share`.
    pub fn on(
        job: &'a Job,
        machine: &'a Machine,
        options: &'a Options,
        demands: Arc<Demands>,
        free: &[u32],
        may_share: bool,
    ) -> Result<Self> {
        let _phase = info_span!("constraints").entered();
        let (graph, tasks) = (&job.graph, job.graph.task_count());
        let needs_memory = demands.needs.iter().any(|need| need.memory > 0);
        let granted = limits::granted(machine, free, options.spread || needs_memory);
        let exclusive = !may_share || demands.widest > 1 || tasks <= granted.len();
        let mut site = Site::new(graph, machine, demands, if exclusive { free } else { &granted }, exclusive);
        limits::rule_out(&site)?;
        let problem_on = |usable: Vec<u32>| -> Result<Problem> {
            let limit = LoadLimit::new(graph.loads(), machine, &usable, options.imbalance)?;
            Ok(Problem::on(graph, machine, options, usable, limit))
        };
        let seated = if site.demands.ask_nothing() {
            let spreads = options.spread && tasks < granted.len();
            Some(problem_on(if spreads { limits::shares(machine, &granted, tasks) } else { granted })?)
        } else if exclusive && site.demands.are_alike() {
            seats::seats(&site, options)?.map(|(seats, limit)| Problem::on(graph, machine, options, seats, limit))
        } else {
            None
        };
        if let Some(problem) = seated {
            return Ok(Self { job, problem, site, witness: None });
        }
        if options.spread && exclusive {
            site.spread = true;
            limits::rule_out(&site)?;
        }
        let mut problem = problem_on(site.line.iter().copied().sorted_unstable().collect())?;
        let witness = witness::find(&mut problem, &site)?;
        Ok(Self { job, problem, site, witness: Some(witness) })
    }

    /// Whether any task may take any of the problem's usable slots, as far as balance goes.
    pub fn has_seats(&self) -> bool {
        self.witness.is_none()
    }

    /// The cheapest valid placement found, as each task's first slot.
    pub fn solve(&self) -> Vec<u32> {
        match &self.witness {
            Some(witness) => mixed::solve(self, witness),
            None => super::solve(&self.problem),
        }
    }

    /// Some valid placement, found without regard to traffic.
    pub fn pack(&self) -> Vec<u32> {
        let Problem { graph, machine, limit, .. } = &self.problem;
        self.witness.as_ref().map_or_else(|| limit.pack(graph.loads(), machine), |witness| witness.slots.clone())
    }

    /// An empty ledger, as strict about NUMA nodes as the job is known to allow.
    pub fn ledger(&self) -> Ledger<'_> {
        self.ledger_as(self.witness.as_ref().map_or(Fit::Loose, |witness| witness.fit))
    }

    pub fn ledger_as(&self, fit: Fit) -> Ledger<'_> {
        let mut ledger = Ledger::new(&self.site, self.problem.limit.room(1.0), fit);
        // The seats are what holds such a job to its shares.
        if self.has_seats() && self.problem.options.spread && self.site.exclusive {
            ledger.balances[..self.site.machine.slot_count()].fill(0.0);
            let seated = self.problem.usable.iter().filter_map(|&seat| self.site.run(0, seat)).flatten();
            seated.for_each(|&slot| ledger.balances[slot as usize] = 1.0);
        }
        ledger
    }

    /// More than the `usual` passes of annealing for a small job, which is cheap to search well.
    pub fn passes(&self, usual: f64) -> f64 {
        let size = self.job.graph.task_count() + self.job.graph.pair_count();
        usual * f64::max(1.0, SMALL_JOB / size as f64)
    }

    fn is_small(&self) -> bool {
        self.passes(1.0) > 1.0
    }

    /// Places the tasks that `ledger` lacks, at or near their `hints`, and moves others only where it must.
    pub fn complete(&self, mut ledger: Ledger, hints: &[u32]) -> Option<Vec<u32>> {
        let _phase = info_span!("repair").entered();
        let order = hardest_first(&self.site);
        let missing = order.iter().copied().filter(|&task| ledger.run_of(task).is_none()).collect_vec();
        let homeless = greedy::settle(&mut ledger, &missing, hints);
        if homeless.is_empty() {
            return Some(ledger.slots);
        }
        let work = witness::work_for(hints.len(), witness::BRIEF_WORK);
        witness::finish_packing(&self.ledger_as(ledger.fit), ledger, homeless, &order, work, &self.problem.options.stop)
    }

    /// Makes the problem's launcher orders those that respect the constraints.
    pub fn with_launcher_orders(&self) -> &Problem<'a> {
        if self.witness.is_some() {
            self.problem.orders.get_or_init(|| mixed::launcher_orders(self));
        }
        &self.problem
    }
}

/// Joins what went wrong on each island, which is named by one of its slots.
pub(crate) fn failure_on_all(machine: &Machine, mut failures: Vec<(u32, Error)>) -> Error {
    let is_about_placing = |error: &Error| matches!(error, Error::Infeasible(_) | Error::NoneFound(_));
    if let Some(index) = failures.iter().position(|(_, error)| failures.len() == 1 || !is_about_placing(error)) {
        return failures.swap_remove(index).1;
    }
    let reasons = failures.iter().filter_map(|(slot, error)| match error {
        Error::Infeasible(why) | Error::NoneFound(why) => {
            Some(format!("({}: {why})", limits::island_name(machine, *slot)))
        }
        _ => None,
    });
    let message = format!("the job fits none of the network's separate islands {}", limits::words::listed(reasons));
    let is_proven = failures.iter().all(|(_, error)| matches!(error, Error::Infeasible(_)));
    if is_proven { Error::Infeasible(message) } else { Error::NoneFound(message) }
}
