//! The pages of one placement, and of several side by side.

use itertools::Itertools;
use maud::{Markup, html};

use super::page::{label, page, panel, tile};
use super::{bars, layout, machine, matrix};
use crate::objective::{self, LevelCost};
use crate::planning::{Baseline, launcher_orders};
use crate::report::{duration, summary};
use crate::text::{amount, counted};
use crate::{Error, Job, Machine, Options, Placement, Plan, Report, Result, analysis};

/// The most placements in one comparison.
pub const MAX_COMPARED: usize = 6;
const MOST_SUMMARY_LINES: usize = 100;

/// One of the placements that are drawn side by side.
pub(super) struct Entry<'a> {
    pub name: String,
    pub slots: &'a [u32],
    pub cost: f64,
    pub levels: Vec<LevelCost>,
    pub valid: bool,
}

impl<'a> Entry<'a> {
    fn of_plan(name: &str, Plan { placement, report }: &'a Plan) -> Self {
        let (levels, valid) = (report.levels.clone(), report.breaches.is_empty());
        Self { name: label(name), slots: &placement.slots, cost: report.cost, levels, valid }
    }

    pub fn caveat(&self) -> &'static str {
        if self.valid { "" } else { ", breaks the limits" }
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
    let (graph, first, is_single) = (&job.graph, &plans[0].1.report, plans.len() == 1);
    let orders = launcher_orders(job, machine, options)?;
    let baselines = [("block order", first.block), ("cyclic order", first.cyclic)].into_iter().zip(&orders);
    let baselines = baselines.map(|((name, Baseline { cost, valid }), Placement { slots, .. })| Entry {
        name: name.into(),
        slots,
        cost,
        levels: objective::levels(graph, machine, slots),
        valid,
    });
    let entries = plans.iter().map(|(name, plan)| Entry::of_plan(name, plan)).chain(baselines).collect_vec();
    let given = entries.iter().zip(plans.iter().map(|&(_, plan)| plan)).collect_vec();
    let points = analysis::layout(graph);
    let latest = given.iter().map(|(_, plan)| plan.report.balance.finish).fold(0.0, f64::max);
    // One drawing for each given placement, named if there are several.
    let each = |draw: &dyn Fn(&Plan) -> Markup| {
        html! {
            div.each { @for (entry, plan) in &given { div { @if !is_single { h3 { (entry.name) } } (draw(plan)) } } }
        }
    };
    let loads = each(&|plan| machine::drawing(graph, machine, &plan.placement, latest));
    let layouts = each(&|plan| {
        let hosts = plan.placement.slots.iter().map(|&slot| machine.host_of(slot) as u32).collect_vec();
        layout::drawing(graph, &points, &hosts, |host| format!("on {}", label(&machine.hosts()[host].name)))
    });
    let links = each(&|plan| bars::links(job, machine, plan));
    let summaries =
        each(&|plan| html! { pre { (summary(job, machine, plan).lines().take(MOST_SUMMARY_LINES).join("\n")) } });
    let width = |columns| if is_single { columns } else { 12 };
    let content = html! {
        div.tiles {
            @if is_single { (headlines(first)) }
            @else { @for (entry, plan) in &given { (standing(entry, &plan.report)) } }
        }
        (panel("machine", width(7), "Load on the machine", &machine::caption(machine), loads))
        (panel("layout", width(5), "Tasks by host", "The spectral layout puts tasks that talk close together.", layouts))
        (panel("traffic", 12, "Traffic between slots", TRAFFIC, matrix::drawings(graph, machine, &entries)))
        (panel("levels", width(7), "Cut per level", LEVELS, bars::levels(&entries, given.len())))
        (panel("links", width(5), "Busiest links", "Each direction of a NIC, uplink or router link.", links))
        (panel("summary", 12, "Summary", "", summaries))
    };
    let title =
        format!("{} on a machine of {}", counted(graph.task_count(), "task"), counted(machine.hosts().len(), "host"));
    Ok(page(if is_single { "placement" } else { "comparison" }, &title, content))
}

const TRAFFIC: &str =
    "Rows and columns follow the machine, so traffic near the diagonal stays within a host or switch.";
const LEVELS: &str = "The traffic whose two ends share this level and nothing closer.";

fn headlines(report: &Report) -> Markup {
    let balance = &report.balance;
    let validity = match report.breaches.len() {
        0 => "within the limits".into(),
        count => format!("breaks {}: see the summary", counted(count, "rule")),
    };
    html! {
        @let meaning = if report.optimal { "traffic × distance; optimal" } else { "traffic × distance" };
        (tile("Cost", &amount(report.cost), meaning))
        @for (name, order) in [("Against block order", &report.block), ("Against cyclic order", &report.cyclic)] {
            @let caveat = if order.valid { "" } else { " and breaks the limits" };
            (tile(name, &change(report.cost, order.cost), &format!("which costs {}{caveat}", amount(order.cost))))
        }
        @if let Some(time) = report.time.as_ref().filter(|time| time.step_seconds > 0.0) {
            @let bottleneck = label(&time.bottleneck.to_string()).replace(" -> ", " → ");
            (tile("Predicted step", &duration(time.step_seconds), &bottleneck))
        }
        (tile("Imbalance", &change(balance.finish, balance.earliest_finish), &validity))
    }
}

fn standing(entry: &Entry, report: &Report) -> Markup {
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
