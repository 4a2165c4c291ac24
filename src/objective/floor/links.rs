//! The connectivity bound: a component that needs g parts loses g − 1 edges, or g if it has no bridge.

use super::Sizes;
use super::ladder::Rung;
use crate::TaskGraph;

/// Nanoseconds for each end of a pair.
pub(super) const WORK_PER_ARC: f64 = 12.0;

struct Component {
    size: f64,
    lightest: f64,
    has_bridge: bool,
}

/// For each rung, the traffic that must cross between its parts.
pub(super) fn cuts(graph: &TaskGraph, sizes: Sizes, rungs: &[Rung]) -> Vec<f64> {
    let components = components(graph, sizes);
    let cut = |rung: &Rung| {
        let lost = |component: &Component| {
            let mut left = component.size * (1.0 - 1e-9);
            let parts = rung.parts.iter().take_while(|&part| {
                let is_needed = left > 0.0;
                left -= part;
                is_needed
            });
            match parts.count() {
                0 | 1 => 0.0,
                parts => (parts - usize::from(component.has_bridge)) as f64 * component.lightest,
            }
        };
        components.iter().map(lost).sum()
    };
    rungs.iter().map(cut).collect()
}

/// Tarjan's depth-first search for bridges.
fn components(graph: &TaskGraph, sizes: Sizes) -> Vec<Component> {
    let (mut numbers, mut count) = (vec![0u32; graph.task_count()], 0);
    let (mut components, mut path) = (Vec::new(), Vec::new());
    for root in 0..graph.task_count() {
        if numbers[root] != 0 {
            continue;
        }
        let mut component = Component { size: 0.0, lightest: f64::INFINITY, has_bridge: false };
        // Each step is a task, its parent, its edges yet to follow, and the lowest number that its subtree touches.
        path.push((root, root, graph.neighbours(root), u32::MAX));
        while let Some((task, parent, edges, lowest)) = path.last_mut() {
            let task = *task;
            if numbers[task] == 0 {
                count += 1;
                (numbers[task], component.size) = (count, component.size + sizes.of(task));
            }
            let unseen =
                edges.filter(|&(other, weight)| weight > 0.0 && other as usize != *parent).find(|&(other, weight)| {
                    component.lightest = component.lightest.min(weight);
                    *lowest = (*lowest).min(numbers[other as usize].wrapping_sub(1));
                    numbers[other as usize] == 0
                });
            let lowest = *lowest;
            if let Some((next, _)) = unseen {
                path.push((next as usize, task, graph.neighbours(next as usize), u32::MAX));
            } else if let (Some(_), Some(above)) = (path.pop(), path.last_mut()) {
                component.has_bridge |= lowest >= numbers[above.0];
                above.3 = above.3.min(lowest);
            }
        }
        components.push(component);
    }
    components
}
