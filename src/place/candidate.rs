//! Placements that compete on the true cost.

use super::Problem;

/// A valid placement and its cost.
pub(super) struct Candidate {
    pub slots: Vec<u32>,
    pub cost: f64,
}

impl Candidate {
    pub fn new(problem: &Problem, slots: Vec<u32>) -> Self {
        Self { cost: problem.cost(&slots), slots }
    }

    /// The earlier of two equal ones.
    pub fn cheaper(self, other: Self) -> Self {
        if other.cost < self.cost { other } else { self }
    }
}
