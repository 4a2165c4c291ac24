//! Recursive bisection in which each task is pulled towards the slot that it had, for replanning where slots are shared.

use itertools::Itertools;
use tracing::info_span;

use super::domain::Domain;
use super::effort::Effort;
use super::{Packing, Problem};
use crate::bisect::{Bisector, Window};
use crate::graph::work::{WorkGraph, gather};
use crate::random::Random;
use crate::{Preset, parallel};

/// Gives each task a slot, nearly but not surely within its limit, at a low cost plus `price` for each that leaves its
/// slot in `homes`. Routers are taken as equally far apart.
pub(crate) fn remap(problem: &Problem, homes: &[u32], price: f64) -> Option<Vec<u32>> {
    let _phase = info_span!("remap").entered();
    let (Problem { machine, options, .. }, packing) = (problem, Packing::of(problem));
    let root = Domain::of(machine, machine.hierarchy().root(), &packing, false)?;
    let (graph, tasks) = WorkGraph::of_tasks(problem.graph, &packing.sizes, &[], 0.0);
    let mut bin_of = vec![usize::MAX; machine.slot_count()];
    number_bins(&root, 0, &mut bin_of);
    let remap = Remap {
        problem,
        home_bins: homes.iter().map(|&home| bin_of.get(home as usize).copied().unwrap_or(usize::MAX)).collect(),
        price: price / problem.graph.weight_scale(),
        bisector: Effort::of(options.preset, options.start).bisector,
        tries: match options.preset {
            Preset::Fast => 1,
            Preset::Default => 4,
            Preset::Strong => 24,
        },
    };
    let seats = remap.divide(&graph, &tasks, std::slice::from_ref(&root), 0, 0.0, &Random::new(options.seed));
    Some(seats.into_iter().sorted_unstable().map(|(_, slot)| slot).collect()).filter(|_| !options.stop.is_due())
}

/// Depth first, so that the bins of neighbouring domains are a range.
fn number_bins(domain: &Domain, first: usize, bin_of: &mut [usize]) -> usize {
    domain.slots.iter().for_each(|&slot| bin_of[slot as usize] = first);
    domain.children.iter().fold(first, |next, child| number_bins(child, next, bin_of));
    first + domain.bins
}

struct Remap<'a> {
    problem: &'a Problem<'a>,
    /// By task.
    home_bins: Vec<usize>,
    /// In the work graph's units.
    price: f64,
    bisector: Bisector,
    /// Bisections of each graph, of which the best is kept.
    tries: usize,
}

impl Remap<'_> {
    /// `(task, slot)` for `tasks`, on `domains` whose bins count from `first_bin`. An edge between them costs `step`.
    fn divide(
        &self,
        graph: &WorkGraph,
        tasks: &[u32],
        domains: &[Domain],
        first_bin: usize,
        step: f64,
        random: &Random,
    ) -> Vec<(u32, u32)> {
        let halves = match domains {
            _ if tasks.is_empty() || self.problem.options.stop.is_due() => return Vec::new(),
            [bin] if bin.children.is_empty() => return tasks.iter().map(|&task| (task, bin.slots[0])).collect(),
            [parent] => return self.divide(graph, tasks, &parent.children, first_bin, parent.step(), random),
            _ => <[_; 2]>::from(domains.split_at(domains.len() / 2)),
        };
        let bins = halves.map(|half| half.iter().map(|domain| domain.bins).sum::<usize>());
        let (firsts, pull) = ([first_bin, first_bin + bins[0]], (self.price / step).min(1e9) as f32);
        let pull_on = |&task: &u32| match self.home_bins[task as usize].checked_sub(first_bin) {
            Some(home) if home < bins[0] => pull,
            Some(home) if home < bins[0] + bins[1] => -pull,
            _ => 0.0,
        };
        let (pulls, total) = (tasks.iter().map(pull_on).collect_vec(), graph.total_size());
        let rooms = halves.map(|half| half.iter().map(Domain::room).sum::<f64>());
        // A cut between single slots may use all of the slack, and one above them shares it with those below.
        let (share, levels) = (total * rooms[0] / (rooms[0] + rooms[1]), ((bins[0] + bins[1]) as f64).log2().sqrt());
        let leeway = |slack: f64| slack.max(0.0) / levels + 1e-9 * total;
        let window = Window { least: share - leeway(share + rooms[1] - total), most: share + leeway(rooms[0] - share) };
        let sides = self.bisector.best_of(self.tries, graph, &pulls, window, &mut random.branch(2));
        let pieces = graph.split(&sides, 2).into_iter().enumerate();
        let divided = parallel::map_if(30.0 * graph.pass(), pieces, |(side, (piece, members))| {
            self.divide(&piece, &gather(tasks, &members), halves[side], firsts[side], step, &random.branch(side))
        });
        divided.concat()
    }
}
