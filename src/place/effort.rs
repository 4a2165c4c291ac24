//! What each preset spends. Work is counted in steps of about one edge visit, never in time.

use crate::bisect::Bisector;
use crate::{Preset, Start};

pub(super) struct Effort {
    pub bisector: Bisector,
    /// Passes over the graph that the costliest level of the machine may spend beyond what it must.
    pub passes: f64,
    /// The same for refining across the whole machine, after each level.
    pub joint_passes: f64,
    /// The same for exchanging single tasks at the end.
    pub exchange_passes: f64,
    /// A search branches if each branch can have this many times the work that it needs.
    pub branching: f64,
    /// Vertices in a cluster.
    pub growth: f64,
    pub coarsest_per_part: usize,
    /// The first temperature of annealing, relative to a typical vertex's edges.
    pub heat: f32,
    /// Edges this light, relative to the others at their ends, are left out of the recursion.
    pub negligible: f64,
}

impl Effort {
    pub fn of(preset: Preset, start: Start) -> Self {
        let bisector = |coarsest: f64, directions: f64, finalists: f64| Bisector {
            start,
            coarsest: coarsest as usize,
            directions: directions as usize,
            finalists: finalists as usize,
        };
        macro_rules! effort {
            ($bc:expr, $dir:expr, $fin:expr, $p:expr, $j:expr, $x:expr, $b:expr, $g:expr, $c:expr, $h:expr, $n:expr) => {
                Self {
                    bisector: bisector($bc, $dir, $fin),
                    passes: $p,
                    joint_passes: $j,
                    exchange_passes: $x,
                    branching: $b,
                    growth: $g,
                    coarsest_per_part: $c as usize,
                    heat: $h as f32,
                    negligible: $n,
                }
            };
        }
        match preset {
            Preset::Fast => effort!(24.0, 4.0, 2.0, 6.0, 0.0, 0.0, 2.0, 10.0, 16.0, 0.18, 0.08),
            Preset::Default => effort!(32.0, 6.0, 3.0, 120.0, 20.0, 100.0, 6.0, 12.0, 20.0, 0.45, 0.03),
            Preset::Strong => effort!(32.0, 8.0, 4.0, 2500.0, 500.0, 2000.0, 30.0, 10.0, 20.0, 0.45, 0.01),
        }
    }
}
