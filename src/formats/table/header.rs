//! The names of columns, in all their spellings.

use itertools::Itertools;

/// What pandas, R and people call a column that only numbers the rows.
const INDEX: &[&str] = &["", "unnamed0", "index", "idx", "row", "no", "nr"];
/// Columns that never hold what a reader is after.
const REMARKS: &[&str] = &["note", "notes", "comment", "comments", "remark", "remarks", "description", "timestamp"];
/// What a row or column that sums up the others is called.
pub(crate) const TOTAL: &[&str] = &["total", "totals", "grandtotal", "subtotal", "sum", "all", "mean", "average"];

/// A column's name in lower case, with only its letters and digits. Lists of names are written so.
pub(crate) fn plain_name(name: &str) -> String {
    // In a file that is no table, one cell can be all of it.
    const MOST_LETTERS: usize = 256;
    name.chars().take(MOST_LETTERS).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a cell has one of `names`.
pub(crate) fn is_among(cell: &str, names: &[&str]) -> bool {
    names.contains(&&*plain_name(cell))
}

/// Whether a column of this name numbers the rows.
pub(crate) fn is_index(cell: &str) -> bool {
    is_among(cell, INDEX)
}

/// Whether a column of this name is an index or holds remarks.
pub(crate) fn is_aside(cell: &str) -> bool {
    is_index(cell) || is_among(cell, REMARKS)
}

/// Whether labels are the numbers from `first` on.
pub(crate) fn counts_from(first: usize, labels: &[String]) -> bool {
    labels.iter().zip(first..).all(|(label, number)| label.parse() == Ok(number))
}

/// Groups of columns, the likeliest first: those called by each of `names`, then those with it as a word, as in
/// `Source rank` or `bytesSent`. No group is empty.
pub(crate) fn matches<'a>(
    header: &'a [String],
    names: &'a [&str],
    taken: &'a [usize],
) -> impl Iterator<Item = Vec<usize>> + 'a {
    let free = (0..header.len()).filter(|column| !taken.contains(column));
    let spelled = free
        .filter(|&column| header[column].contains(char::is_alphabetic))
        .map(|column| (column, plain_name(&header[column])))
        .collect_vec();
    let group = move |(by_word, name): (bool, &&str)| {
        let passes = |(column, plain): &&(usize, String)| match by_word {
            true => plain.contains(name) && has_word(&header[*column], name),
            false => plain.strip_prefix(name).is_some_and(|suffix| ["", "s", "rank", "task", "id"].contains(&suffix)),
        };
        spelled.iter().filter(passes).map(|&(column, _)| column).collect_vec()
    };
    [false, true].into_iter().cartesian_product(names).map(group).filter(|columns| !columns.is_empty())
}

fn has_word(cell: &str, name: &str) -> bool {
    let joins =
        |a: &char, b: &char| a.is_alphanumeric() && b.is_alphanumeric() && !(a.is_lowercase() && b.is_uppercase());
    cell.chars().collect_vec().chunk_by(joins).any(|word| String::from_iter(word).eq_ignore_ascii_case(name))
}
