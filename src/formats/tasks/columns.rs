//! Which column of an edge list holds what.

use itertools::Itertools;

use crate::Result;
use crate::formats::numbers::{self, quoted};
use crate::formats::table::Table;
use crate::formats::table::header::{counts_from, is_among, is_aside, matches};

/// Each list has the likeliest name first.
const SOURCE: &[&str] = &["source", "src", "sender", "from", "origin", "sending", "node1", "task1", "rank1"];
const TARGET: &[&str] = &[
    "target",
    "destination",
    "dest",
    "dst",
    "tgt",
    "receiver",
    "recipient",
    "to",
    "receiving",
    "node2",
    "task2",
    "rank2",
];
const BYTES: &[&str] = &["bytes", "byte", "weight", "traffic", "volume", "size", "value", "amount"];
const MESSAGES: &[&str] = &["messages", "msgs", "count", "calls", "nmsgs", "nmsg", "message", "msg"];
/// What traces and graph editors add to an edge.
const OTHERS: &[&str] = &["id", "type", "label", "tag", "step"];
const LARGE_UNITS: &[&str] = &["kb", "kib", "mb", "mib", "gb", "gib"];

pub(super) struct Columns {
    pub ends: [usize; 2],
    pub bytes: Option<usize>,
    pub messages: Option<usize>,
}

/// Whether a row names a source and a target column.
pub(super) fn is_header(cells: &[String]) -> bool {
    matches(cells, SOURCE, &[]).next().is_some_and(|source| matches(cells, TARGET, &source[..1]).next().is_some())
}

impl Columns {
    /// By the header's names, or else in the order source, target, bytes, messages.
    pub fn of(table: &Table) -> Result<Self> {
        match (table.header(), table.width()) {
            (Some(header), _) => Self::named(table, header),
            (None, width @ 2..=4) => {
                Ok(Self { ends: [0, 1], bytes: (width > 2).then_some(2), messages: (width > 3).then_some(3) })
            }
            (None, width) => Err(table.header_error(format!(
                "an edge list has the columns source,target[,bytes[,messages]], but this has {width}"
            ))),
        }
    }

    /// Columns of unknown names fill the gaps in the usual order, unless that leaves a choice.
    fn named(table: &Table, header: &[String]) -> Result<Self> {
        let labels = header.iter().filter(|cell| numbers::parse(cell.as_bytes()).is_some()).cloned().collect_vec();
        if !counts_from(0, &labels) {
            return Err(table.header_error("this row could be a header or traffic; start with source,target,bytes"));
        }
        let mut taken = Vec::new();
        let mut find = |names| table.column(names, &taken).inspect(|&column| taken.extend(column));
        // `rank1` is the second of `rank0,rank1`.
        let (source, target) = if is_header(header) { (find(SOURCE)?, find(TARGET)?) } else { (None, None) };
        let mut named_bytes = None;
        for names in [BYTES, LARGE_UNITS, &["w", "cost"]] {
            named_bytes = if named_bytes.is_none() { find(names)? } else { named_bytes };
        }
        let messages = find(MESSAGES)?;
        let is_free = |column: &usize| !is_aside(&header[*column]) && !is_among(&header[*column], OTHERS);
        let mut free = (0..header.len()).filter(|column| !taken.contains(column)).filter(is_free);
        let Some(ends) = source.zip(target).or_else(|| free.next_tuple()).map(<[usize; 2]>::from) else {
            return Err(table.header_error("the header needs a source and a target column"));
        };
        let bytes = match (named_bytes, &free.collect_vec()[..]) {
            (Some(bytes), &[first, ..]) if source.is_none() && first < bytes => {
                return Err(table.header_error("no columns are named source and target, and several could be"));
            }
            (Some(_), _) | (None, []) => named_bytes,
            (None, &[only]) if messages.is_none() => Some(only),
            (None, &[first, ..]) => {
                let message = format!("no column is named bytes or weight, but {} could be", quoted(&header[first]));
                return Err(table.header_error(message));
            }
        };
        let columns = Self { ends, bytes, messages };
        let passes_over = bytes.or(messages).is_none() && header.len() > 2;
        columns.note(table, header, source.is_none() || bytes != named_bytes || passes_over);
        Ok(columns)
    }

    /// Tells the user of a guess, and of a unit that is not heeded.
    fn note(&self, table: &Table, header: &[String], is_guess: bool) {
        let (file, name) = (table.rows().source().name(), |column: usize| quoted(&header[column]));
        if is_guess {
            let ([from, to], weight) = (self.ends.map(name), self.bytes.or(self.messages));
            let weight = weight.map_or("1 for each row".into(), name);
            tracing::warn!("{file}: traffic is taken to go from column {from} to {to}, weighing {weight}");
        }
        let has_unit = |&column: &usize| matches(&header[column..=column], LARGE_UNITS, &[]).next().is_some();
        if let Some(name) = self.bytes.filter(has_unit).map(name) {
            tracing::warn!("{file}: the numbers under {name} are not scaled, so predicted times take them for bytes");
        }
    }
}
