//! Minimum cuts by Dinic's blocking flows, from one vertex into a set of sinks.
//!
//! The global cut takes one flow for each vertex, so each must be exact and stay local. The solver's push and relabel is
//! neither: it measures a whole band at once, in single precision.

use crate::spectral::Pencil;

const UNSEEN: u32 = u32::MAX;
/// A cut must beat the best by more than the rounding in a flow.
const BETTER: f64 = 1.0 - 1e-13;

/// The least side of `source` in a minimum cut between it and `target`.
pub(super) fn source_side(pencil: &Pencil, source: usize, target: usize) -> Vec<u32> {
    let mut network = Network::new(pencil);
    network.is_sink[target] = true;
    network.drain(source, f64::INFINITY);
    network.reached
}

/// One side of a global minimum cut.
///
/// Vertices become sinks one by one, and each is first cut from the sinks before it. As in Hao and Orlin's method the
/// flow is kept, and no more is sent than the best cut so far, so that most searches stay near their vertex.
pub(super) fn minimum_side(pencil: &Pencil) -> Vec<u32> {
    let by_degree = |&a: &usize, &b: &usize| pencil.diagonal[a].total_cmp(&pencil.diagonal[b]);
    let lightest = (0..pencil.len()).min_by(by_degree).unwrap_or(0);
    let (mut best, mut side) = (pencil.diagonal[lightest], vec![lightest as u32]);
    let order = depth_first(pencil, (0..pencil.len()).max_by(by_degree).unwrap_or(0));
    if order.len() < pencil.len() {
        return order;
    }
    let mut network = Network::new(pencil);
    network.is_sink[order[0] as usize] = true;
    for &vertex in &order[1..] {
        if let Some(flow) = network.drain(vertex as usize, best * BETTER) {
            (best, side) = (flow, network.reached.clone());
        }
        network.is_sink[vertex as usize] = true;
    }
    side
}

/// The component of `first`. Each vertex is then mostly next to the last, whose flow it can take over.
fn depth_first(pencil: &Pencil, first: usize) -> Vec<u32> {
    let (mut order, mut pending, mut is_seen) = (Vec::new(), vec![first], vec![false; pencil.len()]);
    while let Some(vertex) = pending.pop() {
        if !std::mem::replace(&mut is_seen[vertex], true) {
            order.push(vertex as u32);
            pending.extend(pencil.row(vertex).map(|(other, _)| other).filter(|&other| !is_seen[other]));
        }
    }
    order
}

struct Network<'a> {
    starts: &'a [usize],
    heads: &'a [u32],
    /// What each arc can still carry.
    room: Vec<f64>,
    reverse: Vec<u32>,
    is_sink: Vec<bool>,
    /// The vertices that the last search found, with their depths and their next arcs to try.
    reached: Vec<u32>,
    depth: Vec<u32>,
    next_arc: Vec<usize>,
    path: Vec<usize>,
}

impl<'a> Network<'a> {
    fn new(pencil: &'a Pencil) -> Self {
        let ((starts, heads, weights), n) = (pencil.rows(), pencil.len());
        // Rows are sorted, so the arcs into a vertex are met in the order of its own row.
        let mut next_arc = starts.to_vec();
        let mut back = |head: usize| {
            next_arc[head] += 1;
            next_arc[head] as u32 - 1
        };
        let reverse = heads.iter().map(|&head| back(head as usize)).collect();
        let (is_sink, depth) = (vec![false; n], vec![UNSEEN; n]);
        Self { starts, heads, room: weights.into(), reverse, is_sink, reached: vec![], depth, next_arc, path: vec![] }
    }

    /// Sends up to `most` to the sinks. If less gets through, returns it, and `reached` is the source's side.
    fn drain(&mut self, source: usize, most: f64) -> Option<f64> {
        let (mut sent, mut left) = (0.0, most);
        while left > 0.0 {
            if !self.search(source) {
                return Some(sent);
            }
            while left > 0.0 && self.find_path(source) {
                let amount = self.path.iter().fold(left, |least, &arc| least.min(self.room[arc]));
                for &arc in &self.path {
                    self.room[arc] -= amount;
                    self.room[self.reverse[arc] as usize] += amount;
                }
                (sent, left) = (sent + amount, left - amount);
            }
        }
        None
    }

    /// Gives depths, breadth first, until a sink is in sight.
    fn search(&mut self, source: usize) -> bool {
        self.reached.drain(..).for_each(|vertex| self.depth[vertex as usize] = UNSEEN);
        self.label(source, 0);
        let mut next = 0;
        while let Some(vertex) = self.reached.get(next).map(|&vertex| vertex as usize) {
            for arc in self.starts[vertex]..self.starts[vertex + 1] {
                let head = self.heads[arc] as usize;
                if self.room[arc] > 0.0 && self.is_sink[head] {
                    // Deeper vertices are on no shortest path.
                    let limit = self.depth[vertex];
                    while let Some(deep) = self.reached.pop_if(|last| self.depth[*last as usize] > limit) {
                        self.depth[deep as usize] = UNSEEN;
                    }
                    return true;
                } else if self.room[arc] > 0.0 && self.depth[head] == UNSEEN {
                    self.label(head, self.depth[vertex] + 1);
                }
            }
            next += 1;
        }
        false
    }

    fn label(&mut self, vertex: usize, depth: u32) {
        (self.depth[vertex], self.next_arc[vertex]) = (depth, self.starts[vertex]);
        self.reached.push(vertex as u32);
    }

    /// Finds a `path` to a sink on which each arc goes one deeper, passing over arcs that have led nowhere.
    fn find_path(&mut self, source: usize) -> bool {
        self.path.clear();
        loop {
            let vertex = self.path.last().map_or(source, |&arc| self.heads[arc] as usize);
            if self.is_sink[vertex] {
                return true;
            }
            let is_open = |&arc: &usize| {
                let head = self.heads[arc] as usize;
                self.room[arc] > 0.0 && (self.is_sink[head] || self.depth[head] == self.depth[vertex] + 1)
            };
            if let Some(arc) = (self.next_arc[vertex]..self.starts[vertex + 1]).find(is_open) {
                self.next_arc[vertex] = arc;
                self.path.push(arc);
            } else {
                self.depth[vertex] = UNSEEN;
                if self.path.pop().is_none() {
                    return false;
                }
            }
        }
    }
}
