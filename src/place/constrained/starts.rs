//! Starts for tasks with different needs: the solver works on a simpler job, and its result is repaired against the ledger.

use itertools::Itertools;

use super::witness::Witness;
use super::{Constrained, Crowding, align, packing, seats};
use crate::TaskGraph;
use crate::limits::{NOWHERE, Site};
use crate::place::candidate::Candidate;
use crate::place::{self, Problem, sketch};

/// A repair that raises the cost by no more than this factor leaves little for another start to gain.
const LITTLE_REPAIR: f64 = 1.02;

pub(super) struct Starts {
    pub candidates: Vec<Candidate>,
    /// Whether one of them is a finished plan of the solver's, which needed little repair.
    pub is_settled: bool,
}

impl Starts {
    pub fn new(constrained: &Constrained, witness: &Witness) -> Self {
        let (problem, site) = (&constrained.problem, &constrained.site);
        let (glued, wishes) = (glued(site), wishes(site));
        let graph = glued.as_ref().unwrap_or(problem.graph);
        let simpler = |(usable, limit)| Problem::on(graph, problem.machine, problem.options, usable, limit);
        let mut candidates = Vec::new();
        // Adds a start, and says whether others are needless. For a small job they are too cheap to forgo.
        let mut suffices = |simpler: &Problem, hints: Vec<u32>| {
            let before = problem.cost(&hints);
            let hints = wishes.as_ref().map(|wishes| align(simpler, &hints, wishes)).unwrap_or(hints);
            let Some(slots) = constrained.complete(constrained.ledger(), &hints) else { return false };
            let repaired = Candidate::new(problem, slots);
            let needed_little = repaired.cost <= LITTLE_REPAIR * before;
            candidates.push(repaired);
            (needed_little && !constrained.is_small()) || problem.options.stop.is_due()
        };

        let crowding = site.exclusive.then(|| Crowding::new(site));
        let typical = site.demands.typical();
        if crowding.as_ref().is_none_or(|crowding| crowding.stands_for_all(&typical)) {
            let seated = simpler(seats::for_typical(constrained, typical, witness));
            if suffices(&seated, place::solve(&seated)) {
                return Self { candidates, is_settled: true };
            }
        }
        let open = simpler((problem.usable.clone(), problem.limit.clone()));
        let bulks_first = crowding.as_ref().is_some_and(Crowding::favours_bulks);
        let packing_by = |bulks: bool| match bulks {
            true => crowding.as_ref()?.packing(packing(&open, site)),
            false => Some(packing(&open, site)),
        };
        for packing in [bulks_first, !bulks_first].into_iter().filter_map(packing_by) {
            if suffices(&open, sketch(&open, &packing)) {
                break;
            }
        }
        Self { candidates, is_settled: false }
    }
}

/// The traffic, with the tasks of each group that is kept together tied so tightly that coarsening contracts them.
fn glued(site: &Site) -> Option<TaskGraph> {
    let graph = site.graph;
    let groups = site.demands.bonds.all.iter().filter(|bond| bond.together);
    let traffic = |task: &u32| graph.degree(*task as usize);
    let typical = site.tasks().map(|task| traffic(&task)).sum::<f64>() / graph.task_count() as f64;
    let ties = groups.flat_map(|group| {
        let strength = group.tasks.iter().map(traffic).fold(typical, f64::max) * (group.tasks.len() as f64).sqrt();
        let strength = if strength > 0.0 { strength } else { 1.0 };
        group.tasks.iter().circular_tuple_windows().map(move |(&a, &b)| (a, b, strength))
    });
    let ties = Some(ties.collect_vec()).filter(|ties| !ties.is_empty())?;
    let glued = TaskGraph::from_pairs(graph.task_count(), graph.pairs().chain(ties.iter().copied())).ok()?;
    glued.with_loads(graph.loads().to_vec()).ok()
}

/// For each task that may use only some hosts, a slot on one of them; `None` if there is no such task.
fn wishes(site: &Site) -> Option<Vec<u32>> {
    let wish = |task: u32| match site.hosts_for(task) {
        hosts if hosts.len() == site.hosts().len() => NOWHERE,
        hosts => site.slots_on(hosts[0] as usize)[0],
    };
    Some(site.tasks().map(wish).collect_vec()).filter(|wishes| wishes.iter().any(|&wish| wish != NOWHERE))
}
