//! The recursion down the machine: each domain's tasks are divided among its children, level by level.

use itertools::Itertools;
use tracing::info_span;

use super::anneal::Annealing;
use super::domain::Domain;
use super::effort::Effort;
use super::multiway::Multiway;
use super::partition::Partition;
use super::prices::all_needs;
use super::target::Target;
use super::{Packing, Problem};
use crate::graph::are_whole;
use crate::graph::work::{CHUNK, WorkGraph};
use crate::parallel;
use crate::random::Random;

/// A level's effort grows with this power of what an edge costs there.
const IMPORTANCE_EXPONENT: f64 = 0.65;
/// How much the lower levels' costs count in their claim to the slack.
const LOWER_CLAIM: f64 = 0.6;
/// Refining across the machine must not melt what the levels have found.
const JOINT_HEAT: f32 = 0.25;
/// Where tasks share slots, children are left idle only if the others keep this much more room than they need.
const SHARED_HEADROOM: f64 = 1.03;
/// The room that unequal loads leave unfilled on a slot, in average tasks. The upper levels leave it to the lowest.
const WASTE: f64 = 0.6;
/// The share of the slack that a level may take even so.
const LEAST_CLAIM: f64 = 0.15;

/// Gives each task a slot in the bin where it belongs, nearly but not surely within all limits.
pub(crate) fn sketch(problem: &Problem, packing: &Packing) -> Vec<u32> {
    sketch_with(problem, packing, &Effort::of(problem.options.preset, problem.options.start))
}

pub(super) fn sketch_with(problem: &Problem, packing: &Packing, effort: &Effort) -> Vec<u32> {
    let (machine, tasks) = (problem.machine, problem.graph.task_count());
    let Some(root) = Domain::of(machine, machine.hierarchy().root(), packing, problem.limit.exclusive) else {
        return vec![problem.usable[0]; tasks];
    };
    let needs: Vec<&[f64]> = packing.resources.iter().map(|resource| &resource.need[..]).collect();
    // Where tasks share slots, heavy edges may cost nothing, and leave the light ones to decide.
    let negligible = if problem.limit.exclusive { effort.negligible } else { 0.0 };
    let (graph, task_of) =
        info_span!("compact").in_scope(|| WorkGraph::of_tasks(problem.graph, &packing.sizes, &needs, negligible));
    let mut descent = Descent {
        problem,
        graph: &graph,
        effort,
        frontier: vec![Share { domain: &root, limit: root.room() }],
        part: vec![0; tasks],
        top_step: 0.0,
        whole: are_whole(&packing.sizes),
        waste: if problem.limit.exclusive || packing.sizes.iter().all_equal() {
            0.0
        } else {
            WASTE * graph.total_size() / tasks as f64
        },
    };
    let mut random = Random::new(problem.options.seed);
    while descent.frontier.iter().any(|share| !share.domain.children.is_empty()) {
        descent.descend(&mut random);
    }
    let mut members = vec![Vec::new(); descent.frontier.len()];
    descent.part.iter().zip(task_of).for_each(|(&part, task)| members[part as usize].push(task));
    let mut slots = vec![0; tasks];
    for (share, members) in descent.frontier.iter().zip(members) {
        seat(problem, members, share.domain, &mut slots);
    }
    slots
}

/// Seats a bin's tasks, the heaviest on the fastest slots.
fn seat(problem: &Problem, mut tasks: Vec<u32>, bin: &Domain, slots: &mut [u32]) {
    let (mut seats, loads) = (bin.slots.clone(), problem.graph.loads());
    if seats.len() > 1 {
        tasks.sort_by(|&a, &b| loads[b as usize].total_cmp(&loads[a as usize]));
        seats.sort_by(|&a, &b| problem.room(b).total_cmp(&problem.room(a)));
    }
    tasks.into_iter().zip(seats.into_iter().cycle()).for_each(|(task, slot)| slots[task as usize] = slot);
}

/// A domain, and how much of its room its tasks may fill.
#[derive(Clone, Copy)]
struct Share<'a> {
    domain: &'a Domain,
    limit: f64,
}

struct Descent<'a> {
    problem: &'a Problem<'a>,
    graph: &'a WorkGraph,
    effort: &'a Effort,
    /// The domains that the tasks have got down to.
    frontier: Vec<Share<'a>>,
    /// Each vertex's index into the frontier.
    part: Vec<u32>,
    /// The most that cutting an edge has cost at any level so far.
    top_step: f64,
    /// Whether sizes are whole numbers.
    whole: bool,
    /// The room that unequal sizes are expected to leave unfilled in each bin.
    waste: f64,
}

