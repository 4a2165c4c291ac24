//! Tasks as dots in the plane, coloured by group, over their heaviest traffic.

use itertools::Itertools;
use maud::{Markup, html};

use super::page::label;
use crate::TaskGraph;
use crate::random::scattered;

/// Far enough apart to tell, and legible on both white and near-black.
const PALETTE: [&str; 16] = [
    "#3b82f6", "#f97316", "#22b573", "#e5484d", "#a66cf0", "#e3b505", "#14b8c4", "#ef6eb4", "#8cbf26", "#b07a4f",
    "#5b5bd6", "#8493a8", "#c2298a", "#0d8a72", "#7cb8ff", "#ffa98a",
];
const SIDE: f64 = 1000.0;
const MOST_DOTS: usize = 20_000;
/// Up to this many dots each name their task when pointed at.
const MOST_NAMED: usize = 1024;
const MOST_EDGES: usize = 2000;

/// The colour of a host or other group. Colours repeat, but not between groups with close numbers.
pub(super) fn colour(group: usize) -> &'static str {
    PALETTE[group % PALETTE.len()]
}

/// An SVG file of the tasks at `points` in the unit square, coloured by their `groups`.
///
/// It draws at most 20,000 tasks and the 2,000 heaviest pairs.
///
/// # Panics
/// Unless there is a point and a group for each task.
pub fn layout_svg(graph: &TaskGraph, points: &[[f64; 2]], groups: &[u32]) -> String {
    drawing(graph, points, groups, |group| format!("group {group}")).into_string() + "\n"
}

pub(super) fn drawing(
    graph: &TaskGraph,
    points: &[[f64; 2]],
    groups: &[u32],
    name: impl Fn(usize) -> String,
) -> Markup {
    let at = |task: usize| points[task].map(|coordinate| (coordinate * SIDE).round() as i32);
    let count = graph.task_count();
    let shown = (0..count.min(MOST_DOTS)).map(|index| scattered(index, count)).collect_vec();
    // The tasks of a grid pile up, which leaves room for larger dots.
    let places = shown.iter().map(|&task| at(task).map(|coordinate| coordinate / 8)).unique().count();
    let radius = (260.0 / (places as f64).sqrt()).clamp(3.0, 13.0).round();
    // Part of a mesh whose edges are all alike would mislead, so edges need to be few or to stand out.
    let mut edges = graph.pairs().k_largest_by(MOST_EDGES + 1, |a, b| a.2.total_cmp(&b.2)).collect_vec();
    let floor = edges.get(MOST_EDGES).map_or(0.0, |edge| edge.2);
    edges.retain(|edge| edge.2 > floor);
    let heaviest = edges.first().map_or(1.0, |edge| edge.2);
    let by_weight = edges.iter().chunk_by(|edge| (4.0 * (edge.2 / heaviest).sqrt()).ceil());
    let line = |&(a, b, _): &(u32, u32, f64)| {
        format!("M{} {}", at(a as usize).iter().join(" "), at(b as usize).iter().join(" "))
    };
    let by_colour = shown.iter().copied().into_group_map_by(|&task| groups[task] as usize % PALETTE.len());
    html! {
        svg.layout xmlns="http://www.w3.org/2000/svg" viewBox="-20 -20 1040 1040" role="img"
            aria-label="The tasks in their spectral layout" {
            @for (weight, edges) in &by_weight {
                path fill="none" stroke="#8493a8" stroke-opacity=(weight / 8.0) stroke-width=(1.0 + weight / 2.0)
                    d=(edges.map(line).join("")) {}
            }
            @for (group, tasks) in by_colour.into_iter().sorted() {
                @if shown.len() <= MOST_NAMED {
                    g.dots fill=(colour(group)) {
                        @for task in tasks {
                            circle cx=(at(task)[0]) cy=(at(task)[1]) r=(radius) {
                                title { (label(&graph.name(task))) ", " (name(groups[task] as usize)) }
                            }
                        }
                    }
                } @else {
                    path.dots stroke=(colour(group)) stroke-width=(2.0 * radius) stroke-linecap="round"
                        d=(tasks.into_iter().map(at).sorted().dedup().map(|[x, y]| format!("M{x} {y}h0")).join("")) {}
                }
            }
        }
    }
}
