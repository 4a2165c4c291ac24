//! Traffic matrices in the machine's order, on which traffic that stays close lies near the diagonal.

use itertools::Itertools;
use maud::{Markup, html};

use super::page::{label, scale, shade, squares};
use super::placements::Entry;
use crate::text::amount;
use crate::{Machine, TaskGraph, parallel};

/// For all matrices on a page together. A square takes at most 10 bytes.
const MOST_SQUARES: usize = 200_000;
/// The widest ratio that the colours span. Lighter traffic takes the first colour.
const WIDEST_RANGE: f64 = 1e4;
/// More hosts than this are too small to outline.
const MOST_OUTLINED: usize = 64;

/// One matrix for each placement, with the same rows and colours.
pub(super) fn drawings(graph: &TaskGraph, machine: &Machine, entries: &[Entry]) -> Markup {
    let mut is_used = vec![false; machine.slot_count()];
    entries.iter().flat_map(|entry| entry.slots).for_each(|&slot| is_used[slot as usize] = true);
    let mut used = machine.hierarchy().slots_under(machine.hierarchy().root());
    used.retain(|&slot| is_used[slot as usize]);
    let merged = used.len().div_ceil((MOST_SQUARES / entries.len()).isqrt().min(128));
    let side = used.len().div_ceil(merged);
    let mut row_of = vec![0; machine.slot_count()];
    used.iter().enumerate().for_each(|(index, &slot)| row_of[slot as usize] = (index / merged) as u16);

    let matrices = parallel::map(entries, |entry| {
        let rows = entry.slots.iter().map(|&slot| row_of[slot as usize]).collect_vec();
        let mut sums = vec![0.0; side * side];
        for (task, &row) in rows.iter().enumerate() {
            let sums = &mut sums[usize::from(row) * side..];
            graph.neighbours(task).for_each(|(other, weight)| sums[usize::from(rows[other as usize])] += weight);
        }
        sums
    });
    let amounts = matrices.iter().flatten().copied().filter(|&sum| sum > 0.0);
    let (least, most) = amounts.minmax().into_option().unwrap_or_default();
    let least = least.max(most / WIDEST_RANGE);
    let shade_of = |sum: f64| shade(if least < most { (sum / least).ln() / (most / least).ln() } else { 1.0 });

    let hosts = used.chunk_by(|&a, &b| machine.host_of(a) == machine.host_of(b)).collect_vec();
    let outlines = hosts.iter().filter(|_| hosts.len() <= MOST_OUTLINED).scan(0.0, |end, slots| {
        let size = slots.len() as f64 / merged as f64;
        let start = std::mem::replace(end, *end + size);
        let (start, size) = (format!("{start:.2}"), format!("{size:.2}"));
        let name = label(&machine.hosts()[machine.host_of(slots[0])].name);
        Some(html! { rect x=(start) y=(start) width=(size) height=(size) { title { (name) } } })
    });
    html! {
        div.matrices {
            @for (entry, sums) in entries.iter().zip(&matrices) {
                @let cells = sums.iter().enumerate().filter(|&(_, &sum)| sum > 0.0);
                figure {
                    svg viewBox={ "0 0 " (side) " " (side) } role="img"
                        aria-label={ "Traffic between slots: " (entry.name) } {
                        (squares(cells.map(|(cell, &sum)| (cell % side, cell / side, Some(shade_of(sum)))), 1.0))
                        @for outline in outlines.clone() { (outline) }
                    }
                    figcaption { b { (entry.name) } span { "cost " (amount(entry.cost)) (entry.caveat()) } }
                }
            }
        }
        div.legend {
            (scale(&amount(least), &amount(most)))
            p.scale {
                "traffic in a square" @if merged > 1 { " of " (merged) " × " (merged) " slots" } ", on a log scale"
            }
        }
    }
}
