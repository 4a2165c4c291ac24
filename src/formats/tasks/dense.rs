//! Dense matrices, in which row i sends to column j.

use itertools::Itertools;

use crate::formats::Source;
use crate::formats::matrix::Matrix;
use crate::formats::table::Table;
use crate::graph::{Flow, Measure};
use crate::{Result, TaskGraph, parallel};

/// Past this many columns, a table without a header is no edge list.
const WIDEST_EDGE_LIST: usize = 4;

pub(super) fn graph(matrix: Matrix) -> Result<TaskGraph> {
    let Matrix { size, values, names } = matrix;
    let rows = || (0u32..).zip(values.chunks(size.max(1)));
    let counts = parallel::map(rows(), |(source, row)| sent(source, row).count());
    let mut flows = parallel::filled(counts.iter().sum(), Flow::NONE);
    parallel::map(rows().zip(parallel::split(&mut flows, counts)), |((source, row), places)| {
        places.iter_mut().zip(sent(source, row)).for_each(|(place, flow)| *place = flow);
    });
    drop(values);
    let graph = TaskGraph::from_flows(size, flows, Measure::Bytes)?;
    match names {
        Some(names) => graph.with_names(names),
        None => Ok(graph),
    }
}

fn sent(source: u32, row: &[f64]) -> impl Iterator<Item = Flow> {
    let cells = (0..).zip(row).filter(move |&(target, &bytes)| bytes > 0.0 && target != source);
    cells.map(move |(target, &bytes)| Flow { source, target, bytes, messages: 0.0 })
}

/// Whether a table that names no source and target columns is a matrix. A small one that could be either is refused.
pub(super) fn is_matrix(source: &Source, table: &Table) -> Result<bool> {
    let (width, mut row) = (table.width(), table.rows().before_first());
    if width > WIDEST_EDGE_LIST {
        return Ok(true);
    }
    let (mut labels, mut rows) = (Vec::new(), Vec::new());
    while rows.len() <= width && row.advance()? {
        labels.push(row.text(0).to_lowercase());
        rows.push((0..row.len()).map(|column| row.as_number(column)).collect_vec());
    }
    let has_size_line = rows.first().is_some_and(|first| first[..] == [Some(width as f64)]);
    let columns = table.header().unwrap_or_default().iter().skip(1).map(|label| label.to_lowercase()).collect_vec();
    if has_size_line || !labels.is_empty() && labels.iter().all(|label| columns.contains(label)) {
        return Ok(true);
    }
    if rows.len() != width || rows.iter().any(|row| row.len() != width || row.contains(&None)) {
        return Ok(false);
    }
    let is_symmetric = width > 2 && (0..width).tuple_combinations().all(|(a, b)| rows[a][b] == rows[b][a]);
    if is_symmetric || (0..width).all(|task| rows[task][task] == Some(0.0)) {
        return Err(table.header_error(
            "this could be a matrix or an edge list; give --tasks-format dense, or add the header source,target,bytes",
        ));
    }
    if table.header().is_none() {
        tracing::warn!("{} is read as an edge list; for a matrix, give --tasks-format dense", source.name());
    }
    Ok(false)
}
