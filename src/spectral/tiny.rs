//! Rough low eigenvectors of a small graph in microseconds: single precision, on the stack, in vector lanes.
//!
//! Householder tridiagonalisation, multisection on Sturm counts, and inverse iteration.

use std::array::from_fn;

use multiversion::multiversion;

/// The most vertices.
pub(super) const MAX_VERTICES: usize = 128;
/// The most eigenvectors.
pub(super) const MAX_VECTORS: usize = 4;

/// Added to the spectrum, which lies in 0..2, so that zero eigenvalues stand clear of rounding.
const LIFT: f32 = 2e-6;
/// Where the ground state is moved to, above the rest of the spectrum.
const GROUND: f32 = 2.5;
/// The smallest pivot that is divided by.
const PIVOT: f32 = 1e-9;
/// Points tried in each eigenvalue's bracket at once.
const PROBES: usize = 8;
const SECTIONS: usize = 4;
const INVERSE_ITERATIONS: usize = 2;

type Lanes = [f32; MAX_VECTORS];

/// The `count` lowest non-constant solutions of K f = λ diag(mass) f, where K is the Laplacian of `edges`.
///
/// `edges` is the n × n weight matrix in the corner of an N × N one; n is at least 2 and above `count`.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn lowest<const N: usize>(
    edges: &mut [[f32; N]; N],
    mass: &[f32; N],
    n: usize,
    count: usize,
) -> Vec<Vec<f32>> {
    let unscale = symmetrise(edges, mass, n);
    let (diagonal, beside) = tridiagonalise(edges, n);
    let shifts = eigenvalues(&diagonal[..n], &beside[..n]);
    let mut vectors = inverse_iteration::<N>(&diagonal[..n], &beside[..n], shifts, count);
    for reflector in &edges[2..n] {
        for vector in &mut vectors {
            let along = dot(reflector, vector);
            (0..N).for_each(|i| vector[i] -= along * reflector[i]);
        }
    }
    vectors[..count].iter().map(|vector| (0..n).map(|i| vector[i] * unscale[i]).collect()).collect()
}

#[inline(always)]
fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}

/// Turns the weights into the symmetric operator, with a largest diagonal of 1. Returns 1 ÷ its ground state.
#[inline(always)]
fn symmetrise<const N: usize>(matrix: &mut [[f32; N]; N], mass: &[f32; N], n: usize) -> [f32; N] {
    let ones = [1.0; N];
    let mut degree = [0.0; N];
    for row in &matrix[..n] {
        (0..N).for_each(|j| degree[j] += row[j]);
    }
    let (per_degree, per_mass) = (1.0 / dot(&degree, &ones).max(f32::MIN_POSITIVE), 1.0 / dot(mass, &ones));
    let (mut ground, mut unscale, mut top) = ([0.0; N], [0.0; N], 1e-6f32);
    for i in 0..n {
        degree[i] *= per_degree;
        // A nearly weightless vertex would push the low eigenvalues under the rounding. It follows its neighbours anyway.
        let mass = (mass[i] * per_mass).max(degree[i] / 512.0).max(1e-7);
        ground[i] = mass.sqrt();
        unscale[i] = 1.0 / ground[i];
        top = top.max(degree[i] / mass);
    }
    let lift_ground = GROUND / dot(&ground, &ground);
    for (i, row) in matrix[..n].iter_mut().enumerate() {
        let (scale, lift) = (unscale[i] / top, lift_ground * ground[i]);
        (0..N).for_each(|j| row[j] = lift * ground[j] - row[j] * per_degree * scale * unscale[j]);
        row[i] += degree[i] * scale * unscale[i] + LIFT;
    }
    unscale
}

/// Returns the diagonal and each row's entry left of it. Rows from 2 on then hold reflectors v, for I − v vᵀ.
#[inline(always)]
fn tridiagonalise<const N: usize>(matrix: &mut [[f32; N]; N], n: usize) -> ([f32; N], [f32; N]) {
    let (mut diagonal, mut beside) = ([0.0; N], [0.0; N]);
    for k in (2..n).rev() {
        diagonal[k] = matrix[k][k];
        let (row, last) = (&matrix[k], matrix[k][k - 1]);
        let mut v: [f32; N] = from_fn(|j| if (j as i32) < k as i32 { row[j] } else { 0.0 });
        let square = dot(&v, &v);
        if square < 1e-20 {
            matrix[k] = [0.0; N];
            continue;
        }
        beside[k] = -square.sqrt().copysign(last);
        let (scale, pivot) = (1.0 / (square - last * beside[k]).sqrt(), last - beside[k]);
        (0..N).for_each(|j| v[j] = scale * if j as i32 == k as i32 - 1 { pivot } else { v[j] });
        let mut p = [0.0; N];
        for (row, &weight) in matrix[..k].iter().zip(&v) {
            (0..N).for_each(|j| p[j] += weight * row[j]);
        }
        let half = 0.5 * dot(&p, &v);
        (0..N).for_each(|j| p[j] -= half * v[j]);
        for (row, (&v_i, &p_i)) in matrix[..k].iter_mut().zip(v.iter().zip(&p)) {
            (0..N).for_each(|j| row[j] -= v_i * p[j] + p_i * v[j]);
        }
        matrix[k] = v;
    }
    (diagonal[0], diagonal[1], beside[1]) = (matrix[0][0], matrix[1][1], matrix[1][0]);
    (diagonal, beside)
}

