//! Dense eigenproblems: small graphs, and the Rayleigh–Ritz step of the sparse solver.

use faer::{Mat, MatRef, Side};

use super::pencil::Pencil;
use super::solve::Solution;

/// A basis vector is dropped if less than this share of its squared norm is new.
const DEPENDENT: f64 = 1e-11;

/// The `count` lowest pairs of a connected pencil, without a constant ground state.
pub(super) fn lowest(pencil: &Pencil, count: usize) -> Option<Solution> {
    let eigen = matrix(pencil).self_adjoint_eigen(Side::Lower).ok()?;
    let vector = |k| pencil.mass.iter().enumerate().map(|(i, mass)| eigen.U()[(i, k)] / mass.sqrt()).collect();
    let top = pencil.top();
    let values = (0..count).map(|k| eigen.S()[k].max(0.0) * top).collect();
    Some(Solution { values, vectors: (0..count).map(vector).collect(), components: 1, converged: true, iterations: 0 })
}

/// All eigenvalues, ascending, but with a constant ground state's moved to the end.
pub(super) fn values(pencil: &Pencil) -> Option<Vec<f64>> {
    let top = pencil.top();
    Some(matrix(pencil).self_adjoint_eigenvalues(Side::Lower).ok()?.into_iter().map(|value| value * top).collect())
}

/// The symmetric operator ÷ its largest diagonal entry.
fn matrix(pencil: &Pencil) -> Mat<f64> {
    let (n, top) = (pencil.len(), pencil.top());
    let root: Vec<f64> = pencil.mass.iter().map(|mass| mass.sqrt()).collect();
    // Moves the ground state above the rest, which keeps the others orthogonal to it however weak a link is.
    let lift = if pencil.has_potential() { 0.0 } else { 3.0 / pencil.mass.iter().sum::<f64>() };
    let mut matrix = Mat::from_fn(n, n, |i, j| lift * root[i] * root[j]);
    for i in 0..n {
        matrix[(i, i)] += pencil.diagonal[i] / pencil.mass[i] / top;
        pencil.row(i).for_each(|(j, weight)| matrix[(j, i)] -= weight / (root[i] * root[j]) / top);
    }
    matrix
}

/// The `count` lowest Ritz values and their coefficients, for a basis with these Gram matrices.
///
/// `None` if fewer than `count` of the basis vectors are independent.
pub(super) fn ritz(plain: MatRef<'_, f64>, stiff: MatRef<'_, f64>, count: usize) -> Option<(Vec<f64>, Mat<f64>)> {
    let basis = orthonormal(plain);
    let projected = basis.transpose() * stiff * &basis;
    let top = Some(projected.norm_max()).filter(|top| top.is_normal() && basis.ncols() >= count)?;
    let eigen = (projected / top).self_adjoint_eigen(Side::Lower).ok()?;
    Some(((0..count).map(|k| eigen.S()[k] * top).collect(), basis * eigen.U().subcols(0, count)))
}

/// Coefficients that make a basis orthonormal: a Cholesky factor's inverse, without the dependent columns.
pub(super) fn orthonormal(gram: MatRef<'_, f64>) -> Mat<f64> {
    let size = gram.nrows();
    let mut kept: Vec<Vec<f64>> = Vec::new();
    for column in 0..size {
        let (mut vector, mut square) = (vec![0.0; column + 1], gram[(column, column)]);
        vector[column] = 1.0;
        for earlier in &kept {
            let along: f64 = earlier.iter().zip(gram.col(column).iter()).map(|(a, b)| a * b).sum();
            vector.iter_mut().zip(earlier).for_each(|(entry, earlier)| *entry -= along * earlier);
            square -= along * along;
        }
        if square.is_normal() && square > DEPENDENT * gram[(column, column)] {
            let scale = 1.0 / square.sqrt();
            kept.push(vector.into_iter().map(|entry| entry * scale).collect());
        }
    }
    Mat::from_fn(size, kept.len(), |i, k| kept[k].get(i).copied().unwrap_or(0.0))
}
