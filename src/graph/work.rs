//! The compact graph that the solver cuts, contracts and divides.

use std::ops::Range;

use crate::parallel;

/// Vertices in one piece of parallel work.
pub(crate) const CHUNK: usize = 1 << 14;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Edge {
    pub to: u32,
    /// Positive.
    pub weight: f32,
}

/// Compressed rows, in no order within a row.
#[derive(Debug, Clone)]
pub(crate) struct WorkGraph {
    starts: Vec<u32>,
    edges: Vec<Edge>,
    /// The room that each vertex takes.
    pub sizes: Vec<f64>,
    /// For each further resource, what each vertex needs of it.
    pub needs: Vec<Vec<f64>>,
}

/// Rows under construction.
pub(crate) struct Rows {
    starts: Vec<u32>,
    pub edges: Vec<Edge>,
}

impl Rows {
    pub fn with_capacity(rows: usize, edges: usize) -> Self {
        let mut starts = Vec::with_capacity(rows + 1);
        starts.push(0);
        Self { starts, edges: Vec::with_capacity(edges) }
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.starts.push(self.edges.len() as u32);
    }

    /// Builds `count` rows, in pieces if threads are at hand. The result does not depend on the pieces.
    pub fn build(count: usize, piece: impl Fn(Range<usize>) -> Self + Sync + Send) -> Self {
        if count <= CHUNK || parallel::width() == 1 {
            return piece(0..count);
        }
        let pieces = parallel::map_ranges(count, count.div_ceil(2 * parallel::width()), piece);
        let mut whole = Self::with_capacity(count, 0);
        whole.edges = parallel::concat(&pieces.iter().map(|piece| &piece.edges[..]).collect::<Vec<_>>());
        let mut offset = 0;
        for piece in &pieces {
            whole.starts.extend(piece.starts[1..].iter().map(|end| offset + end));
            offset += piece.edges.len() as u32;
        }
        whole
    }

    pub fn into_graph(self, sizes: Vec<f64>, needs: Vec<Vec<f64>>) -> WorkGraph {
        WorkGraph { starts: self.starts, edges: self.edges, sizes, needs }
    }
}

impl WorkGraph {
    #[inline]
    pub fn len(&self) -> usize {
        self.sizes.len()
    }

    /// Twice the number of edges.
    pub fn arcs(&self) -> usize {
        self.edges.len()
    }

    /// The steps in one pass over the graph.
    pub fn pass(&self) -> f64 {
        pass(self.len(), self.arcs())
    }

    #[inline]
    pub fn edges(&self, vertex: usize) -> &[Edge] {
        &self.edges[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    pub fn total_size(&self) -> f64 {
        self.sizes.iter().sum()
    }

    /// Divides the graph by `part`, without the edges between parts. Each piece comes with its vertices' old numbers.
    pub fn split(&self, part: &[u32], parts: usize) -> Vec<(Self, Vec<u32>)> {
        let mut members = vec![Vec::new(); parts];
        let renumber = |(vertex, &part): (usize, &u32)| {
            members[part as usize].push(vertex as u32);
            members[part as usize].len() as u32 - 1
        };
        let index: Vec<u32> = part.iter().enumerate().map(renumber).collect();
        parallel::map_if(self.pass(), members, |members| {
            let arcs = members.iter().map(|&vertex| self.edges(vertex as usize).len()).sum();
            let mut rows = Rows::with_capacity(members.len(), 0);
            rows.edges = vec![Edge::default(); arcs];
            let mut kept = 0;
            for &vertex in &members {
                let own = part[vertex as usize];
                for &Edge { to, weight } in self.edges(vertex as usize) {
                    rows.edges[kept] = Edge { to: index[to as usize], weight };
                    kept += usize::from(part[to as usize] == own);
                }
                rows.starts.push(kept as u32);
            }
            rows.edges.truncate(kept);
            let needs = self.needs.iter().map(|needs| gather(needs, &members)).collect();
            (rows.into_graph(gather(&self.sizes, &members), needs), members)
        })
    }
}

/// Work is counted in steps of about one edge visit, and a vertex takes a few.
pub(super) fn pass(vertices: usize, arcs: usize) -> f64 {
    (arcs + 4 * vertices) as f64
}

/// `values[i]` for each `i` of `indices`.
pub(crate) fn gather<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}
