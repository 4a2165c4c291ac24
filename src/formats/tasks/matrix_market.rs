//! Matrix Market files. A symmetric one gives each pair's total; in a general one, row i sends to column j.

use itertools::Itertools;

use super::flows;
use crate::formats::Source;
use crate::formats::table::{Row, Rows};
use crate::graph::{Flow, Measure, check_size};
use crate::{Result, TaskGraph};

pub(super) const BANNER: &str = "%%matrixmarket";

pub(super) fn read(source: &Source) -> Result<TaskGraph> {
    let text = source.text()?;
    let banner_at = text.len() - text.trim_start().len();
    let banner = text[banner_at..].lines().next().unwrap_or_default().to_ascii_lowercase();
    let Some((
        BANNER,
        "matrix",
        layout @ ("coordinate" | "array"),
        field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
        symmetry @ ("general" | "symmetric"),
    )) = banner.split_whitespace().collect_tuple()
    else {
        let message = "expected `%%MatrixMarket matrix coordinate|array real|integer|pattern general|symmetric`";
        return Err(source.error_at(banner_at, message));
    };

    let mut sizes = Rows::between_blanks(source)?.before_first();
    if !sizes.advance()? {
        return Err(source.error("the line with the matrix's size is missing"));
    }
    let (tasks, columns) = (sizes.whole(0)?, sizes.whole(1)?);
    if tasks != columns {
        return Err(sizes.error(format!("a matrix must be square, but this has {tasks} rows of {columns} columns")));
    }
    check_size(tasks, 0).map_err(|error| sizes.error(error))?;
    let symmetric = symmetry == "symmetric";
    let list = match layout {
        "coordinate" => coordinates(&sizes, tasks, field != "pattern")?,
        _ => array(&sizes, tasks, symmetric)?,
    };
    if !symmetric {
        return TaskGraph::from_flows(tasks, list, Measure::Bytes);
    }
    if list.iter().any(|flow| flow.source < flow.target) && list.iter().any(|flow| flow.source > flow.target) {
        let sides = list.iter().map(|flow| (flow.source, flow.target)).unique();
        if let Some((a, b)) = sides.map(|(a, b)| (a.min(b) + 1, a.max(b) + 1)).duplicates().next() {
            let message = format!("a symmetric matrix lists each pair once, but this has both {a} {b} and {b} {a}");
            return Err(source.error_at(banner_at, message));
        }
    }
    TaskGraph::from_list(tasks, &list, |flow| (flow.source, flow.target, flow.bytes))
}

fn coordinates(sizes: &Row, tasks: usize, has_values: bool) -> Result<Vec<Flow>> {
    let promised = sizes.whole(2)?;
    let entries = flows::read(&sizes.following(), |row| {
        row.check_width(2 + usize::from(has_values))?;
        let task = |column| match row.whole(column)? {
            index if (1..=tasks).contains(&index) => Ok(index as u32 - 1),
            index => Err(row.error(format!("index {index} is outside the matrix, which counts from 1 to {tasks}"))),
        };
        let bytes = if has_values { row.amount(2)? } else { 1.0 };
        Ok(Some(Flow { source: task(0)?, target: task(1)?, bytes, messages: 0.0 }))
    })?;
    match entries.len() {
        found if found == promised => Ok(entries),
        found => Err(sizes.error(format!("this line promises {promised} entries, but {found} follow"))),
    }
}

/// Values come column by column, and for a symmetric matrix from the diagonal down.
fn array(sizes: &Row, tasks: usize, symmetric: bool) -> Result<Vec<Flow>> {
    let tasks = tasks as u32;
    let mut places =
        (0..tasks).flat_map(|column| (if symmetric { column } else { 0 }..tasks).map(move |row| (row, column)));
    let mut list = Vec::new();
    sizes.following().for_each(|row| {
        for cell in 0..row.len() {
            let (source, target) = places.next().ok_or_else(|| row.error("this value is past the matrix's end"))?;
            let bytes = row.amount(cell)?;
            list.extend((bytes > 0.0).then_some(Flow { source, target, bytes, messages: 0.0 }));
        }
        Ok(())
    })?;
    match places.next() {
        Some((row, column)) => {
            Err(sizes.error(format!("the values end before row {} of column {}", row + 1, column + 1)))
        }
        None => Ok(list),
    }
}
