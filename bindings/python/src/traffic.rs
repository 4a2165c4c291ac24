//! Task graphs from arrays of edges.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use rhomap::graph::{Flow, Measure};
use rhomap::{Error, Result, TaskGraph};

use crate::call::OrRaise;

/// How far the two triangles of a symmetric matrix may differ, as rounding makes them.
const TOLERANCE: f64 = 1e-6;

/// Sources, targets and weights.
#[derive(FromPyObject)]
pub struct Edges<'py>(PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f64>);

/// What an edge's weight means.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Meaning {
    /// What its source sends. The two directions add up.
    Directed,
    /// Its pair's total. Repeats add up.
    Undirected,
    /// Its pair's total, in one triangle of a matrix or in both.
    Symmetric,
}

impl Edges<'_> {
    /// Copies the arrays, which the caller is then free to change.
    pub fn flows(&self, py: Python) -> PyResult<Vec<Flow>> {
        let (sources, targets, weights) = (self.0.as_slice()?, self.1.as_slice()?, self.2.as_slice()?);
        let lengths = [sources.len(), targets.len(), weights.len()];
        if lengths != [sources.len(); 3] {
            return Err(Error::invalid(format!("sources, targets and weights differ in length: {lengths:?}")))
                .or_raise();
        }
        let flow = |((&source, &target), &bytes)| Flow { source, target, bytes, messages: 0.0 };
        Ok(py.detach(|| sources.iter().zip(targets).zip(weights).map(flow).collect()))
    }
}

pub fn graph(tasks: usize, flows: Vec<Flow>, meaning: Meaning) -> Result<TaskGraph> {
    let pairs = |keep: fn(&&Flow) -> bool| {
        TaskGraph::from_pairs(tasks, flows.iter().filter(keep).map(|flow| (flow.source, flow.target, flow.bytes)))
    };
    match meaning {
        Meaning::Directed => TaskGraph::from_flows(tasks, flows, Measure::Bytes),
        Meaning::Undirected => pairs(|_| true),
        Meaning::Symmetric => {
            let upper = pairs(|flow| flow.source < flow.target && flow.bytes != 0.0)?;
            let lower = pairs(|flow| flow.source > flow.target && flow.bytes != 0.0)?;
            match (upper.pair_count(), lower.pair_count()) {
                (0, _) => Ok(lower),
                (_, 0) => Ok(upper),
                _ => check_mirrored(&upper, &lower).map(|()| upper),
            }
        }
    }
}

fn check_mirrored(upper: &TaskGraph, lower: &TaskGraph) -> Result<()> {
    let (mut above, mut below) = (upper.pairs(), lower.pairs());
    loop {
        match [above.next(), below.next()] {
            [None, None] => return Ok(()),
            [Some(x), Some(y)] if (x.0, x.1) == (y.0, y.1) && (x.2 - y.2).abs() <= TOLERANCE * x.2 => {}
            differing => {
                let (a, b) = differing.iter().flatten().map(|pair| (pair.0, pair.1)).min().unwrap_or_default();
                return Err(Error::invalid(format!("the matrix is not symmetric: [{a}, {b}] differs from [{b}, {a}]")));
            }
        }
    }
}
