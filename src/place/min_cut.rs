//! Minimum cuts by push and relabel (Goldberg and Tarjan, 1988), in a network whose terminals can grow between cuts.

use std::collections::VecDeque;

const CUT_OFF: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Arc {
    to: u32,
    reverse: u32,
    spare: f32,
}

pub(super) struct FlowNetwork {
    starts: Vec<u32>,
    arcs: Vec<Arc>,
    /// What each vertex has to send, or if negative, can absorb.
    pub supplies: Vec<f32>,
    /// At most the number of arcs from each vertex to one that can absorb.
    heights: Vec<u32>,
    /// Steps taken so far.
    work: usize,
}

impl FlowNetwork {
    /// From `(vertex, vertex, capacity)`, each edge once.
    pub fn new(supplies: Vec<f32>, edges: &[(u32, u32, f32)]) -> Self {
        let count = supplies.len();
        let mut starts = vec![0u32; count + 2];
        edges.iter().flat_map(|&(a, b, _)| [a, b]).for_each(|end| starts[end as usize + 2] += 1);
        (0..=count).for_each(|vertex| starts[vertex + 1] += starts[vertex]);
        let mut arcs = vec![Arc::default(); 2 * edges.len()];
        for &(a, b, spare) in edges {
            let (there, back) = (starts[a as usize + 1], starts[b as usize + 1]);
            (arcs[there as usize], arcs[back as usize]) =
                (Arc { to: b, reverse: back, spare }, Arc { to: a, reverse: there, spare });
            (starts[a as usize + 1], starts[b as usize + 1]) = (there + 1, back + 1);
        }
        Self { starts, arcs, supplies, heights: vec![0; count], work: 6 * edges.len() }
    }

    /// After [`Self::saturate`], whether a vertex is on the sending side of a minimum cut.
    pub fn sends(&self, vertex: usize) -> bool {
        self.heights[vertex] == CUT_OFF
    }

    /// Sends all that can be sent. Gives up, and returns false, once the work done reaches `budget`.
    pub fn saturate(&mut self, budget: f64) -> bool {
        while (self.work as f64) < budget {
            let mut active = self.measure_heights();
            if active.is_empty() {
                return true;
            }
            let stale_at = self.work + self.arcs.len() + 1;
            while let Some(vertex) = active.pop_front().filter(|_| self.work < stale_at) {
                self.discharge(vertex as usize, &mut active);
            }
        }
        false
    }

    /// Makes the heights exact. Returns the vertices that have something to send and a way to send it, highest first.
    fn measure_heights(&mut self) -> VecDeque<u32> {
        self.heights
            .iter_mut()
            .zip(&self.supplies)
            .for_each(|(height, &supply)| *height = if supply < 0.0 { 0 } else { CUT_OFF });
        let mut reached: Vec<u32> =
            (0..self.heights.len() as u32).filter(|&vertex| self.heights[vertex as usize] == 0).collect();
        let mut visited = 0;
        while let Some(&vertex) = reached.get(visited) {
            let (height, arcs) = (self.heights[vertex as usize] + 1, &self.arcs[self.range(vertex as usize)]);
            for arc in arcs {
                if self.heights[arc.to as usize] == CUT_OFF && self.arcs[arc.reverse as usize].spare > 0.0 {
                    self.heights[arc.to as usize] = height;
                    reached.push(arc.to);
                }
            }
            self.work += arcs.len() + 4;
            visited += 1;
        }
        self.work += self.heights.len();
        reached.into_iter().rev().filter(|&vertex| self.supplies[vertex as usize] > 0.0).collect()
    }

    #[inline]
    fn range(&self, vertex: usize) -> std::ops::Range<usize> {
        self.starts[vertex] as usize..self.starts[vertex + 1] as usize
    }

    /// Pushes downhill what it can, and rises if something is left.
    #[inline]
    fn discharge(&mut self, vertex: usize, active: &mut VecDeque<u32>) {
        let (mut supply, height, mut lowest) = (self.supplies[vertex], self.heights[vertex], CUT_OFF);
        self.work += self.range(vertex).len() + 4;
        for index in self.range(vertex) {
            let Arc { to, reverse, spare } = self.arcs[index];
            let other = if spare > 0.0 { self.heights[to as usize] } else { CUT_OFF };
            if other >= height {
                lowest = lowest.min(other);
                continue;
            }
            let (sent, before) = (if spare < supply { spare } else { supply }, self.supplies[to as usize]);
            self.arcs[index].spare -= sent;
            self.arcs[reverse as usize].spare += sent;
            self.supplies[to as usize] += sent;
            if before <= 0.0 && before + sent > 0.0 {
                active.push_back(to);
            }
            supply -= sent;
            if supply <= 0.0 {
                break;
            }
        }
        self.supplies[vertex] = supply;
        if supply > 0.0 {
            self.heights[vertex] = lowest.saturating_add(1);
            active.extend((lowest != CUT_OFF).then_some(vertex as u32));
        }
    }
}