impl<'a> Descent<'a> {
    fn descend(&mut self, random: &mut Random) {
        let _phase = info_span!("level", domains = self.frontier.len()).entered();
        random.advance();
        let was_whole = self.frontier.len() == 1;
        let step = self.frontier.iter().map(|share| share.domain.step()).fold(0.0, f64::max);
        self.top_step = self.top_step.max(step);
        if was_whole {
            (self.frontier, self.part) = self.divide(self.graph, self.frontier[0], random);
            if self.frontier.len() == 1 {
                self.top_step = 0.0;
            }
            return;
        }
        let pieces = self.graph.split(&self.part, self.frontier.len()).into_iter().zip(&self.frontier).enumerate();
        let divided = parallel::map_if(30.0 * self.graph.pass(), pieces, |(index, ((piece, members), &share))| {
            (self.divide(&piece, share, &random.branch(index)), members)
        });
        self.frontier.clear();
        for ((shares, part), members) in divided {
            let first = self.frontier.len() as u32;
            members.into_iter().zip(part).for_each(|(vertex, part)| self.part[vertex as usize] = first + part);
            self.frontier.extend(shares);
        }
        self.refine_jointly(step, random);
    }

    /// The share of a domain's room that is expected to stay unfilled.
    fn wasted(&self, domain: &Domain) -> f64 {
        self.waste * domain.bins as f64 / domain.room()
    }

    /// How much of the top level's effort a level deserves.
    fn importance(&self, step: f64) -> f64 {
        (step / self.top_step.max(f64::MIN_POSITIVE)).powf(IMPORTANCE_EXPONENT)
    }

    fn divide(&self, graph: &WorkGraph, share: Share<'a>, random: &Random) -> (Vec<Share<'a>>, Vec<u32>) {
        let (domain, exclusive) = (share.domain, self.problem.limit.exclusive);
        if graph.len() == 0 {
            return (Vec::new(), Vec::new());
        }
        let needs: Vec<f64> = all_needs(graph).map(|needs| needs.iter().sum()).collect();
        let children = if domain.children.is_empty() {
            vec![domain]
        } else {
            domain.children_for(
                &needs,
                if exclusive { 1.0 } else { SHARED_HEADROOM / (1.0 - 2.0 * self.wasted(domain)).max(0.1) },
            )
        };
        if let [domain] = children[..] {
            return (vec![Share { domain, limit: domain.room() }], vec![0; graph.len()]);
        }
        // Each level takes of the slack in proportion to what its cut costs, and hands the rest down.
        let used = (needs[0] / children.iter().map(|child| child.room()).sum::<f64>()).min(1.0);
        let limit = |child: &Domain| {
            let below = child.depth_of_cost() * LOWER_CLAIM;
            if exclusive || below == 0.0 {
                return child.room();
            }
            let packable = (1.0 - self.wasted(child)).max(used + LEAST_CLAIM * (1.0 - used));
            let limit = child.room() * used.powf(below / (below + domain.step())).min(packable);
            if self.whole { limit.ceil().min(child.room()) } else { limit }
        };
        let budget = self.effort.passes_for(self.graph.pass()) * self.importance(domain.step()) * graph.pass();
        let mut target = Target::uniform(self.problem.machine, children, limit);
        if domain.distance.is_none() {
            target = target.at_true_distances(domain.step(), budget + 20.0 * graph.pass());
        }
        let mut part = Multiway::divide(graph, &target, self.effort, &self.problem.options.stop, budget, random);
        if exclusive && target.uniform && graph.needs.is_empty() {
            target.match_unlike_parts(&graph.sizes, &mut part);
        }
        (target.parts.iter().zip(&target.limits[0]).map(|(&domain, &limit)| Share { domain, limit }).collect(), part)
    }

    /// Refines on the true cost across the whole frontier, which may mend what higher levels could not foresee.
    fn refine_jointly(&mut self, step: f64, random: &mut Random) {
        let budget = self.effort.joint_passes * self.importance(step).sqrt() * self.graph.pass();
        // On a large graph it gains little, and would keep all threads but one waiting.
        if budget < 2.0 * self.graph.pass() || self.graph.len() > CHUNK || self.problem.options.stop.is_due() {
            return;
        }
        let _phase = info_span!("refine").entered();
        let mut target = Target::uniform(
            self.problem.machine,
            self.frontier.iter().map(|share| share.domain).collect(),
            Domain::room,
        );
        target.limits[0] = self.frontier.iter().map(|share| share.limit).collect();
        let target = target.at_true_distances(step, budget);
        let partition = Partition::new(self.graph, &target, self.part.clone());
        let annealing = Annealing { budget, heat: JOINT_HEAT, exact: true, stop: &self.problem.options.stop };
        let (before, refined) = (partition.cost, annealing.refine(self.graph, &target, partition, random));
        // It may have paid dearly for room, which repair finds more cheaply. Other resources are worth paying for here.
        if refined.cost < before || !self.graph.needs.is_empty() {
            self.part = refined.part;
        }
    }
}
