//! Tables with a row for each vertex: potentials, known classes, and features.

use itertools::Itertools;

use super::Source;
use super::numbers::quoted;
use super::table::{Row, Table, plain_name};
use super::tasks::Directory;
use crate::analysis::Features;
use crate::{Result, TaskGraph};

const NAME: &[&str] = &["name", "host", "hostname", "node", "nodename", "task", "rank", "vertex", "id", "index", ""];
const POTENTIAL: &[&str] = &["potential", "p", "value"];
const CLASS: &[&str] = &["label", "labels", "class", "cluster", "group", "community", "groundtruth", "truth"];
/// What people write for a number that they do not have.
const MISSING: &[&str] = &["", "na", "nan", "null", "none"];

/// A potential: one number a line, or the columns `vertex,potential`.
pub fn read_potential(source: &Source, graph: &TaskGraph) -> Result<Vec<f64>> {
    values(source, graph, POTENTIAL, finite)
}

/// Known classes, whatever their letter case: one a line, or the columns `vertex,label`.
pub fn read_labels(source: &Source, graph: &TaskGraph) -> Result<Vec<String>> {
    values(source, graph, CLASS, label)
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

fn is_among(cell: &str, names: &[&str]) -> bool {
    names.contains(&&*plain_name(cell))
}

fn values<T>(
    source: &Source,
    graph: &TaskGraph,
    names: &[&str],
    read: impl Fn(&Row, usize) -> Result<T>,
) -> Result<Vec<T>> {
    let is_header = |cells: &[String]| {
        cells.iter().any(|cell| is_among(cell, names))
            || cells.len() > 1 && !cells[0].is_empty() && is_among(&cells[0], NAME)
    };
    let (table, n) = (Table::expecting(source, is_header)?, graph.task_count());
    if table.width() == 1 && table.column(NAME).is_none() {
        let mut values = Vec::new();
        table.for_each_row(|row| read(row, 0).map(|value| values.push(value)))?;
        return match values.len() {
            count if count == n => Ok(values),
            count => Err(source.error(format!("there are {count} values for {n} vertices"))),
        };
    }
    let Some(column) = table.column(names).or((table.width() == 2).then_some(1)) else {
        return Err(source.error(format!("expected one value a line, or the columns vertex,{}", names[0])));
    };
    let key = table.column(NAME).unwrap_or(usize::from(column == 0));
    let (directory, mut values) = (Directory::new(graph), (0..n).map(|_| None).collect_vec());
    table.for_each_row(|row| {
        let vertex = directory.get(row, key, 0).ok_or_else(|| directory.unknown(row, key))?;
        match values[vertex].replace(read(row, column)?) {
            Some(_) => Err(row.error(format!("{} is listed twice", quoted(&*row.text(key))))),
            None => Ok(()),
        }
    })?;
    let missing = |vertex: usize| source.error(format!("{} is not listed", quoted(&*graph.name(vertex))));
    values.into_iter().enumerate().map(|(vertex, value)| value.ok_or_else(|| missing(vertex))).collect()
}

/// A table of features, and its column named `labels` if it has one.
///
/// Columns of numbers are features, except one that names the rows or holds classes. Columns of text are passed over.
pub fn read_features(source: &Source, labels: Option<&str>) -> Result<(Features, Option<Vec<String>>)> {
    let table = Table::new(source)?;
    let mut is_numeric = vec![false; table.width()];
    let mut first_cells = Vec::new();
    table.for_each_row(|row| {
        for (column, is_numeric) in is_numeric.iter_mut().enumerate().filter(|(_, is_numeric)| !**is_numeric) {
            // A number with a unit counts, so that it is refused and its column is not lost.
            let text = row.text(column);
            let has_unit = text.split_once(' ').is_some_and(|(number, _)| number.parse::<f64>().is_ok());
            *is_numeric = has_unit || row.as_number(column).is_some() && !is_among(&text, MISSING);
        }
        first_cells.push(row.text(0));
        Ok(())
    })?;
    let class_column = labels.and_then(|labels| table.column(&[&plain_name(labels)]));
    let is_text = !is_numeric[0] && class_column != Some(0) && first_cells.iter().all_unique();
    let name_column = table.column(NAME).or(is_text.then_some(0));
    let is_described = |column: usize| {
        let is_aside = |cell: &String| is_among(cell, NAME) || is_among(cell, CLASS);
        Some(column) == class_column || table.header().and_then(|header| header.get(column)).is_some_and(is_aside)
    };
    let columns = (0..table.width()).filter(|&column| is_numeric[column] && !is_described(column)).collect_vec();
    for column in
        (0..table.width()).filter(|&column| !is_numeric[column] && !is_described(column) && Some(column) != name_column)
    {
        tracing::warn!("{}: column {} holds no numbers, and is passed over", source.name(), column + 1);
    }
    if columns.is_empty() {
        return Err(source.error("no column holds numbers to cluster by"));
    }
    let (mut values, mut names, mut classes) = (Vec::new(), Vec::new(), Vec::new());
    table.for_each_row(|row| {
        names.extend(name_column.map(|column| row.text(column).into_owned()));
        classes.extend(class_column.map(|column| label(row, column)).transpose()?);
        columns.iter().try_for_each(|&column| finite(row, column).map(|value| values.push(value)))
    })?;
    let features =
        Features::new(values, columns.len(), name_column.map(|_| names)).map_err(|error| source.error(error))?;
    Ok((features, class_column.map(|_| classes)))
}
