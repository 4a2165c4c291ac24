//! GML: nested `key value` lists, of which the graph's nodes and edges matter. Ids are names.
//!
//! Line breaks mean nothing, but writers start each node and edge on a line of its own, so threads start there.

mod lexer;
mod piece;

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;

use crate::formats::numbers::{leading_digits, quoted};
use crate::formats::{Source, pieces};
use crate::graph::{Flow, Measure};
use crate::{Result, TaskGraph, parallel};
use lexer::{Item, Lexer};
use piece::Piece;

/// Further attributes of nodes are passed over.
const MAX_ATTRIBUTES: usize = 64;

pub(super) fn read(source: &Source, measure: Measure) -> Result<TaskGraph> {
    let text = source.text()?;
    let starts_list = |rest: &[u8]| {
        let first = rest.iter().position(|byte| !b" \t".contains(byte)).unwrap_or(0);
        [b"node", b"edge"].iter().any(|key| rest[first..].starts_with(*key))
    };
    let ranges = pieces::before_lines(text.as_bytes(), graph_start(source, text)?..text.len(), starts_list);
    let mut pieces = pieces::parse_guessed(&ranges, |range| Piece::read(source, text, range))?;
    if let Some(key) = pieces.iter().find_map(|piece| piece.unused_key) {
        tracing::warn!("{}: edges without a `weight` weigh 1; their {} is not used", source.name(), quoted(key));
    }
    let nodes = || pieces.iter().flat_map(|piece| &piece.nodes);
    let (tasks, mut ids) = (nodes().count(), Ids::new(nodes().count()));
    for (&(id, offset, _), task) in nodes().zip(0..) {
        if ids.insert(id, task).is_some() {
            return Err(source.error_at(offset as usize, format!("an earlier node has the id {} too", quoted(id))));
        }
    }
    let (names, loads) = nodes().map(|&(id, _, load)| (id.to_owned(), load)).unzip();

    let lists = pieces.iter_mut().map(|piece| std::mem::take(&mut piece.flows)).collect_vec();
    let mut flows = parallel::filled(lists.iter().map(Vec::len).sum(), Flow::NONE);
    let stretches = parallel::split(&mut flows, lists.iter().map(Vec::len));
    pieces::parse(stretches.into_iter().zip(lists), |(stretch, list)| {
        let task = |offset: u32| {
            let id = Lexer::new(source, text, offset as usize..text.len()).value();
            ids.get(id).ok_or_else(|| source.error_at(offset as usize, format!("no node has the id {}", quoted(id))))
        };
        for (place, flow) in stretch.iter_mut().zip(list) {
            *place = Flow { source: task(flow.source)?, target: task(flow.target)?, ..flow };
        }
        Ok(())
    })?;
    let mut graph = match pieces.iter().rev().find_map(|piece| piece.directed) {
        Some(true) => TaskGraph::from_flows(tasks, flows, measure)?,
        _ => TaskGraph::from_list(tasks, &flows, |flow| (flow.source, flow.target, flow.bytes))?,
    };
    for (key, values) in attributes(&pieces, tasks) {
        graph = graph.with_attribute(key, values)?;
    }
    graph.with_names(names)?.with_loads(loads)
}

/// Just past the `[` of the graph.
fn graph_start(source: &Source, text: &str) -> Result<usize> {
    let mut lexer = Lexer::new(source, text, 0..text.len());
    loop {
        match lexer.item()? {
            Item::List(key) if key.eq_ignore_ascii_case("graph") => return Ok(lexer.at),
            Item::List(_) => lexer.fields(&mut Vec::new())?,
            Item::Field(_) => {}
            Item::Close | Item::End => return Err(source.error("there is no `graph [ ... ]`")),
        }
    }
}

/// Each task's value under each key; empty where it has none.
fn attributes<'a>(pieces: &[Piece<'a>], tasks: usize) -> BTreeMap<&'a str, Vec<String>> {
    let (mut attributes, mut first) = (BTreeMap::new(), 0);
    for piece in pieces {
        for &(node, key, value) in &piece.attributes {
            if attributes.len() < MAX_ATTRIBUTES || attributes.contains_key(key) {
                attributes.entry(key).or_insert_with(|| vec![String::new(); tasks])[first + node] = value.into();
            }
        }
        first += piece.nodes.len();
    }
    attributes
}

/// The task with each id. Most files count their nodes, and those ids need no hashing.
struct Ids<'a> {
    counted: Vec<u32>,
    others: HashMap<&'a str, u32>,
}

impl<'a> Ids<'a> {
    const UNUSED: u32 = u32::MAX;

    fn new(tasks: usize) -> Self {
        Self { counted: vec![Self::UNUSED; 2 * tasks], others: HashMap::default() }
    }

    #[inline]
    fn place(&self, id: &str) -> Option<usize> {
        let (number, length) = leading_digits(id.as_bytes());
        let is_plain = length == id.len() && (length == 1 || id.as_bytes().first() > Some(&b'0'));
        Some(number as usize).filter(|&number| is_plain && number < self.counted.len())
    }

    /// Gives the task that had the id before.
    fn insert(&mut self, id: &'a str, task: u32) -> Option<u32> {
        match self.place(id) {
            Some(place) => Some(std::mem::replace(&mut self.counted[place], task)).filter(|&old| old != Self::UNUSED),
            None => self.others.insert(id, task),
        }
    }

    #[inline]
    fn get(&self, id: &str) -> Option<u32> {
        match self.place(id) {
            Some(place) => Some(self.counted[place]).filter(|&task| task != Self::UNUSED),
            None => self.others.get(id).copied(),
        }
    }
}
