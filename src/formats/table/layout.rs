//! Tells a table's title and header from its body.

use super::header::counts_from;
use super::notation::{Mark, is_number};
use super::rows::BLANKS;
use super::sample::Sample;
use super::{Rows, Table};
use crate::Result;
use crate::formats::Source;
use crate::formats::numbers::quoted;

pub(super) fn detect<'a>(source: &'a Source, is_header: impl Fn(&[String]) -> bool) -> Result<Table<'a>> {
    let mut rows = Rows::between_blanks(source)?;
    let Some(sample) = Sample::best(&rows, &is_header)? else {
        rows.for_each(|_| Ok(()))?;
        return Err(source.error("there are no rows"));
    };
    rows.separator = sample.separator;
    let (header_row, mut body) = header_and_body(source, &sample, &is_header);
    let header = match header_row {
        Some(row) => Some((sample.rows[row].0.start, sample.rows[row].1.clone())),
        None => {
            commented_header(&rows, sample.rows[0].0.start, |cells| cells.len() == sample.width && is_header(cells))
        }
    };
    body += usize::from(header.is_some() && sample.rows.get(body).is_some_and(|(_, cells)| is_rule(cells)));
    rows.range.start = body.checked_sub(1).map_or(0, |row| sample.rows[row].0.end);
    rows.mark = Mark::of(sample.rows[body..].iter().flat_map(|(_, cells)| cells).map(String::as_str), sample.separator);
    let (header_offset, header) = header.unzip();
    let width = header.as_ref().map_or(sample.width, Vec::len);
    Ok(Table { header, top: header_offset.unwrap_or(sample.rows[0].0.start), width, rows })
}

/// The row of the sample that is the header, and the first one of the body.
fn header_and_body(source: &Source, sample: &Sample, is_header: impl Fn(&[String]) -> bool) -> (Option<usize>, usize) {
    let (number_columns, width) = (sample.number_columns(), sample.width);
    let (all, cells) = (0..sample.rows.len(), |row: usize| &sample.rows[row].1[..]);
    let numbers = |row: usize| {
        number_columns.iter().filter_map(move |&column| cells(row).get(column).filter(|cell| is_number(cell)))
    };
    let may_be_data = |&row: &usize| {
        is_number(&cells(row)[0])
            || cells(row).len() >= width && (number_columns.is_empty() || numbers(row).next().is_some())
    };
    // `node1,node2,500` is traffic, but `source,target,0` is how pandas heads a column without a name.
    let is_surely_data = |&row: &usize| {
        cells(row).len() >= width
            && numbers(row).count() == number_columns.len()
            && (numbers(row).any(|cell| cell != "0") || sample.is_named_like_others(cells(row)))
    };
    let is_known = |&row: &usize| match cells(row) {
        [corner, labels @ ..] if corner.is_empty() && counts_from(0, labels) => true,
        // Split at blanks, a title such as "Traffic from A to B" would pass for a header.
        cells => (sample.separator != BLANKS || cells.len() <= width) && is_header(cells),
    };
    let first_data = all.clone().find(may_be_data).unwrap_or(all.end);
    // In a table without numbers, a title looks like any row.
    let reach = if number_columns.is_empty() { first_data + 2 } else { all.end };
    let candidates = all.take(reach).take_while(|row| !is_surely_data(row)).filter(is_known);
    let known = candidates.min_by_key(|&row| cells(row).len() < width);
    let header = known.or(first_data.checked_sub(1).filter(|&row| cells(row).len() >= width));

    for title in (0..header.unwrap_or(first_data)).filter(|row| header.is_none() || may_be_data(row)) {
        tracing::warn!("{}: {} is taken for a title", source.name(), quoted(cells(title).join(" ")));
    }
    (header, header.map_or(first_data, |row| row + 1))
}

/// The line that Markdown and databases draw below a header.
fn is_rule(cells: &[String]) -> bool {
    cells.iter().any(|cell| cell.len() > 2) && cells.iter().flat_map(|cell| cell.chars()).all(|c| "-=+:".contains(c))
}

/// The offset and cells of the last comment before `end` that is a header, as NumPy and SNAP write it.
fn commented_header(rows: &Rows, end: usize, is_header: impl Fn(&[String]) -> bool) -> Option<(usize, Vec<String>)> {
    const MOST_LINES: usize = 32;
    let mut start = end + 1;
    rows.bytes()[..end].rsplit(|&byte| byte == b'\n').take(MOST_LINES).find_map(|line| {
        start -= line.len() + 1;
        let mut comment = rows.clone();
        comment.range = start + line.iter().position(|byte| !b"#% ".contains(byte))?..start + line.len();
        let mut row = comment.before_first();
        row.advance().ok()?.then(|| (start, row.texts())).filter(|(_, cells)| is_header(cells))
    })
}
