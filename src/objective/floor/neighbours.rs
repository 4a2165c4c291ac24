//! The degree bound: only so many of a task's neighbours fit within reach of it.

use super::Sizes;
use super::ladder::Rung;
use crate::{TaskGraph, parallel};

/// Fixed, so that sums are taken in one order at any thread count.
const TASKS_PER_SUM: usize = 8192;
/// For more rungs than this, sorting a row beats selecting in it for each.
const FEW_RUNGS: usize = 4;

/// For each rung, half the sum over tasks of the least traffic that each must send out of reach, or one task's in full.
pub(super) fn cuts(graph: &TaskGraph, sizes: Sizes, rungs: &[Rung]) -> Vec<f64> {
    let largest = (0..graph.task_count()).map(|task| sizes.of(task)).fold(0.0, f64::max);
    let parts = parallel::map_ranges(graph.task_count(), TASKS_PER_SUM, |tasks| {
        let (mut sums, mut weights, mut offers) = (vec![Shed::default(); rungs.len()], Vec::new(), Vec::new());
        for task in tasks {
            let row = graph.row(task).1;
            let most = (row.len() + 1) as f64 * largest;
            let tight = &rungs[..rungs.iter().take_while(|rung| rung.reach < most).count()];
            match sizes {
                _ if tight.is_empty() => {}
                Sizes::Alike => shed_lightest(row, tight, &mut weights, &mut sums),
                Sizes::Loads(loads) => shed_cheapest(graph, task, loads, tight, &mut offers, &mut sums),
            }
        }
        sums
    });
    let cut = |rung: usize| {
        let half = parts.iter().map(|sums| sums[rung].all).sum::<f64>() / 2.0;
        parts.iter().map(|sums| sums[rung].most).fold(half, f64::max)
    };
    (0..rungs.len()).map(cut).collect()
}

/// The traffic that tasks send out of one rung's reach.
#[derive(Clone, Copy, Default)]
struct Shed {
    all: f64,
    most: f64,
}

impl Shed {
    #[inline]
    fn add(&mut self, of_one_task: f64) {
        (self.all, self.most) = (self.all + of_one_task, self.most.max(of_one_task));
    }
}

/// Adds for each rung the weights that are left when the heaviest are kept within reach.
fn shed_lightest(row: &[f64], rungs: &[Rung], weights: &mut Vec<u64>, sums: &mut [Shed]) {
    if rungs[rungs.len() - 1].reach <= 1.0 {
        let all: f64 = row.iter().sum();
        return sums[..rungs.len()].iter_mut().for_each(|sum| sum.add(all));
    }
    // The bits of non-negative floats sort as the floats do.
    weights.clear();
    weights.extend(row.iter().map(|weight| weight.abs().to_bits()));
    if rungs.len() > FEW_RUNGS {
        weights.sort_unstable();
    }
    let is_sorted = weights.is_sorted();
    let (mut kept, mut shed) = (&mut weights[..], 0.0);
    for (rung, sum) in rungs.iter().zip(sums).rev() {
        let excess = kept.len() - (rung.reach as usize).saturating_sub(1);
        if !is_sorted && (1..kept.len()).contains(&excess) {
            kept.select_nth_unstable(excess);
        }
        shed += kept[..excess].iter().map(|&bits| f64::from_bits(bits)).sum::<f64>();
        sum.add(shed);
        kept = &mut kept[excess..];
    }
}

/// The same as a fractional knapsack: the neighbours with the least traffic for their load go first.
fn shed_cheapest(
    graph: &TaskGraph,
    task: usize,
    loads: &[f64],
    rungs: &[Rung],
    offers: &mut Vec<[f64; 2]>,
    sums: &mut [Shed],
) {
    let neighbours = graph.neighbours(task).map(|(other, weight)| (weight, loads[other as usize]));
    let mut held = loads[task] + neighbours.clone().map(|(_, load)| load).sum::<f64>();
    if held <= rungs[0].reach {
        return;
    }
    offers.clear();
    offers.extend(neighbours.map(|(weight, load)| [weight / load, load]).filter(|offer| offer[0].is_finite()));
    offers.sort_unstable_by(|a, b| b[0].total_cmp(&a[0]));
    let mut shed = 0.0;
    for (rung, sum) in rungs.iter().zip(sums).rev() {
        while let Some([price, load]) = offers.last_mut().filter(|_| held > rung.reach) {
            let excess = held - rung.reach;
            shed += *price * excess.min(*load);
            if excess < *load {
                (*load, held) = (*load - excess, rung.reach);
            } else {
                held -= *load;
                offers.pop();
            }
        }
        sum.add(shed);
    }
}
