//! Vertices as users know them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, TaskGraph};

/// A task's rank, or its name if tasks have names.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Vertex {
    /// Counted from 0.
    Rank(usize),
    /// As the input spells it.
    Name(String),
}

impl Vertex {
    /// The vertex with this index.
    pub fn of(graph: &TaskGraph, index: usize) -> Self {
        graph.names().map_or(Self::Rank(index), |names| Self::Name(names[index].clone()))
    }

    pub(super) fn all(graph: &TaskGraph) -> Vec<Self> {
        (0..graph.task_count()).map(|index| Self::of(graph, index)).collect()
    }

    /// The index of the vertex with this name or rank.
    ///
    /// # Errors
    /// [`Error::Invalid`] if there is none.
    pub fn find(graph: &TaskGraph, name: &str) -> Result<usize> {
        let found = match graph.names() {
            Some(names) => names.iter().position(|known| known == name),
            None => name.parse().ok().filter(|&rank| rank < graph.task_count()),
        };
        let (first, last) = (graph.name(0), graph.name(graph.task_count() - 1));
        found.ok_or_else(|| Error::invalid(format!("there is no vertex {name:?}; they run from {first} to {last}")))
    }
}

impl fmt::Display for Vertex {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rank(rank) => rank.fmt(out),
            Self::Name(name) => name.fmt(out),
        }
    }
}

/// The graph with a weight of 1 on every pair that has traffic. Names and loads are kept.
pub fn unweighted(graph: &TaskGraph) -> Result<TaskGraph> {
    let pairs = graph.pairs().filter(|pair| pair.2 > 0.0).map(|(a, b, _)| (a, b, 1.0));
    let plain = TaskGraph::from_pairs(graph.task_count(), pairs)?.with_loads(graph.loads().into())?;
    match graph.names() {
        Some(names) => plain.with_names(names.into()),
        None => Ok(plain),
    }
}
