//! The page of a capacity study: the Pareto plot, the scaling curves, and the tables.

use itertools::Itertools;
use maud::{Markup, html};

use super::chart::{Axis, Chart};
use super::layout::colour;
use super::page::{label, page, panel, tile};
use crate::planning::study::{Candidate, ScalingCurve, StudyReport};
use crate::report::study::{self, Rows};
use crate::report::time::unit_for;
use crate::report::{duration, study_summary};
use crate::text::{amount, counted, is_figure};

/// The most dots for candidates that are off the front, and for those on it.
const MOST_DOTS: usize = 3000;
const MOST_ROWS: usize = 500;
const MOST_CURVES: usize = 64;

/// A page about a capacity study.
pub fn study_page(report: &StudyReport) -> String {
    let (candidates, left_out) = study::candidates(report);
    let examined = report.examined.filter(|_| !report.losses.is_empty()).map(|index| &report.candidates[index]);
    let content = html! {
        div.tiles { (headlines(report)) }
        (panel("pareto", 12, "Price against time", PARETO, pareto(report)))
        @for (index, curves) in report.scaling.chunk_by(|a, b| a.job == b.job).take(MOST_CURVES).enumerate() {
            @let title = format!("Scaling of {}", label(&curves[0].job));
            (panel(&format!("scaling{index}"), 12, &title, SCALING, scaling(curves)))
        }
        @if let Some(Candidate { name, .. }) = examined {
            @let title = format!("Losing one part of {}", label(name));
            (panel("losses", 12, &title, LOSSES, table(&study::losses(&report.losses), 0)))
        }
        (panel("candidates", 12, "Candidates", "Cheapest first.", table(&candidates, left_out)))
        (panel("summary", 12, "Summary", "", html! { pre { (study_summary(report)) } }))
    };
    page("capacity study", &counted(report.candidates.len(), "candidate cluster"), content)
}

const PARETO: &str =
    "No candidate is both cheaper and faster than one on the Pareto front. Point at a dot for its figures.";
const LOSSES: &str = "The jobs are placed anew on what is left.";
const DOTS: [(&str, &str); 3] =
    [("chosen", "cheapest that is in time"), ("front", "Pareto front"), ("beaten", "beaten")];
const SCALING: &str = "The job at each size, on just enough nodes of one type.";

fn headlines(report: &StudyReport) -> Markup {
    let figures = |title: &str, index: Option<usize>| match index.map(|index| &report.candidates[index]) {
        Some(candidate) => tile(title, &label(&candidate.name), &price_and_time(candidate)),
        None => tile(title, "none", ""),
    };
    let within = report.deadline.map_or(String::new(), |deadline| format!(" within {}", duration(deadline)));
    html! {
        (figures(&format!("Cheapest{within}"), report.cheapest))
        (figures("Fastest", report.pareto.last().copied()))
        (tile("On the Pareto front", &counted(report.pareto.len(), "candidate"), &study::statuses(report)))
    }
}

fn price_and_time(Candidate { price, outcome, .. }: &Candidate) -> String {
    format!("{} for a price of {}", study::time(outcome), amount(*price))
}

