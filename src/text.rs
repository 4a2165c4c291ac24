//! The pieces of every report and message: aligned columns, numbers, ranges and users' text.

use std::borrow::Cow;

use comfy_table::{CellAlignment, Table, presets};
use itertools::Itertools;

/// Aligned columns under a header, each line ending in a line break. Columns of numbers align to the right.
pub fn columns(
    header: impl IntoIterator<Item: AsRef<str>>,
    rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(header.into_iter().map(|name| printable(name.as_ref()).into_owned()));
    let mut holds_text = vec![false; table.column_count()];
    for row in rows {
        let cells = row.into_iter().map(|cell| printable(cell.as_ref()).into_owned()).collect_vec();
        holds_text.iter_mut().zip(&cells).for_each(|(text, cell)| *text |= !is_figure(cell));
        table.add_row(cells);
    }
    for (column, text) in table.column_iter_mut().zip(holds_text) {
        column.set_padding((0, 2));
        column.set_cell_alignment(if text { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt() + "\n"
}

/// A line for each `(label, text)`, with the texts `indent` characters in.
pub(crate) fn labelled<'a>(indent: usize, lines: impl IntoIterator<Item = (&'a str, String)>) -> String {
    lines.into_iter().map(|(label, text)| format!("{label:<indent$}{}\n", printable(&text))).join("")
}

/// A list with commas, of which the items past `length` characters become `...`.
pub(crate) fn clipped(mut list: String, length: usize) -> String {
    if let Some((end, _)) = list.char_indices().nth(length) {
        list.replace_range(list[..end].rfind(',').unwrap_or(end).., ",...");
    }
    list
}

/// Whether a cell is a number, with or without a unit, or stands for a missing one.
pub(crate) fn is_figure(cell: &str) -> bool {
    let number = cell.split(' ').next().unwrap_or_default().trim_end_matches(['%', 'x']);
    let is_number = matches!(number, "" | "-" | "...") || number.replace(',', "").parse::<f64>().is_ok();
    is_number && cell.split(' ').count() <= 2
}

/// A number for people: `1,234,567`, `12.35`, `0.001235` or `1.235e18`.
pub fn amount(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        return "0".into();
    }
    if !(1e-4..1e15).contains(&size) {
        return format!("{value:.3e}");
    }
    if size < 999.95 {
        let decimals = (3.0 - size.log10().floor()) as usize;
        return format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').into();
    }
    let digits = format!("{size:.0}");
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",");
    if value < 0.0 { format!("-{groups}") } else { groups }
}

/// `12.5%` for 0.125.
pub(crate) fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// `1 host` or `1,024 hosts`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", amount(count as f64), if count == 1 { "" } else { "s" })
}

/// Numbers in their order, with runs shortened: `0-3,8,10-11`.
pub fn ranges(numbers: impl IntoIterator<Item = u32>) -> String {
    let runs = numbers.into_iter().map(|number| (number, number)).coalesce(|run, next| {
        if run.1.checked_add(1) == Some(next.0) { Ok((run.0, next.1)) } else { Err((run, next)) }
    });
    runs.map(|(first, last)| if first == last { first.to_string() } else { format!("{first}-{last}") }).join(",")
}

/// Text with its control characters escaped, so that it can neither steer a terminal nor add a line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}
