//! GML: nested `key value` lists, of which the graph's nodes and edges matter. Ids are names.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::formats::Source;
use crate::formats::numbers::{self, quoted};
use crate::graph::{Flow, Measure, check_amount};
use crate::{Result, TaskGraph, parallel};

/// Further attributes of nodes are passed over.
const MAX_ATTRIBUTES: usize = 64;
const EDGES_PER_PIECE: usize = 1 << 14;

/// A key, its value without quotes, and where that lies.
#[derive(Clone, Copy)]
struct Field<'a> {
    key: &'a str,
    value: &'a str,
    offset: usize,
}

/// What follows a key, or the end of a list.
enum Item<'a> {
    Field(Field<'a>),
    List(&'a str),
    End,
}

pub(super) fn read(source: &Source, weight: Option<Measure>) -> Result<TaskGraph> {
    let mut lexer = Lexer { source, text: source.text()?, at: 0, depth: 0 };
    loop {
        match lexer.item()? {
            Item::List(key) if key.eq_ignore_ascii_case("graph") => break,
            Item::List(_) => lexer.fields(&mut Vec::new())?,
            Item::Field(_) => {}
            Item::End => return Err(source.error("there is no `graph [ ... ]`")),
        }
    }
    let (mut graph, mut fields, mut directed) = (Graph::default(), Vec::new(), false);
    loop {
        match lexer.item()? {
            Item::List(key) => {
                let offset = lexer.at;
                lexer.fields(&mut fields)?;
                let list = List { source, fields: &fields, offset };
                if key.eq_ignore_ascii_case("node") {
                    graph.add_node(&list)?;
                } else if key.eq_ignore_ascii_case("edge") {
                    graph.add_edge(&list)?;
                }
            }
            Item::Field(field) if field.key.eq_ignore_ascii_case("directed") => directed = field.value != "0",
            Item::Field(_) => {}
            Item::End => return graph.finish(source, directed, weight.unwrap_or_default()),
        }
    }
}

/// The fields of a node or an edge.
struct List<'a, 'b> {
    source: &'b Source,
    fields: &'b [Field<'a>],
    offset: usize,
}

impl<'a> List<'a, '_> {
    fn find(&self, key: &str) -> Option<Field<'a>> {
        self.fields.iter().find(|field| field.key.eq_ignore_ascii_case(key)).copied()
    }

    fn required(&self, key: &str) -> Result<Field<'a>> {
        self.find(key).ok_or_else(|| self.source.error_at(self.offset, format!("`{key}` is missing")))
    }

    /// The value of the first of `keys` that is there.
    fn amount(&self, keys: &[&str]) -> Result<Option<f64>> {
        let Some(Field { key, value, offset }) = keys.iter().find_map(|key| self.find(key)) else { return Ok(None) };
        let amount = numbers::parse(value.as_bytes()).ok_or_else(|| {
            self.source.error_at(offset, format!("`{key}` is {}, which is not a number", quoted(value)))
        })?;
        check_amount(amount, || format!("`{key}`")).map_err(|error| self.source.error_at(offset, error))?;
        Ok(Some(amount))
    }
}

