//! Tables with a row for each vertex: potentials, known classes, and features.

use itertools::Itertools;

use super::Source;
use super::numbers::quoted;
use super::table::header::{is_among, is_aside, is_index, plain_name};
use super::table::{Row, Table};
use super::task_table::{Subject, TaskTable, names_tasks};
use crate::analysis::Features;
use crate::{Result, TaskGraph};

const POTENTIAL: Subject = Subject { names: &["potential", "p", "value"], others: &[] };
const CLASS: Subject = Subject {
    names: &["label", "labels", "class", "cluster", "group", "community", "groundtruth", "truth"],
    others: &[],
};
/// What people write for a number that they do not have.
const MISSING: &[&str] = &["", "na", "nan", "null", "none"];

/// A potential: one number a line, or the columns `vertex,potential`.
pub fn read_potential(source: &Source, graph: &TaskGraph) -> Result<Vec<f64>> {
    TaskTable::new(source, graph, &POTENTIAL)?.values(finite)
}

/// Known classes, whatever their letter case: one a line, or the columns `vertex,label`.
pub fn read_labels(source: &Source, graph: &TaskGraph) -> Result<Vec<String>> {
    TaskTable::new(source, graph, &CLASS)?.values(label)
}

fn finite(row: &Row, column: usize) -> Result<f64> {
    let number = row.number(column)?;
    if number.abs() < 1e100 { Ok(number) } else { Err(row.error(format!("column {} is {number:?}", column + 1))) }
}

fn label(row: &Row, column: usize) -> Result<String> {
    let label = row.text(column);
    if label.is_empty() {
        Err(row.error(format!("column {} has no label", column + 1)))
    } else {
        Ok(label.to_lowercase())
    }
}

/// A table of features, and its column named `labels` if it has one.
///
/// Columns of numbers are features, except those that name or number the rows or hold classes. Columns of text are
/// passed over, and so is a row of totals.
pub fn read_features(source: &Source, labels: Option<&str>) -> Result<(Features, Option<Vec<String>>)> {
    let describes = |cell: &String| names_tasks(cell) || is_among(cell, CLASS.names);
    let table = Table::expecting(source, |cells| cells.len() > 1 && cells.iter().any(describes))?;
    let header = table.header().unwrap_or_default();
    let for_each_row = |visit: &mut dyn FnMut(&Row) -> Result<()>| {
        table.for_each_row(|row| if row.is_total() { Ok(()) } else { visit(row) })
    };
    let (mut is_numeric, mut first_cells) = (vec![false; table.width()], Vec::new());
    for_each_row(&mut |row| {
        for (column, is_numeric) in is_numeric.iter_mut().enumerate().take(row.len()).filter(|(_, known)| !**known) {
            let text = row.text(column);
            *is_numeric = has_unit(&text) || row.as_number(column).is_some() && !is_among(&text, MISSING);
        }
        first_cells.extend((!is_numeric[0]).then(|| row.text(0).into_owned()));
        Ok(())
    })?;
    let called = |name: &str| header.iter().position(|cell| plain_name(cell) == name);
    let class_column = labels.and_then(|labels| called(&plain_name(labels)));
    let is_text = !is_numeric[0] && class_column != Some(0) && first_cells.iter().all_unique();
    let name_column = header.iter().positions(|cell| names_tasks(cell)).find_or_first(|&column| !is_numeric[column]);
    let name_column = name_column.or(is_text.then_some(0)).or(header.iter().position(|cell| is_index(cell)));
    let is_candidate = |&column: &usize| {
        ![class_column, name_column].contains(&Some(column))
            && !header.get(column).is_some_and(|cell| describes(cell) || is_aside(cell))
    };
    let (columns, texts): (Vec<_>, Vec<_>) = (0..table.width()).filter(is_candidate).partition(|&it| is_numeric[it]);
    for column in texts {
        tracing::warn!("{}: column {} holds no numbers, and is passed over", source.name(), column + 1);
    }
    if columns.is_empty() {
        return Err(source.error("no column holds numbers to cluster by"));
    }
    if let Some(twice) = columns.iter().filter_map(|&column| header.get(column)).duplicates().next() {
        return Err(table.header_error(format!("two columns are named {}", quoted(twice))));
    }
    let (mut values, mut names, mut classes) = (Vec::new(), Vec::new(), Vec::new());
    for_each_row(&mut |row| {
        names.extend(name_column.map(|column| row.text(column).into_owned()));
        classes.extend(class_column.map(|column| label(row, column)).transpose()?);
        columns.iter().try_for_each(|&column| finite(row, column).map(|value| values.push(value)))
    })?;
    let features =
        Features::new(values, columns.len(), name_column.map(|_| names)).map_err(|error| source.error(error))?;
    Ok((features, class_column.map(|_| classes)))
}

/// Whether a cell is like `2 GB/s` or `95%`. It makes its column one of numbers, which is then refused and not lost.
fn has_unit(cell: &str) -> bool {
    let unit = cell.trim_start_matches(|c: char| c.is_ascii_digit() || ".,".contains(c));
    let is_unit = |unit: &str| !unit.is_empty() && unit.chars().all(|c| c.is_alphabetic() || "/%°".contains(c));
    unit.len() < cell.len() && is_unit(unit.trim_start())
}
