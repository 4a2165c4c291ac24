//! Dense matrices, in which row i sends to column j.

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
    let mut rows = Vec::new();
    while width <= WIDEST_EDGE_LIST && rows.len() <= width && row.advance()? {
        rows.push((row.len(), row.text(0), row.as_number(rows.len())));
    }
    let has_size_line = rows.first().is_some_and(|(cells, first, _)| *cells == 1 && first.parse() == Ok(width));
    let is_labelled = table.header().is_some_and(|header| header[1..].iter().eq(rows.iter().map(|row| &row.1)));
    if width > WIDEST_EDGE_LIST || has_size_line || is_labelled {
        return Ok(true);
    }
    if rows.len() == width && rows.iter().all(|&(_, _, diagonal)| diagonal == Some(0.0)) {
        return Err(source.error(
            "this could be a matrix or an edge list; give --tasks-format dense, or add the header source,target,bytes",
        ));
    }
    if rows.len() == width && table.header().is_none() && rows.iter().all(|&(_, _, diagonal)| diagonal.is_some()) {
        tracing::warn!("{} is read as an edge list; for a matrix, give --tasks-format dense", source.name());
    }
    Ok(false)
}
