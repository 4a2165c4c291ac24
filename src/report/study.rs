//! A capacity study as people read it.

use itertools::Itertools;

use super::duration;
use crate::formats::hostlist;
use crate::planning::study::{Candidate, Loss, Outcome, ScalingCurve, Status, StudyReport};
use crate::text::{amount, columns, counted, printable};

/// Past this, only the Pareto front is listed.
const MAX_ROWS: usize = 500;

/// A table, for a terminal or a page.
pub(super) struct Rows {
    pub header: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

impl Rows {
    fn new<const N: usize>(header: &'static [&'static str; N], rows: impl Iterator<Item = [String; N]>) -> Self {
        Self { header, rows: rows.map(Vec::from).collect() }
    }

    fn text(&self) -> String {
        columns(self.header, &self.rows)
    }
}

/// Every candidate, the losses, the scaling curves and the [`study_summary`].
pub(super) fn study_table(report: &StudyReport) -> String {
    let (shown, hidden) = candidates(report);
    let mut text = shown.text();
    if hidden > 0 {
        text += &format!("{} are left out; --format csv lists them all.\n", counted(hidden, "row"));
    }
    if let Some(examined) = report.examined.filter(|_| !report.losses.is_empty()) {
        let name = printable(&report.candidates[examined].name);
        text += &format!("\nLosing one part of {name}\n{}", losses(&report.losses).text());
    }
    for curve in &report.scaling {
        let [job, node, network] = [&curve.job, &curve.node, &curve.network].map(|name| printable(name));
        text += &format!("\nScaling of {job} on {node}, {network}\n{}", scaling(curve).text());
    }
    text + "\n" + &study_summary(report)
}

/// What to buy, in a few lines.
pub fn study_summary(report: &StudyReport) -> String {
    let (all, front) = (counted(report.candidates.len(), "candidate"), report.pareto.len());
    let mut lines = vec![format!("{all}: {}; {front} on the Pareto front", statuses(report))];
    let describe = |index: usize| {
        let Candidate { name, price, outcome, .. } = &report.candidates[index];
        format!("{name}: {} for a price of {}; the bottleneck is {}", time(outcome), amount(*price), remark(outcome))
    };
    let within = report.deadline.map_or(String::new(), |deadline| format!(" within {}", duration(deadline)));
    lines.push(match (report.cheapest, report.pareto.is_empty()) {
        (Some(cheapest), _) => format!("cheapest{within}: {}", describe(cheapest)),
        (None, false) => "no candidate meets the deadline".into(),
        (None, true) => {
            "no candidate can run the jobs; if tasks may share cores, give the job oversubscribe = true".into()
        }
    });
    lines.extend(report.pareto.last().map(|&fastest| format!("fastest: {}", describe(fastest))));
    if let Some(cheapest) = report.cheapest.filter(|_| !report.losses.is_empty()) {
        let survived = report.losses.iter().filter(|loss| loss.outcome.meets_deadline).count();
        let (name, all) = (&report.candidates[cheapest].name, report.losses.len());
        lines.push(format!("{name} still runs the jobs in time after {survived} of {all} single losses"));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// How many candidates have each status.
pub(super) fn statuses(report: &StudyReport) -> String {
    let count = |status| report.candidates.iter().filter(|candidate| candidate.outcome.status == status).count();
    [Status::Predicted, Status::Skipped, Status::Infeasible]
        .map(|status| format!("{} {status}", count(status)))
        .join(", ")
}

/// The rows that are shown, and the number left out.
pub(super) fn candidates(report: &StudyReport) -> (Rows, usize) {
    let is_long = report.candidates.len() > MAX_ROWS;
    let is_shown = |&(index, candidate): &(usize, &Candidate)| {
        !is_long || candidate.pareto || report.cheapest == Some(index) || report.pareto.is_empty() && index < MAX_ROWS
    };
    let shown = report.candidates.iter().enumerate().filter(is_shown).collect_vec();
    let rows = shown.iter().map(|&(index, Candidate { name, cores, price, power, pareto, outcome, .. })| {
        let mark = match (report.cheapest == Some(index), pareto) {
            (true, _) => "cheapest",
            (_, true) => "front",
            _ => "",
        };
        let [cores, price, power] = [*cores as f64, *price, power / 1e3].map(amount);
        [
            name.clone(),
            cores,
            price,
            power,
            time(outcome),
            whole_percent(outcome.utilisation),
            mark.into(),
            remark(outcome),
        ]
    });
    let table = Rows::new(&["candidate", "cores", "price", "kW", "time", "utilisation", "Pareto", "bottleneck"], rows);
    (table, report.candidates.len() - shown.len())
}

/// Neighbours whose loss has the same effect share a row.
pub(super) fn losses(losses: &[Loss]) -> Rows {
    let alike = |a: &Loss, b: &Loss| (a.kind, a.slowdown, &a.outcome.reason) == (b.kind, b.slowdown, &b.outcome.reason);
    let rows = losses.chunk_by(alike).map(|group| {
        let Loss { kind, slowdown, outcome, .. } = &group[0];
        let names = hostlist::compress(group.iter().map(|loss| loss.name.as_str()));
        let in_time = if outcome.meets_deadline { "yes" } else { "no" };
        [format!("{kind} {names}"), time(outcome), ratio(*slowdown), in_time.into(), remark(outcome)]
    });
    Rows::new(&["any one of", "time", "slowdown", "in time", "bottleneck"], rows)
}

pub(super) fn scaling(curve: &ScalingCurve) -> Rows {
    let rows = curve.points.iter().map(|point| {
        let [ranks, hosts, price] = [point.ranks as f64, point.hosts.into(), point.price].map(amount);
        [
            ranks,
            hosts,
            price,
            time(&point.outcome),
            ratio(point.speedup),
            whole_percent(point.efficiency),
            remark(&point.outcome),
        ]
    });
    Rows::new(&["ranks", "hosts", "price", "time", "speedup", "efficiency", "bottleneck"], rows)
}

pub(super) fn time(outcome: &Outcome) -> String {
    outcome.seconds.map_or("-".into(), duration)
}

fn ratio(ratio: Option<f64>) -> String {
    ratio.map_or("-".into(), |ratio| format!("{ratio:.2}x"))
}

fn whole_percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.0}%", 100.0 * share))
}

/// The bottleneck, or why there is no prediction.
fn remark(outcome: &Outcome) -> String {
    match &outcome.bottleneck {
        Some(bottleneck) => bottleneck.to_string(),
        None => format!("{}: {}", outcome.status, outcome.reason.as_deref().unwrap_or_default()),
    }
}
