//! The figures of a plan in a few lines: cost by level, balance, savings, and what a user should know.

use itertools::Itertools;

use crate::formats::hostlist;
use crate::graph::Measure;
use crate::limits::Balance;
use crate::planning::Baseline;
use crate::text::{amount, clipped, columns, counted, labelled, percent};
use crate::{Job, Machine, Plan, Report};

/// Where the texts of a plan's labelled lines begin.
pub(super) const INDENT: usize = 10;
const MAX_HOSTS_NAMED: usize = 8;
const MAX_HOSTLIST_LENGTH: usize = 400;

/// What a plan costs, how it is balanced, what it saves, and which rules it breaks.
pub fn summary(job: &Job, machine: &Machine, plan: &Plan) -> String {
    let report = &plan.report;
    let mut taken = vec![false; machine.slot_count()];
    for slot in plan.placement.slots.iter().chain(plan.placement.more_slots.iter().flatten()) {
        taken[*slot as usize] = true;
    }
    let is_idle = |&host: &usize| !machine.slots_of(host).any(|slot| taken[slot as usize]);
    let idle = (0..machine.hosts().len()).filter(is_idle).collect_vec();

    let mut lines = vec![("cost", amount(report.cost))];
    lines.push(("floor", floor(report)));
    lines.push(("block", against(report.cost, report.block)));
    lines.push(("cyclic", against(report.cost, report.cyclic)));
    lines.push(("balance", balance(&report.balance)));
    lines.extend(report.time.iter().flat_map(super::time::lines));
    lines.extend(super::analysis::hubs(&report.hubs).map(|hubs| ("hubs", hubs)));
    lines.extend(balance_notes(&report.balance).map(|note| ("note", note)));
    lines.extend(super::scheduling::constraint_notes(job, machine, &plan.placement).map(|note| ("note", note)));
    lines.extend(idle_hosts(machine, &idle).map(|hosts| ("idle", hosts)));
    lines.extend(report.breaches.iter().map(|breach| ("BREACH", breach.clone())));

    let headline = format!(
        "{} on {} of {}, on {} of {}",
        counted(job.graph.task_count(), "task"),
        amount(taken.iter().filter(|&&taken| taken).count() as f64),
        counted(machine.slot_count(), "slot"),
        amount((machine.hosts().len() - idle.len()) as f64),
        counted(machine.hosts().len(), "host"),
    );
    format!("{headline}\n\n{}\n{}", levels(report, job.graph.measure()), labelled(INDENT, lines))
}

/// The traffic whose ends share each level and nothing closer.
fn levels(report: &Report, measure: Measure) -> String {
    let has_both = report.levels.iter().any(|level| level.messages.is_some());
    let (cut, other) = match measure {
        Measure::Messages => ("cut (messages)", "bytes"),
        Measure::Bytes => (if has_both { "cut (bytes)" } else { "cut" }, "messages"),
    };
    let header = ["level", cut].into_iter().chain(has_both.then_some(other)).chain(["cost", "share"]);
    let rows = report.levels.iter().map(|level| {
        let other = if measure == Measure::Bytes { level.messages } else { level.bytes };
        let figures = [Some(level.cut), other, Some(level.cost)].into_iter().flatten().map(amount);
        let share =
            if report.cost > 0.0 && report.cost.is_finite() { percent(level.cost / report.cost) } else { "-".into() };
        [level.name.clone()].into_iter().chain(figures).chain([share])
    });
    columns(header, rows)
}

fn floor(report: &Report) -> String {
    let verdict = if report.optimal {
        "the cost meets it, so this placement is optimal"
    } else {
        "no valid placement costs less"
    };
    format!("{}: {verdict}", amount(report.lower_bound))
}

fn against(cost: f64, order: Baseline) -> String {
    let change = match cost / order.cost - 1.0 {
        change if change.is_nan() || change.abs() < 1e-12 => "costs the same".into(),
        change if change < 0.0 => format!("saves {}", percent(-change)),
        change if change.is_finite() => format!("costs {} more", percent(change)),
        _ => "costs more".into(),
    };
    let validity = if order.valid { "" } else { ", but that order breaks the limits" };
    format!("{} in the launcher's order: this placement {change}{validity}", amount(order.cost))
}

fn balance(balance: &Balance) -> String {
    let past =
        |time: f64| percent(if time > balance.earliest_finish { time / balance.earliest_finish - 1.0 } else { 0.0 });
    format!(
        "the last slot finishes at {}, {} after the earliest possible {} (limit {})",
        amount(balance.finish),
        past(balance.finish),
        amount(balance.earliest_finish),
        past(balance.limit),
    )
}

fn balance_notes(balance: &Balance) -> impl Iterator<Item = String> {
    let shared = (balance.most_tasks_on_a_slot > 1)
        .then(|| format!("up to {} share a slot", counted(balance.most_tasks_on_a_slot, "task")));
    let too_slow = (balance.slots_too_slow > 0).then(|| {
        let slots = counted(balance.slots_too_slow, "slower slot");
        format!("the balance limit rules out {slots}; a larger --imbalance lets them in")
    });
    let raised = balance.limit_raised.then(|| {
        "the loads are too lumpy for --imbalance, so the limit was raised to the finish of heaviest-first packing"
            .into()
    });
    [shared, too_slow, raised].into_iter().flatten()
}

/// A few by name, or more as a hostlist.
fn idle_hosts(machine: &Machine, idle: &[usize]) -> Option<String> {
    let mut names = idle.iter().map(|&host| &machine.hosts()[host].name);
    let list = if idle.len() > MAX_HOSTS_NAMED { hostlist::compress(names) } else { names.join(",") };
    (!idle.is_empty()).then(|| format!("{}: {}", counted(idle.len(), "host"), clipped(list, MAX_HOSTLIST_LENGTH)))
}
