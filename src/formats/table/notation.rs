//! Numbers as spreadsheets write them, with a decimal comma or grouped thousands.

use crate::formats::numbers::{self, quoted};

/// What a table's first rows show about its decimal mark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
    /// Nothing: `1.234` is taken as programs write it, but `1,234` could be either.
    LikelyPoint,
    /// Nothing, in a table of semicolons, which are common where `1.234` is over a thousand.
    Unknown,
}

impl Mark {
    /// The mark of the first cell that is a number with only one of them.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, separator: u8) -> Self {
        // Once `1.234` has been taken as programs write it, a later `1.234.567` must not pass.
        let mut usual = Self::LikelyPoint;
        let marked = cells.filter(|cell| cell.contains(['.', ',']));
        let mut shown = marked.filter_map(|cell| match (with_mark(cell, '.'), with_mark(cell, ',')) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            (Some(_), Some(_)) if cell.contains('.') => {
                usual = Self::Point;
                None
            }
            _ => None,
        });
        shown.next().unwrap_or(if separator == b';' { Self::Unknown } else { usual })
    }

    /// The value of a cell, or what is wrong with it.
    pub fn number(self, cell: &str) -> Result<f64, String> {
        if matches!(self, Self::Point | Self::LikelyPoint)
            && let Some(number) = numbers::parse(cell.as_bytes())
        {
            return Ok(number);
        }
        match (self, with_mark(cell, '.'), with_mark(cell, ',')) {
            (_, None, None) if cell.is_empty() => Err("a number is missing".into()),
            (_, None, None) => Err(format!("{} is not a number", quoted(cell))),
            (Self::Point, Some(number), _) | (Self::Comma, _, Some(number)) => Ok(number),
            (Self::Point | Self::Comma, ..) => {
                Err(format!("{} has another decimal mark than the numbers above it", quoted(cell)))
            }
            (_, Some(point), Some(comma)) if point != comma && !point.is_nan() => Err(format!(
                "{} could be {point} or {comma}; write numbers without grouping, with commas between the cells",
                quoted(cell)
            )),
            (_, Some(number), _) | (_, _, Some(number)) => Ok(number),
        }
    }
}

/// Whether a cell is a number in any notation.
pub(super) fn is_number(cell: &str) -> bool {
    let may_be = cell.starts_with(|c: char| c.is_ascii_digit() || "+-.,nNiI".contains(c));
    may_be && with_mark(cell, '.').or_else(|| with_mark(cell, ',')).is_some()
}

fn with_mark(cell: &str, mark: char) -> Option<f64> {
    let groups_digits = |c: char| c != mark && matches!(c, '.' | ',' | ' ' | '\'' | '’' | '\u{a0}' | '\u{202f}');
    let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, ""));
    if !whole.contains(groups_digits) {
        return match mark {
            '.' => numbers::parse(cell.as_bytes()),
            _ => numbers::parse(cell.replace(mark, ".").as_bytes()),
        };
    }
    let mut groups = whole.trim_start_matches(['+', '-']).split(groups_digits);
    let leads = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    let regular = leads && groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
    regular.then(|| numbers::parse(format!("{}.{fraction}", whole.replace(groups_digits, "")).as_bytes()))?
}
