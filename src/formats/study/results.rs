//! A study's results for programs and spreadsheets.

use serde::Serialize;

use crate::formats::text_cell;
use crate::planning::study::{Outcome, StudyReport};
use crate::{Error, Result};

/// The version of the JSON.
const VERSION: u32 = 1;
const OUTCOME_COLUMNS: [&str; 7] =
    ["status", "seconds", "utilisation", "meets_deadline", "bottleneck_kind", "bottleneck", "reason"];

/// All of the results.
pub fn write_json(report: &StudyReport) -> Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Versioned<'a> {
        version: u32,
        #[serde(flatten)]
        report: &'a StudyReport,
    }
    let json = serde_json::to_string_pretty(&Versioned { version: VERSION, report }).map_err(Error::invalid)?;
    Ok((json + "\n").into_bytes())
}

/// One row for each candidate.
pub fn write_candidates_csv(report: &StudyReport) -> Result<Vec<u8>> {
    let nodes = report.candidates.first().into_iter().flat_map(|candidate| &candidate.nodes);
    let figures = ["network", "cores", "switches", "price", "watts", "floor_seconds", "pareto", "cheapest"];
    let header = std::iter::once("candidate".into()).chain(nodes.map(|node| format!("count_{}", node.name)));
    let rows = report.candidates.iter().enumerate().map(|(index, candidate)| {
        let mut cells = vec![text(&candidate.name)];
        cells.extend(candidate.nodes.iter().map(|node| node.count.to_string()));
        cells.push(text(&candidate.network));
        cells.extend([candidate.cores, candidate.switches].map(|count| count.to_string()));
        cells.extend([Some(candidate.price), Some(candidate.power), candidate.floor_seconds].map(number));
        cells.extend([candidate.pareto, report.cheapest == Some(index)].map(|flag| flag.to_string()));
        (cells, &candidate.outcome)
    });
    table(header.chain(figures.map(String::from)), rows)
}

/// One row for each host and switch of the examined candidate.
pub fn write_losses_csv(report: &StudyReport) -> Result<Vec<u8>> {
    let rows = report.losses.iter();
    let rows = rows.map(|loss| (vec![loss.kind.to_string(), text(&loss.name), number(loss.slowdown)], &loss.outcome));
    table(["kind", "name", "slowdown"].map(String::from), rows)
}

/// One row for each point of each scaling curve.
pub fn write_scaling_csv(report: &StudyReport) -> Result<Vec<u8>> {
    let rows = report.scaling.iter().flat_map(|curve| {
        curve.points.iter().map(move |point| {
            let names = [&curve.job, &curve.node, &curve.network].map(|name| text(name));
            let sizes = [point.ranks as f64, point.hosts.into(), point.price].map(Some);
            let figures = sizes.into_iter().chain([point.speedup, point.efficiency]).map(number);
            (names.into_iter().chain(figures).collect(), &point.outcome)
        })
    });
    table(["job", "node", "network", "ranks", "hosts", "price", "speedup", "efficiency"].map(String::from), rows)
}

fn text(name: &str) -> String {
    text_cell(name).into()
}

fn number(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

/// Each row ends with its outcome.
fn table<'a>(
    header: impl IntoIterator<Item = String>,
    rows: impl Iterator<Item = (Vec<String>, &'a Outcome)>,
) -> Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(header.into_iter().chain(OUTCOME_COLUMNS.map(String::from))).map_err(Error::invalid)?;
    for (mut cells, outcome) in rows {
        let bottleneck = outcome.bottleneck.as_ref();
        cells.extend([
            outcome.status.to_string(),
            number(outcome.seconds),
            number(outcome.utilisation),
            outcome.meets_deadline.to_string(),
            bottleneck.map_or(String::new(), |bottleneck| bottleneck.kind.to_string()),
            text(bottleneck.map_or("", |bottleneck| &bottleneck.name)),
            text(outcome.reason.as_deref().unwrap_or_default()),
        ]);
        csv.write_record(cells).map_err(Error::invalid)?;
    }
    csv.into_inner().map_err(Error::invalid)
}
