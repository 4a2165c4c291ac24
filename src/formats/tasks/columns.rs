//! Which column of an edge list holds what.

use itertools::Itertools;

use crate::Result;
use crate::formats::Source;
use crate::formats::numbers::quoted;
use crate::formats::table::{Table, plain_name};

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

pub(super) struct Columns {
    pub ends: [usize; 2],
    pub bytes: Option<usize>,
    pub messages: Option<usize>,
}

/// Whether a row names a source and a target column.
pub(super) fn is_header(cells: &[String]) -> bool {
    ends(cells).is_some()
}

fn ends(header: &[String]) -> Option<[usize; 2]> {
    let source = *matches(header, SOURCE, &[]).first()?;
    Some([source, *matches(header, TARGET, &[source]).first()?])
}

/// The columns called by the likeliest name, or else those with it as a word, as in `Source rank` or `bytesSent`.
fn matches(header: &[String], names: &[&str], taken: &[usize]) -> Vec<usize> {
    let free = (0..header.len()).filter(|column| !taken.contains(column));
    let passing = |(test, name): (fn(&str, &str) -> bool, &&str)| {
        free.clone().filter(|&column| test(&header[column], name)).collect_vec()
    };
    [is_called, has_word]
        .into_iter()
        .cartesian_product(names)
        .map(passing)
        .find(|columns| !columns.is_empty())
        .unwrap_or_default()
}

fn is_called(cell: &str, name: &str) -> bool {
    plain_name(cell).strip_prefix(name).is_some_and(|suffix| ["", "rank", "task", "id"].contains(&suffix))
}

fn has_word(cell: &str, name: &str) -> bool {
    let joins =
        |a: &char, b: &char| a.is_alphanumeric() && b.is_alphanumeric() && !(a.is_lowercase() && b.is_uppercase());
    cell.chars().collect_vec().chunk_by(joins).any(|word| String::from_iter(word).eq_ignore_ascii_case(name))
}

impl Columns {
    /// By the header's names, or else in the order source, target, bytes, messages.
    pub fn of(source: &Source, table: &Table) -> Result<Self> {
        let (header, width) = (table.header().unwrap_or_default(), table.width());
        let named = ends(header);
        if named.is_none() && !(2..=4).contains(&width) {
            let message =
                format!("an edge list has the columns source,target[,bytes[,messages]], but this has {width}");
            return Err(source.error(message));
        }
        let ends = named.unwrap_or([0, 1]);
        if header.is_empty() {
            return Ok(Self { ends, bytes: (width > 2).then_some(2), messages: (width > 3).then_some(3) });
        }

        let only = |names: &[&str], taken: &[usize]| match matches(header, names, taken)[..] {
            [first, second, ..] => Err(source.error(format!(
                "both {} and {} could be the {}; name one of them just that",
                quoted(&header[first]),
                quoted(&header[second]),
                names[0]
            ))),
            ref found => Ok(found.first().copied()),
        };
        if named.is_none() && header[..2].iter().any(|name| BYTES.contains(&&*plain_name(name))) {
            return Err(source.error("the header needs a source and a target column"));
        }
        let mut taken = ends.to_vec();
        let mut bytes = only(BYTES, &taken)?;
        taken.extend(bytes);
        let messages = only(MESSAGES, &taken)?;
        taken.extend(messages);
        let others: Vec<_> =
            (0..header.len()).filter(|column| !taken.contains(column) && !header[*column].is_empty()).collect();
        let mut guessed = named.is_none();
        match others[..] {
            _ if bytes.is_some() => {}
            [] => {}
            [only] => (bytes, guessed) = (Some(only), true),
            _ => return Err(source.error("no column is named bytes or weight, and several could be")),
        }
        if guessed {
            let [from, to] = ends.map(|column| quoted(&header[column]));
            let weight = bytes.map(|column| format!(", weighing {}", quoted(&header[column]))).unwrap_or_default();
            tracing::warn!("{}: traffic is taken to go from column {from} to {to}{weight}", source.name());
        }
        Ok(Self { ends, bytes, messages })
    }
}