#[derive(Default)]
struct Graph<'a> {
    ids: Vec<String>,
    numbers: HashMap<&'a str, u32>,
    loads: Vec<f64>,
    attributes: BTreeMap<&'a str, Vec<String>>,
    flows: Vec<Flow>,
    /// Each flow's ids and offset. They are looked up last, since a node may come after its edges.
    ends: Vec<([&'a str; 2], usize)>,
}

impl<'a> Graph<'a> {
    fn add_node(&mut self, node: &List<'a, '_>) -> Result<()> {
        let (id, task) = (node.required("id")?, self.ids.len());
        if self.numbers.insert(id.value, task as u32).is_some() {
            return Err(node
                .source
                .error_at(id.offset, format!("an earlier node has the id {} too", quoted(id.value))));
        }
        self.ids.push(id.value.into());
        self.loads.push(node.amount(&["load"])?.unwrap_or(1.0));
        for field in node.fields.iter().filter(|field| field.key != id.key) {
            if self.attributes.len() < MAX_ATTRIBUTES || self.attributes.contains_key(field.key) {
                let values = self.attributes.entry(field.key).or_default();
                values.resize(task, String::new());
                values.push(field.value.into());
            }
        }
        Ok(())
    }

    fn add_edge(&mut self, edge: &List<'a, '_>) -> Result<()> {
        let (from, to) = (edge.required("source")?, edge.required("target")?);
        self.ends.push(([from.value, to.value], from.offset));
        let bytes = edge.amount(&["bytes", "weight", "value"])?.unwrap_or(1.0);
        self.flows.push(Flow { bytes, messages: edge.amount(&["messages"])?.unwrap_or(0.0), ..Flow::NONE });
        Ok(())
    }

    fn finish(mut self, source: &Source, directed: bool, measure: Measure) -> Result<TaskGraph> {
        let number = |id: &str, offset: usize| {
            let unknown = || source.error_at(offset, format!("no node has the id {}", quoted(id)));
            self.numbers.get(id).copied().ok_or_else(unknown)
        };
        let pieces = self.flows.chunks_mut(EDGES_PER_PIECE).zip(self.ends.chunks(EDGES_PER_PIECE));
        let outcomes = parallel::map(pieces, |(flows, ends)| {
            for (flow, &([from, to], offset)) in flows.iter_mut().zip(ends) {
                (flow.source, flow.target) = (number(from, offset)?, number(to, offset)?);
            }
            Ok(())
        });
        outcomes.into_iter().collect::<Result<()>>()?;
        let tasks = self.ids.len();
        let mut graph = match directed {
            true => TaskGraph::from_flows(tasks, self.flows, measure)?,
            false => TaskGraph::from_list(tasks, &self.flows, |flow| (flow.source, flow.target, flow.bytes))?,
        };
        for (key, mut values) in self.attributes {
            values.resize(tasks, String::new());
            graph = graph.with_attribute(key, values)?;
        }
        graph.with_names(self.ids)?.with_loads(self.loads)
    }
}

/// Keeps a count of open lists and no stack, so that nesting has no limit.
struct Lexer<'a> {
    source: &'a Source,
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Lexer<'a> {
    /// Reads to the end of the list just opened, and keeps its own fields.
    fn fields(&mut self, fields: &mut Vec<Field<'a>>) -> Result<()> {
        fields.clear();
        let depth = self.depth;
        while self.depth >= depth {
            if let Item::Field(field) = self.item()?
                && self.depth == depth
            {
                fields.push(field);
            }
        }
        Ok(())
    }

    fn item(&mut self) -> Result<Item<'a>> {
        let key = match self.token()? {
            "" if self.depth == 0 => return Ok(Item::End),
            "" => return Err(self.source.error_at(self.at, "the file ends before a `]`")),
            "]" if self.depth > 0 => {
                self.depth -= 1;
                return Ok(Item::End);
            }
            key if key.starts_with(|c: char| c.is_alphabetic() || c == '_') => key,
            other => return Err(self.source.error_at(self.at, format!("expected a key, but found {}", quoted(other)))),
        };
        match self.token()? {
            "" | "]" => Err(self.source.error_at(self.at, format!("{} has no value", quoted(key)))),
            "[" => {
                self.depth += 1;
                Ok(Item::List(key))
            }
            value => Ok(Item::Field(Field { key, value: value.trim_matches('"'), offset: self.at })),
        }
    }

    /// A bracket, a string with its quotes, or a word; empty at the end.
    fn token(&mut self) -> Result<&'a str> {
        let mut rest = self.text[self.at..].trim_ascii_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_ascii_start());
        }
        let start = self.text.len() - rest.len();
        let length = match rest.as_bytes() {
            [b'[' | b']', ..] => 1,
            [b'"', inside @ ..] => {
                2 + memchr::memchr(b'"', inside)
                    .ok_or_else(|| self.source.error_at(start, "a quote is never closed"))?
            }
            word => word.iter().take_while(|byte| !byte.is_ascii_whitespace() && !b"[]\"".contains(byte)).count(),
        };
        self.at = start + length;
        Ok(&rest[..length])
    }
}
