//! What each preset spends. Work is counted in steps of about one edge visit, or in passes over a graph, never in time.

use crate::bisect::Bisector;
use crate::{Preset, Start};

pub(super) struct Effort {
    pub bisector: Bisector,
    /// Passes that the costliest level of the machine may spend beyond what it must.
    passes: f64,
    /// The share of those that a small graph gets on top, since its results vary more from run to run.
    small_bonus: f64,
    /// Passes for refining across the whole machine, after each level.
    pub joint_passes: f64,
    /// Passes for exchanging single tasks at the end.
    pub exchange_passes: f64,
    /// The runs that share those passes.
    pub exchange_runs: usize,
    /// The most steps of exchanging for a small job on a distance matrix.
    pub matrix_steps: f64,
    /// A search branches if each branch can have this many times the work that it needs.
    pub branching: f64,
    /// The largest cluster, in average vertices.
    pub growth: f64,
    /// Halving starts on a graph of about this many vertices for each part.
    pub coarsest_per_part: usize,
    /// The first temperature of annealing, relative to a typical vertex's edges.
    pub heat: f32,
    /// Edges this light, relative to the others at their ends, are left out of the recursion.
    pub negligible: f64,
}

/// The steps in one pass over a graph that gets half of the bonus for being small.
const SMALL_PASS: f64 = 200_000.0;

impl Effort {
    /// The passes for a whole job of which one pass takes `pass` steps.
    pub fn passes_for(&self, pass: f64) -> f64 {
        self.passes * (1.0 + self.small_bonus / (1.0 + pass / SMALL_PASS))
    }

    pub fn of(preset: Preset, start: Start) -> Self {
        match preset {
            Preset::Fast => Self {
                bisector: Bisector { start, coarsest: 20, directions: 3, finalists: 1 },
                passes: 4.0,
                small_bonus: 0.0,
                joint_passes: 0.0,
                exchange_passes: 0.0,
                exchange_runs: 1,
                matrix_steps: 0.0,
                branching: 2.0,
                growth: 24.0,
                coarsest_per_part: 12,
                heat: 0.18,
                negligible: 0.08,
            },
            Preset::Default => Self {
                bisector: Bisector { start, coarsest: 32, directions: 6, finalists: 3 },
                passes: 140.0,
                small_bonus: 0.7,
                joint_passes: 40.0,
                exchange_passes: 150.0,
                exchange_runs: 1,
                matrix_steps: 2e7,
                branching: 4.5,
                growth: 12.0,
                coarsest_per_part: 20,
                heat: 0.45,
                negligible: 0.03,
            },
            Preset::Strong => Self {
                bisector: Bisector { start, coarsest: 32, directions: 8, finalists: 4 },
                passes: 2200.0,
                small_bonus: 1.3,
                joint_passes: 800.0,
                exchange_passes: 3000.0,
                exchange_runs: 2,
                matrix_steps: 1.5e9,
                branching: 25.0,
                growth: 10.0,
                coarsest_per_part: 20,
                heat: 0.45,
                negligible: 0.01,
            },
        }
    }
}
