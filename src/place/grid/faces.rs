//! Tells a task's face neighbours from its edge and corner neighbours, and from light collective traffic.

use itertools::Itertools;

use crate::TaskGraph;

/// Above the 80 neighbours of a full stencil in four dimensions, and the 124 of one two cells deep in three.
const MOST_NEIGHBOURS: usize = 128;
/// The least ratio of two successive weights that may part two kinds of traffic.
const LEAST_GAP: f64 = 1.5;
const MOST_GAPS: usize = 3;
/// Weights within this ratio may differ by noise alone.
const ALIKE: f64 = 4.0;

/// What measures how strongly two neighbours are tied.
#[derive(Debug, Clone, Copy)]
enum Tie {
    /// Their traffic. A detour has to be stronger by this factor, or noise would break rings of three.
    Weight { margin: f64 },
    /// The share of their neighbourhoods that they have in common, for stencils whose weights say nothing.
    Overlap,
}

/// One guess at which edges are faces: those that are heavy, and have no detour by two stronger edges.
#[derive(Clone, Copy)]
pub(super) struct Faces<'a> {
    pub graph: &'a TaskGraph,
    /// Lighter edges are ignored.
    pub floor: f64,
    tie: Tie,
}

impl<'a> Faces<'a> {
    /// The guesses that the weights around `task` suggest, those with the fewest edges first.
    pub fn guesses(graph: &'a TaskGraph, task: u32) -> impl Iterator<Item = Self> {
        let weights = graph.row(task as usize).1.iter().copied().filter(|&weight| weight > 0.0);
        let heaviest = weights.k_largest_by(MOST_NEIGHBOURS + 1, f64::total_cmp).collect_vec();
        let gaps = heaviest.iter().tuple_windows().filter(|&(above, below)| above / below >= LEAST_GAP);
        let widest = gaps.k_largest_by(MOST_GAPS, |a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let floors = widest.map(|(above, below)| (above * below).sqrt()).sorted_by(|a, b| b.total_cmp(a));
        let floors = floors.chain((heaviest.len() <= MOST_NEIGHBOURS).then_some(f64::MIN_POSITIVE));
        floors.flat_map(move |floor| {
            let lightest = heaviest.iter().take_while(|&&weight| weight >= floor).last();
            let spread = lightest.map_or(1.0, |lightest| heaviest[0] / lightest);
            let ties = [
                (true, Tie::Weight { margin: 1.4 }),
                (spread > 1.0, Tie::Weight { margin: 1.0 }),
                (spread > 1.4, Tie::Weight { margin: f64::INFINITY }),
                (spread <= ALIKE, Tie::Overlap),
            ];
            ties.into_iter().filter_map(move |(is_apt, tie)| is_apt.then_some(Self { graph, floor, tie }))
        })
    }

    /// A task's face neighbours; `None` if it has too many heavy edges for a stencil.
    pub fn of(&self, task: u32) -> Option<Vec<u32>> {
        let mut ties = Vec::with_capacity(32);
        ties.extend(self.heavy(task).take(MOST_NEIGHBOURS + 1));
        if ties.len() > MOST_NEIGHBOURS {
            return None;
        }
        let margin = match self.tie {
            Tie::Weight { margin } => margin,
            Tie::Overlap => {
                ties.iter_mut().for_each(|(other, strength)| *strength = self.overlap(task, *other));
                1.0
            }
        };
        ties.sort_by(|a, b| b.1.total_cmp(&a.1));
        let has_detour = |&(other, strength): &(u32, f64)| {
            let mut stronger = ties.iter().take_while(|via| via.1 > strength * margin);
            stronger.any(|via| self.strength(via.0, other) > strength * margin)
        };
        Some(ties.iter().filter(|tie| !has_detour(tie)).map(|tie| tie.0).collect())
    }

    /// How strongly two tasks are tied; 0 if they are no neighbours.
    pub fn strength(&self, a: u32, b: u32) -> f64 {
        let (neighbours, weights) = self.graph.row(a as usize);
        neighbours.binary_search(&b).map_or(0.0, |at| match self.tie {
            Tie::Weight { .. } => weights[at],
            Tie::Overlap if weights[at] >= self.floor => self.overlap(a, b),
            Tie::Overlap => 0.0,
        })
    }

    fn heavy(&self, task: u32) -> impl Iterator<Item = (u32, f64)> {
        self.graph.neighbours(task as usize).filter(|&(_, weight)| weight >= self.floor)
    }

    /// The squared cosine of two closed neighbourhoods. It falls with each axis on which they differ, even at a border.
    fn overlap(&self, a: u32, b: u32) -> f64 {
        let ((first, first_weights), (second, second_weights)) =
            (self.graph.row(a as usize), self.graph.row(b as usize));
        let size = |weights: &[f64]| 1 + weights.iter().filter(|&&weight| weight >= self.floor).count();
        let sizes = size(first_weights) * size(second_weights);
        let (mut common, mut i, mut j) = (2, 0, 0);
        // Without branches, which a shuffled numbering would make unpredictable.
        while let (Some(x), Some(y)) = (first.get(i), second.get(j)) {
            common += usize::from((x == y) & (first_weights[i] >= self.floor) & (second_weights[j] >= self.floor));
            (i, j) = (i + usize::from(x <= y), j + usize::from(y <= x));
        }
        (common * common) as f64 / sizes as f64
    }
}
