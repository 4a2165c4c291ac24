//! Block Lanczos on the exact inverse, which needs the fewest solves where a factor is cheap.

use faer::{Mat, Side};

use super::dense::orthonormal;
use super::factor::Factor;
use super::panel::{self, LANES, Panel, Quad};
use super::pencil::Pencil;

/// A step is void if less than this share of a vector's squared norm is new.
const EXHAUSTED: f64 = 1e-13;

/// Panels with the `block` lowest vectors, of which the first `count` meet the tolerance.
///
/// `None` if they do not converge soon, or if an eigenvalue may be repeated more often than one panel can find.
pub(super) fn lowest(
    pencil: &Pencil,
    factor: &Factor,
    count: usize,
    block: usize,
    tolerance: f64,
) -> Option<Vec<Panel>> {
    let mut next_check = 5 + 3 * count / 4;
    let most_steps = (3 * next_check).min(pencil.len() / LANES - 2);
    let mut basis = vec![pencil.random_panel(0)];
    orthonormalise(&mut basis, &pencil.mass)?;
    // The inverse times the basis is the basis, with one more panel, times this.
    let mut steps = Mat::zeros((most_steps + 1) * LANES, most_steps * LANES);
    let mut work = vec![Quad::ZERO; pencil.len()];
    for step in 1..=most_steps {
        let mut next: Panel = basis[step - 1].iter().zip(&pencil.mass).map(|(&x, &mass)| x * mass).collect();
        factor.solve(&mut next, &mut work);
        pencil.centre(&mut next);
        basis.push(next);
        // Only the last two panels matter, but for the rounding that a second pass takes out.
        let (size, near) = (step * LANES, step.saturating_sub(2));
        let first = orthonormalise(&mut basis[near..], &pencil.mass)?;
        let mut column = orthonormalise(&mut basis, &pencil.mass)? * first.subrows(first.nrows() - LANES, LANES);
        let mut on_near = column.subrows_mut(near * LANES, size - near * LANES);
        on_near += first.subrows(0, size - near * LANES);
        steps.submatrix_mut(0, size - LANES, size + LANES, LANES).copy_from(column);
        if step < next_check.min(most_steps) || size < block {
            continue;
        }
        next_check = step + 1 + step / 8;
        let projected = steps.submatrix(0, 0, size, size);
        let eigen = (projected / projected.norm_max()).self_adjoint_eigen(Side::Lower).ok()?;
        let value = |k: usize| eigen.S()[size - 1 - k];
        // One more product with the inverse is free, and makes the residual the weight on the newest panel.
        let mut weights = steps.submatrix(0, 0, size + LANES, size) * eigen.U().reverse_cols().subcols(0, block);
        for mut weights in weights.col_iter_mut() {
            weights /= weights.norm_l2();
        }
        if (0..count).all(|k| weights.col(k).subrows(size, LANES).norm_l2() <= tolerance) {
            let are_four_alike =
                (LANES..count).any(|k| value(k - LANES) - value(k - 1) <= 100.0 * tolerance.max(1e-7) * value(k - 1));
            panel::mix(&mut basis.iter_mut().collect::<Vec<_>>(), weights.as_ref());
            basis.truncate(block / LANES);
            return Some(basis).filter(|_| !are_four_alike);
        }
    }
    None
}

/// Makes the last panel orthonormal, and orthogonal to the others. Returns the old one's weights on them all.
fn orthonormalise(panels: &mut [Panel], mass: &[f64]) -> Option<Mat<f64>> {
    let (size, mut products) = ((panels.len() - 1) * LANES, panel::products_with_last(panels, mass));
    let (along, own) = products.split_at_row(size);
    let left = own - along.transpose() * along;
    let unit = orthonormal(left.as_ref());
    if unit.ncols() < LANES || (0..LANES).any(|lane| left[(lane, lane)] <= EXHAUSTED * own[(lane, lane)]) {
        return None;
    }
    let taken = along * &unit;
    let weights =
        Mat::from_fn(size + LANES, LANES, |i, k| if i < LANES { unit[(i, k)] } else { -taken[(i - LANES, k)] });
    let (last, others) = panels.split_last_mut()?;
    panel::mix(&mut std::iter::once(last).chain(others).collect::<Vec<_>>(), weights.as_ref());
    products.subrows_mut(size, LANES).copy_from(unit.transpose() * left);
    Some(products)
}
