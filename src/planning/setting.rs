//! A job on a machine, with or without constraints, behind one set of calls.

use super::{Placement, Plan, Report};
use crate::limits::{Site, assign_gpus};
use crate::place::constrained::{Constrained, Keeper};
use crate::place::{self, Problem, Rules, SlotLoads};
use crate::{Error, Job, Machine, Objective, Options, Result};

pub(super) enum Setting<'a> {
    Plain(&'a Job, Box<Problem<'a>>),
    Constrained(Box<Constrained<'a>>),
}

impl<'a> Setting<'a> {
    pub fn new(job: &'a Job, machine: &'a Machine, options: &'a Options) -> Result<Self> {
        if job.constraints.is_empty() {
            return Self::unconstrained(job, machine, options);
        }
        Ok(Self::Constrained(Constrained::new(job, machine, options)?.into()))
    }

    /// Leaves out constraints that cannot be met, since a placement can be scored all the same.
    pub fn for_scoring(job: &'a Job, machine: &'a Machine, options: &'a Options) -> Result<Self> {
        match Self::new(job, machine, options) {
            Err(Error::Infeasible(_) | Error::NoneFound(_)) => Self::unconstrained(job, machine, options),
            setting => setting,
        }
    }

    fn unconstrained(job: &'a Job, machine: &'a Machine, options: &'a Options) -> Result<Self> {
        Ok(Self::Plain(job, Problem::new(&job.graph, machine, options)?.into()))
    }

    pub fn problem(&self) -> &Problem<'a> {
        match self {
            Self::Plain(_, problem) => problem,
            Self::Constrained(constrained) => constrained.with_launcher_orders(),
        }
    }

    /// Each task's first slot.
    pub fn solve(&self) -> Vec<u32> {
        match self {
            Self::Plain(_, problem) => place::solve(problem),
            Self::Constrained(constrained) => constrained.solve(),
        }
    }

    /// Whether these first slots keep every rule.
    pub fn admits(&self, slots: &[u32]) -> bool {
        match self {
            Self::Plain(_, problem) => {
                slots.iter().all(|slot| problem.usable.binary_search(slot).is_ok()) && problem.admits(slots)
            }
            Self::Constrained(constrained) => constrained.ledger().try_put_all(slots),
        }
    }

    /// What keeps a search from the valid `slots` valid.
    pub fn rules(&self, slots: &[u32]) -> Box<dyn Rules + '_> {
        match self {
            Self::Plain(_, problem) => Box::new(SlotLoads::new(problem, slots)),
            Self::Constrained(constrained) => Box::new(Keeper::new(constrained, slots)),
        }
    }

    /// Gives tasks on these first slots their further slots and their GPUs.
    pub fn placement(&self, slots: Vec<u32>) -> Placement {
        match self {
            Self::Plain(..) => slots.into(),
            Self::Constrained(constrained) => furnished(&constrained.site, slots, Vec::new()),
        }
    }

    pub fn plan(&self, placement: Placement) -> Plan {
        let job = match self {
            Self::Plain(job, _) => job,
            Self::Constrained(constrained) => &constrained.job,
        };
        Plan { report: Report::new(job, self.problem(), &placement), placement }
    }
}

/// Tasks keep the GPUs in `held` where they can.
pub(super) fn furnished(site: &Site, slots: Vec<u32>, held: Vec<Vec<u32>>) -> Placement {
    Placement { more_slots: more_slots(site, &slots), gpus: assign_gpus(site, &slots, held), slots }
}

/// As [`Placement::more_slots`]; none for a task that has too few beside its first.
pub(super) fn more_slots(site: &Site, slots: &[u32]) -> Vec<Vec<u32>> {
    let more = |(task, &slot): (u32, &u32)| site.run(task, slot).map_or(Vec::new(), |run| run[1..].to_vec());
    if site.demands.widest > 1 { (0..).zip(slots).map(more).collect() } else { Vec::new() }
}

/// For the calls that know only traffic × distance.
pub(super) fn require_cost_objective(job: &Job, options: &Options, call: &str) -> Result<()> {
    job.timing.check()?;
    match options.objective {
        Objective::Cost => Ok(()),
        _ => Err(Error::invalid(format!("{call} minimises cost, and cannot take --objective time"))),
    }
}
