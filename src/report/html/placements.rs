//! The pages of one placement, and of several side by side.

use itertools::Itertools;
use maud::{Markup, html};

use super::page::{label, page, panel, tile};
use super::{bars, machine, matrix};
use crate::planning::launcher_orders;
use crate::report::text::{amount, counted};
use crate::report::{duration, summary};
use crate::{Error, Job, Machine, Options, Plan, Result, evaluate};

/// The most placements in one comparison.
pub const MAX_COMPARED: usize = 6;
const MOST_SUMMARY_LINES: usize = 100;

/// A placement on a page.
pub(super) struct Entry<'a> {
    pub name: String,
    pub plan: &'a Plan,
}

impl Entry<'_> {
    pub fn caveat(&self) -> &'static str {
        if self.plan.report.breaches.is_empty() { "" } else { ", breaks the limits" }
    }
}

/// A page about one placement, beside the launcher's block and cyclic orders. `options` are those that made `plan`.
pub fn plan_page(job: &Job, machine: &Machine, plan: &Plan, options: &Options) -> Result<String> {
    comparison_page(job, machine, &[("this placement", plan)], options)
}

/// A page about named placements of one job, beside the launcher's block and cyclic orders.
///
/// # Errors
/// [`Error::Invalid`] unless there are from one to [`MAX_COMPARED`] placements.
pub fn comparison_page(job: &Job, machine: &Machine, plans: &[(&str, &Plan)], options: &Options) -> Result<String> {
    if !(1..=MAX_COMPARED).contains(&plans.len()) {
        return Err(Error::invalid(format!("a page shows from 1 to {MAX_COMPARED} placements, not {}", plans.len())));
    }
    let [block, cyclic] = launcher_orders(job, machine, options)?.map(|order| evaluate(job, machine, order, options));
    let (block, cyclic) = (block?, cyclic?);
    let entries = plans.iter().copied().chain([("block order", &block), ("cyclic order", &cyclic)]);
    let entries = entries.map(|(name, plan)| Entry { name: label(name), plan }).collect_vec();
    let (given, graph) = (&entries[..plans.len()], &job.graph);
    let is_single = given.len() == 1;
    let latest = given.iter().map(|entry| entry.plan.report.balance.finish).fold(0.0, f64::max);
    // One drawing for each given placement, named if there are several.
    let each = |draw: &dyn Fn(&Plan) -> Markup| {
        html! { div.each { @for entry in given { div { @if !is_single { h3 { (entry.name) } } (draw(entry.plan)) } } } }
    };
    let loads = each(&|plan| machine::drawing(graph, machine, &plan.placement, latest));
    let links = each(&|plan| bars::links(job, machine, plan));
    let summaries =
        each(&|plan| html! { pre { (summary(job, machine, plan).lines().take(MOST_SUMMARY_LINES).join("\n")) } });
    let width = |columns| if is_single { columns } else { 12 };
    let content = html! {
        div.tiles { @if is_single { (headlines(given[0].plan)) } @else { @for entry in given { (standing(entry)) } } }
        (panel("machine", width(7), "Load on the machine", &machine::caption(machine), loads))
        (panel("traffic", 12, "Traffic between slots", TRAFFIC, matrix::drawings(graph, machine, &entries)))
        (panel("levels", width(7), "Cut per level", LEVELS, bars::levels(&entries, given.len())))
        (panel("links", width(5), "Busiest links", "Each direction of a NIC, uplink or router link.", links))
        (panel("summary", 12, "Summary", "", summaries))
    };
    let title = format!("{} on {}", counted(graph.task_count(), "task"), counted(machine.hosts().len(), "host"));
    Ok(page(if is_single { "placement" } else { "comparison" }, &title, content))
}

const TRAFFIC: &str =
    "Rows and columns follow the machine, so traffic near the diagonal stays within a host or switch.";
const LEVELS: &str = "The traffic whose two ends share this level and nothing closer.";

fn headlines(Plan { report, .. }: &Plan) -> Markup {
    let balance = &report.balance;
    let validity = match report.breaches.len() {
        0 => "within the limits".into(),
        count => format!("breaks {}: see the summary", counted(count, "rule")),
    };
    html! {
        (tile("Cost", &amount(report.cost), "traffic × distance"))
        @for (name, order) in [("Against block order", &report.block), ("Against cyclic order", &report.cyclic)] {
            @let caveat = if order.valid { "" } else { " and breaks the limits" };
            (tile(name, &change(report.cost, order.cost), &format!("which costs {}{caveat}", amount(order.cost))))
        }
        @if let Some(time) = report.time.as_ref().filter(|time| time.step_seconds > 0.0) {
            (tile("Predicted step", &duration(time.step_seconds), &label(&time.bottleneck.to_string())))
        }
        (tile("Imbalance", &change(balance.finish, balance.earliest_finish), &validity))
    }
}

fn standing(entry: &Entry) -> Markup {
    let report = &entry.plan.report;
    let time = report.time.as_ref().filter(|time| time.step_seconds > 0.0);
    let time = time.map_or(String::new(), |time| format!(", {} a step", duration(time.step_seconds)));
    let detail = format!("{} against block order{time}{}", change(report.cost, report.block.cost), entry.caveat());
    tile(&entry.name, &amount(report.cost), &detail)
}

fn change(value: f64, before: f64) -> String {
    match 100.0 * (value / before - 1.0) {
        change if change.is_nan() || change.abs() < 0.05 => "0%".into(),
        change if change.is_finite() => format!("{change:+.1}%").replace('-', "−"),
        _ => "higher".into(),
    }
}