/// The lowest eigenvalues, to about 0.3%. Brackets are cut by bit pattern, which is nearly by logarithm.
#[inline(always)]
fn eigenvalues(diagonal: &[f32], beside: &[f32]) -> Lanes {
    const ALL: usize = MAX_VECTORS * PROBES;
    let mut lows = [(LIFT / 2.0).to_bits(); MAX_VECTORS];
    let mut step = GROUND.to_bits() - lows[0];
    for _ in 0..SECTIONS {
        step /= PROBES as u32 + 1;
        let probes: [f32; ALL] = from_fn(|at| f32::from_bits(lows[at / PROBES] + step * (at % PROBES + 1) as u32));
        let (mut pivots, mut below) = ([1.0f32; ALL], [0u32; ALL]);
        for (&entry, &link) in diagonal.iter().zip(beside) {
            // A zero pivot gives an infinite one and then a finite one, with the right count.
            let square = (link * link).max(1e-30);
            for at in 0..ALL {
                pivots[at] = (entry - probes[at]) - square / pivots[at];
                below[at] += pivots[at].to_bits() >> 31;
            }
        }
        for (index, (low, below)) in (0..).zip(lows.iter_mut().zip(below.as_chunks::<PROBES>().0)) {
            *low += step * below.iter().map(|&count| u32::from(count <= index)).sum::<u32>();
        }
    }
    lows.map(|low| f32::from_bits(low + step / 2))
}

/// Orthonormal eigenvectors of the tridiagonal matrix. Different starts tell repeated eigenvalues' vectors apart.
#[inline(always)]
fn inverse_iteration<const N: usize>(
    diagonal: &[f32],
    beside: &[f32],
    shifts: Lanes,
    count: usize,
) -> [[f32; N]; MAX_VECTORS] {
    let n = diagonal.len().min(N);
    let (mut inverse, mut previous) = ([[0.0; MAX_VECTORS]; N], [0.0; MAX_VECTORS]);
    let mut vectors = [[0.0; N]; MAX_VECTORS];
    for i in 0..n {
        previous = from_fn(|lane| {
            let pivot = diagonal[i] - shifts[lane] - beside[i] * beside[i] * previous[lane];
            1.0 / if pivot.abs() < PIVOT { PIVOT } else { pivot }
        });
        inverse[i] = previous;
        (0..MAX_VECTORS).for_each(|lane| vectors[lane][i] = noise((i * MAX_VECTORS + lane) as u32));
    }
    for _ in 0..INVERSE_ITERATIONS {
        let (mut forward, mut carried) = ([[0.0; MAX_VECTORS]; N], [0.0; MAX_VECTORS]);
        for i in 0..n {
            carried = from_fn(|lane| (vectors[lane][i] - beside[i] * carried[lane]) * inverse[i][lane]);
            forward[i] = carried;
        }
        let mut link = 0.0;
        for i in (0..n).rev() {
            carried = from_fn(|lane| forward[i][lane] - link * inverse[i][lane] * carried[lane]);
            (0..MAX_VECTORS).for_each(|lane| vectors[lane][i] = carried[lane]);
            link = beside[i];
        }
        for index in 0..count {
            let (earlier, rest) = vectors.split_at_mut(index);
            let vector = &mut rest[0];
            for other in earlier {
                let along = dot(other, vector);
                (0..N).for_each(|i| vector[i] -= along * other[i]);
            }
            let scale = 1.0 / dot(vector, vector).sqrt().max(1e-15);
            vector.iter_mut().for_each(|entry| *entry *= scale);
        }
    }
    vectors
}

/// A fixed pseudo-random number in −1..1 for each index.
#[inline(always)]
pub(super) fn noise(index: u32) -> f32 {
    let mixed = index.wrapping_add(1).wrapping_mul(0x9e37_79b9);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b);
    (mixed ^ (mixed >> 13)).wrapping_mul(0xc2b2_ae35) as i32 as f32 / i32::MAX as f32
}
