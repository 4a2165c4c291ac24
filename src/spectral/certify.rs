//! Numbers that the eigenvalues are proven not to be under. Ritz values alone are always too high.

use super::factor::Factor;
use super::pencil::Pencil;
use super::{Effort, dense, lowest};

/// The most eigenvalues that are certified by inertia.
const MOST: usize = 7;
const ESTIMATE: Effort = Effort { iterations: 20, ..Effort::exact(0.05) };
/// Nanoseconds for each entry of K: to order the vertices, and to estimate the eigenvalues.
const ORDERING_WORK: f64 = 100.0;
const ESTIMATE_WORK: f64 = 400.0;
const MAX_DENSE: usize = 4096;

/// The least `work` with which [`floors`] can prove anything, for so many vertices and entries.
pub(crate) fn least_work(n: usize, size: usize) -> f64 {
    dense_work(n).min(size as f64 * (ORDERING_WORK + ESTIMATE_WORK))
}

fn dense_work(n: usize) -> f64 {
    if n > MAX_DENSE { f64::INFINITY } else { (n * n) as f64 * (40.0 + n as f64 / 4.0) }
}

/// Ascending floors under λ₁, λ₂ and so on, as many of the first `count` as about `work` nanoseconds can prove.
pub(super) fn floors(pencil: &Pencil, count: usize, work: f64) -> Option<Vec<f64>> {
    let n = pencil.len();
    if dense_work(n) <= work {
        let rounding = 64.0 * f64::EPSILON * n as f64 * pencil.top();
        return Some(
            dense::values(pencil)?.iter().take(count.min(n - 1)).map(|value| (value - rounding).max(0.0)).collect(),
        );
    }
    let spare = work - pencil.size() as f64 * (ORDERING_WORK + ESTIMATE_WORK);
    let mut factor = Factor::analyse(pencil).filter(|factor| factor.work() <= spare)?;
    let mut tries = (spare / factor.work()) as usize;
    let estimates = lowest(pencil, 1 + count.min(MOST).min(n - 1), ESTIMATE).values;
    let mut floors = vec![0.0f64; estimates.len() - 1];
    for (index, estimate) in estimates[1..].iter().enumerate() {
        for shift in [0.99, 0.8, 0.4].map(|share| share * estimate) {
            if tries == 0 || shift <= 1.02 * floors[index] {
                break;
            }
            tries -= 1;
            // With `under` eigenvalues under the shift, the zero among them, λ_under and all later ones are not.
            if let Some(under) = factor.shift(pencil, shift).filter(|&under| under > 0) {
                let proven = shift - factor.rounding(pencil);
                floors.iter_mut().skip(under - 1).for_each(|floor| *floor = floor.max(proven));
            }
        }
    }
    Some(floors)
}