fn pareto(report: &StudyReport) -> Markup {
    let timed = || report.candidates.iter().filter_map(|candidate| Some((candidate, candidate.outcome.seconds?)));
    let Some(longest) = timed().map(|(_, seconds)| seconds).reduce(f64::max) else {
        return html! { p { "No candidate can run the jobs." } };
    };
    let (unit, unit_name) = unit_for(longest);
    let chart = Chart {
        x: Axis::new("price", timed().map(|(candidate, _)| candidate.price)),
        y: Axis::new(
            &format!("time in {unit_name}"),
            timed().map(|timed| timed.1).chain(report.deadline).map(|time| time / unit),
        ),
        width: 1150.0,
        height: 420.0,
    };
    let values = |candidate: &Candidate| (candidate.price, candidate.outcome.seconds.unwrap_or_default() / unit);
    let at = |candidate: &Candidate| chart.at(values(candidate).0, values(candidate).1);
    let dot = |candidate: &Candidate, radius: u32| {
        let (x, y) = at(candidate);
        html! { circle cx=(x) cy=(y) r=(radius) { title { (label(&candidate.name)) ": " (price_and_time(candidate)) } } }
    };
    let front = report.pareto.iter().map(|&index| &report.candidates[index]).unique_by(|candidate| at(candidate));
    let front = front.take(MOST_DOTS).collect_vec();
    // Between two prices, only the cheaper candidate's time can be had.
    let stairs = front.iter().map(|candidate| values(candidate)).tuple_windows().flat_map(|(a, b)| [a, (b.0, a.1), b]);
    let beaten = timed().map(|(candidate, _)| candidate).filter(|candidate| !candidate.pareto).collect_vec();
    let [(left, _), (right, _)] = chart.corners();
    let plot = html! {
        g.beaten {
            @for candidate in beaten.iter().step_by(beaten.len().div_ceil(MOST_DOTS).max(1)) { (dot(candidate, 4)) }
        }
        g.front { polyline points=(chart.line(stairs)) {} @for candidate in &front { (dot(candidate, 5)) } }
        g.chosen {
            @if let Some(deadline) = report.deadline {
                @let y = chart.at(1.0, deadline / unit).1;
                line.dashed x1=(left) x2=(right) y1=(y) y2=(y) {}
                text.note x=(left + 6) y=(y + 16) { "deadline: " (duration(deadline)) }
            }
            @if let Some(cheapest) = report.cheapest.map(|index| &report.candidates[index]) {
                @let (x, y) = at(cheapest);
                @let (shift, anchor) = if x < (left + right) / 2 { (10, "start") } else { (-10, "end") };
                (dot(cheapest, 8))
                text.note x=(x + shift) y=(y - 11) text-anchor=(anchor) { (label(&cheapest.name)) }
            }
        }
    };
    html! {
        (chart.draw(plot))
        div.legend {
            @for (class, meaning) in DOTS {
                p.scale { i class={ "dot " (class) } {} (meaning) }
            }
        }
    }
}

/// The curves of one job, and their tables.
fn scaling(curves: &[ScalingCurve]) -> Markup {
    let curves = &curves[..curves.len().min(MOST_CURVES)];
    let values = |curve: &ScalingCurve| {
        curve.points.iter().filter_map(|point| Some((point.ranks as f64, point.outcome.seconds?))).collect_vec()
    };
    let all = curves.iter().flat_map(values).collect_vec();
    let (unit, unit_name) = unit_for(all.iter().map(|&(_, seconds)| seconds).fold(0.0, f64::max));
    let chart = Chart {
        x: Axis::new("ranks", all.iter().map(|&(ranks, _)| ranks)),
        y: Axis::new(&format!("time in {unit_name}"), all.iter().map(|&(_, seconds)| seconds / unit)),
        width: 500.0,
        height: 380.0,
    };
    let plot = html! {
        @for (index, curve) in curves.iter().enumerate() {
            g style={ "color:" (colour(index)) } {
                @let line = values(curve).into_iter().map(|(ranks, seconds)| (ranks, seconds / unit));
                polyline points=(chart.line(line)) {}
                @for (ranks, seconds) in values(curve) {
                    @let (x, y) = chart.at(ranks, seconds / unit);
                    circle cx=(x) cy=(y) r="4" { title { (amount(ranks)) " ranks: " (duration(seconds)) } }
                }
            }
        }
    };
    html! {
        div.curves {
            div { (chart.draw(plot)) }
            div {
                @for (index, curve) in curves.iter().enumerate() {
                    h3 {
                        i.swatch style={ "background:" (colour(index)) } {}
                        (label(&curve.node)) ", " (label(&curve.network))
                    }
                    (table(&study::scaling(curve), 0))
                }
            }
        }
    }
}

fn table(Rows { header, rows }: &Rows, left_out: usize) -> Markup {
    let holds_figures = (0..header.len()).map(|column| rows.iter().all(|row| is_figure(&row[column]))).collect_vec();
    let left_out = left_out + rows.len().saturating_sub(MOST_ROWS);
    html! {
        table.rows {
            tr { @for (name, &is_figure) in header.iter().zip(&holds_figures) { th.figure[is_figure] { (name) } } }
            @for row in rows.iter().take(MOST_ROWS) {
                tr {
                    @for (cell, &is_figure) in row.iter().zip(&holds_figures) { td.figure[is_figure] { (label(cell)) } }
                }
            }
        }
        @if left_out > 0 { p.caption { (counted(left_out, "more row")) " can be had as CSV." } }
    }
}
