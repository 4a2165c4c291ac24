//! The best split of a handful of vertices, by trying them all, which is quicker than an eigenproblem.

use super::Window;
use crate::graph::work::WorkGraph;

pub(super) const MAX_VERTICES: usize = 9;

/// The vertices on the first side, as bits.
pub(super) fn best_subset(graph: &WorkGraph, pulls: &[f32], window: Window) -> usize {
    // By subset. Each vertex doubles the subsets of those before it.
    let subsets = 1 << graph.len();
    let (mut sizes, mut costs) = (vec![0.0; subsets], vec![0f32; subsets]);
    for (vertex, (size, pull)) in graph.sizes.iter().zip(pulls).enumerate() {
        let mut ties = [0.0; MAX_VERTICES];
        graph.edges(vertex).iter().for_each(|edge| ties[edge.to as usize] = edge.weight);
        let (without, with) = costs.split_at_mut(1 << vertex);
        with[0] = ties.iter().sum::<f32>() - pull;
        (0..vertex).for_each(|other| double(with, other, -2.0 * ties[other]));
        with.iter_mut().zip(without).for_each(|(with, without)| *with += *without);
        double(&mut sizes, vertex, *size);
    }
    let scores = sizes.into_iter().zip(costs).map(|(size, cost)| window.score(size, cost.into())).enumerate();
    scores.reduce(|best, next| if next.1 < best.1 { next } else { best }).map_or(0, |(subset, _)| subset)
}

/// Extends a table over the subsets of the vertices before `vertex` to those that hold it too.
fn double<T: Copy + std::ops::Add<Output = T>>(table: &mut [T], vertex: usize, more: T) {
    let (without, with) = table.split_at_mut(1 << vertex);
    with.iter_mut().zip(without).for_each(|(with, without)| *with = *without + more);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TaskGraph;
    use crate::random::Random;

    #[test]
    fn no_balanced_split_is_cheaper() {
        let mut random = Random::new(1);
        for count in (2..=MAX_VERTICES).cycle().take(40) {
            let mut below = |bound| random.below(bound) as u32;
            let pairs: Vec<_> = (0..2 * count).map(|_| (below(count), below(count), f64::from(1 + below(8)))).collect();
            let pulls: Vec<f32> = (0..count).map(|_| below(5) as f32 / 8.0 - 0.25).collect();
            let tasks = TaskGraph::from_pairs(count, pairs).unwrap();
            let (graph, _) = WorkGraph::of_tasks(&tasks, tasks.loads(), &[], 0.0);
            let cost = |subset: usize| {
                let holds = |task: u32| subset >> task & 1 == 1;
                let cut: f64 = tasks.pairs().filter(|&(a, b, _)| holds(a) != holds(b)).map(|pair| pair.2).sum();
                let pull: f32 = (0..).zip(&pulls).filter(|&(task, _)| holds(task)).map(|(_, pull)| pull).sum();
                cut / tasks.weight_scale() - f64::from(pull)
            };
            let half = count as u32 / 2;
            let found = best_subset(&graph, &pulls, Window { least: half.into(), most: half.into() });
            assert_eq!(found.count_ones(), half);
            assert!((0..1usize << count).all(|subset| subset.count_ones() != half || cost(subset) >= cost(found)));
        }
    }
}
