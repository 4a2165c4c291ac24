//! Keeps annealing within the ledger.

use super::Constrained;
use crate::limits::{Fit, Ledger};
use crate::place::{Move, Rules};

/// Allows the moves that fit, and that leave the placement no more awkward than it began.
#[derive(Clone)]
pub(crate) struct Keeper<'s> {
    ledger: Ledger<'s>,
    pub most_awkwardness: u64,
}

impl<'s> Keeper<'s> {
    /// `slots` must be valid.
    pub fn new(constrained: &'s Constrained, slots: &[u32]) -> Self {
        let mut ledger = constrained.ledger_as(Fit::Loose);
        (0..).zip(slots).for_each(|(task, &slot)| ledger.put(task, slot));
        Self { most_awkwardness: ledger.total_awkwardness, ledger }
    }
}

impl Rules for Keeper<'_> {
    fn try_apply(&mut self, moves: &[Move]) -> bool {
        let moves = moves.iter().map(|step| (step.task, step.from, step.to));
        self.ledger.try_moves(moves, |ledger| ledger.total_awkwardness <= self.most_awkwardness)
    }
}
