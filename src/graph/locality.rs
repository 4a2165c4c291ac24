//! Turns a task graph into a work graph whose neighbours have near numbers, so that passes over it stay in cache.

use super::TaskGraph;
use super::work::{CHUNK, Edge, Rows, WorkGraph, gather};

/// Lighter edges, relative to the heaviest, are raised to this, which keeps every sum of squares a normal `f32`.
const LIGHTEST: f32 = 1e-15;

impl WorkGraph {
    /// The graph, and the task of each vertex. Weights are divided by [`TaskGraph::weight_scale`].
    ///
    /// An edge is left out if it weighs at most `negligible` times the mean edge at both of its ends.
    pub fn of_tasks(tasks: &TaskGraph, sizes: &[f64], needs: &[&[f64]], negligible: f64) -> (Self, Vec<u32>) {
        let count = tasks.task_count();
        let is_local = count <= CHUNK || mostly_near(count, |task| tasks.row(task).0.iter().copied());
        let order = if is_local { (0..count as u32).collect() } else { breadth_first(tasks) };
        let mut vertex_of = vec![0; count];
        (0..).zip(&order).for_each(|(vertex, &task)| vertex_of[task as usize] = vertex);
        let scale = tasks.weight_scale().recip();
        let mean = |task: usize| tasks.row(task).1.iter().sum::<f64>() / tasks.row(task).1.len() as f64;
        let bars: Vec<f64> =
            (0..if negligible > 0.0 { count } else { 0 }).map(|task| negligible * mean(task)).collect();
        let bar = |task: u32| bars.get(task as usize).copied().unwrap_or(0.0);
        let rows = Rows::build(count, |range| {
            let mut rows = Rows::with_capacity(range.len(), 2 * tasks.pair_count() * range.len() / count);
            for &task in &order[range] {
                let row = tasks.neighbours(task as usize);
                let edge =
                    |(to, weight)| Edge { to: vertex_of[to as usize], weight: ((weight * scale) as f32).max(LIGHTEST) };
                let own = bar(task);
                if tasks.row(task as usize).1.iter().fold(false, |any, &weight| any | (weight <= own)) {
                    let (first, mut kept) = (rows.edges.len(), 0);
                    rows.edges.resize(first + row.len(), Edge::default());
                    for (to, weight) in row {
                        rows.edges[first + kept] = edge((to, weight));
                        kept += usize::from((weight > own) | (weight > bar(to)));
                    }
                    rows.edges.truncate(first + kept);
                } else {
                    rows.edges.extend(row.map(edge));
                }
                rows.end_row();
            }
            rows
        });
        (rows.into_graph(gather(sizes, &order), needs.iter().map(|needs| gather(needs, &order)).collect()), order)
    }
}

/// Whether, in a sample, most edges stay within one [`CHUNK`] of vertices.
pub(crate) fn mostly_near<I: Iterator<Item = u32>>(count: usize, neighbours: impl Fn(usize) -> I) -> bool {
    let (mut near, mut all) = (0, 0);
    for vertex in (0..count).step_by((count / 512) | 1) {
        for other in neighbours(vertex).take(64) {
            near += usize::from(other as usize / CHUNK == vertex / CHUNK);
            all += 1;
        }
    }
    near * 5 >= all * 4
}

fn breadth_first(tasks: &TaskGraph) -> Vec<u32> {
    let count = tasks.task_count();
    let (mut order, mut seen) = (vec![0; count + 1], vec![false; count]);
    let (mut visited, mut found, mut rows) = (0, 0, Vec::new());
    for root in 0..count {
        order[found] = root as u32;
        found += usize::from(!std::mem::replace(&mut seen[root], true));
        while visited < found {
            // Gathering many rows at once lets their cache misses overlap.
            let batch = &order[visited..found.min(visited + 64)];
            rows.extend(batch.iter().map(|&task| tasks.row(task as usize).0).map(|row| (row, row.first().copied())));
            visited += batch.len();
            for (row, first) in rows.drain(..) {
                for next in first.into_iter().chain(row.iter().skip(1).copied()) {
                    order[found] = next;
                    found += usize::from(!std::mem::replace(&mut seen[next as usize], true));
                }
            }
        }
    }
    order.truncate(count);
    order
}
