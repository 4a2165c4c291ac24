//! Cutting a row of amounts in two.

use itertools::Itertools;

/// The number of leading amounts whose sum comes nearest to `wanted`: at least one, and not all of several.
pub(super) fn leading_nearest(amounts: impl ExactSizeIterator<Item = f64>, wanted: f64) -> usize {
    let most = amounts.len().saturating_sub(1);
    let misses = amounts.take(most).scan(0.0, |sum, amount| {
        *sum += amount;
        Some((*sum - wanted).abs())
    });
    1 + misses.position_min_by(f64::total_cmp).unwrap_or(0)
}
