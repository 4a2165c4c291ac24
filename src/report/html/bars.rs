//! Bar charts: the cut at each level, and the busiest links.

use std::borrow::Cow;

use itertools::Itertools;
use maud::{Markup, html};

use super::page::label;
use super::placements::Entry;
use crate::objective::routing::Fabric;
use crate::objective::{Demand, LinkKind, Prediction};
use crate::text::{amount, percent};
use crate::{Job, Machine, Plan};

const MOST_LINKS: usize = 12;

/// For each level, a bar for each placement. The first `featured` stand out.
pub(super) fn levels(entries: &[Entry], featured: usize) -> Markup {
    let all = || entries.iter().flat_map(|entry| &entry.levels);
    let largest = all().map(|level| level.cut).fold(0.0, f64::max);
    html! {
        table.bars {
            tr { th { "level" } th { "placement" } th {} th.figure { "cut" } th.figure { "cost" } }
            @for name in all().map(|level| &level.name).unique() {
                @for (index, entry) in entries.iter().enumerate() {
                    @let level = entry.levels.iter().find(|level| level.name == *name);
                    @let (cut, cost) = level.map_or((0.0, 0.0), |level| (level.cut, level.cost));
                    tr.first[index == 0].muted[index >= featured] {
                        @if index == 0 { th rowspan=(entries.len()) { (name) } }
                        td { (entry.name) }
                        (bar(cut / largest))
                        td.figure { (amount(cut)) }
                        td.figure { (amount(cost)) }
                    }
                }
            }
        }
    }
}

/// The wires between hosts that are busy longest, or that carry most if their speeds are unknown.
pub(super) fn links(job: &Job, machine: &Machine, plan: &Plan) -> Markup {
    let route = || Prediction::new(&Demand::new(&job.graph, &job.timing), &Fabric::new(machine), &plan.placement.slots);
    let time = plan.report.time.as_ref().map(Cow::Borrowed).or_else(|| route().map(Cow::Owned));
    let links = time.iter().flat_map(|time| &time.links).filter(|link| link.kind != LinkKind::Memory);
    let links = links.take(MOST_LINKS).collect_vec();
    let Some(busiest) = links.first() else { return html! { p.caption { "No traffic is routed between hosts." } } };
    let is_timed = busiest.seconds > 0.0;
    html! {
        table.bars {
            tr { th { "link" } th {} th.figure { "bytes a step" } @if is_timed { th.figure { "busy" } } }
            @for link in &links {
                tr.first {
                    td { (label(&link.name).replace(" -> ", " → ")) }
                    (bar(if is_timed { link.seconds / busiest.seconds } else { link.bytes / busiest.bytes }))
                    td.figure { (amount(link.bytes)) }
                    @if is_timed { td.figure { (percent(link.utilisation)) } }
                }
            }
        }
    }
}

fn bar(fraction: f64) -> Markup {
    html! { td.bar { @if fraction > 0.0 { i style={ "width:" (percent(fraction)) } {} } } }
}
