//! An approximate inverse of K: aggregation multigrid with Gauss–Seidel smoothing and Notay's K-cycle.

use multiversion::multiversion;

use super::aggregate::coarsen;
use super::factor::Factor;
use super::panel::{Panel, Quad, dot};
use super::pencil::{Pencil, multiply};

/// A level with no more vertices is solved exactly.
const COARSEST: usize = 200;
/// The most work in a factor of a nearly acyclic graph, in nanoseconds for each entry of K.
const THIN_FACTOR: f64 = 100.0;
/// A level is visited twice if it is this much smaller than the one above, which keeps the work linear.
const TWICE_UNDER: f64 = 0.4;
/// Piecewise constant corrections are too stiff, and so fall short.
const OVERCORRECTION: f64 = 1.5;

/// A level and all below it. It is used together with the pencil that it was made from.
pub(super) enum Multigrid {
    Exact(Box<Factor>),
    Smoothed(Smoother, Option<Box<Coarse>>),
}

pub(super) struct Smoother {
    /// Where each row's neighbours above the diagonal begin.
    middles: Vec<usize>,
    inverse_diagonal: Vec<f64>,
}

pub(super) struct Coarse {
    pub aggregate_of: Vec<u32>,
    pub pencil: Pencil,
    pub below: Multigrid,
}

/// The panels that one cycle needs on each coarse level.
pub(super) type Scratch = Vec<[Panel; 5]>;

impl Multigrid {
    /// For a connected pencil.
    pub fn new(pencil: &Pencil) -> Self {
        let affordable =
            if pencil.len() <= COARSEST { Some(f64::INFINITY) } else { pencil.is_thin().then_some(THIN_FACTOR) };
        if let Some(factor) = affordable.and_then(|work| Factor::within(pencil, work)) {
            return Self::Exact(Box::new(factor));
        }
        let (starts, neighbours, _) = pencil.rows();
        let middle = |i: usize| starts[i] + neighbours[starts[i]..starts[i + 1]].partition_point(|&j| (j as usize) < i);
        let smoother = Smoother {
            middles: (0..pencil.len()).map(middle).collect(),
            inverse_diagonal: pencil.diagonal.iter().map(|diagonal| 1.0 / diagonal).collect(),
        };
        let (aggregate_of, pencil) = coarsen(pencil);
        let coarse = (pencil.len() > 1).then(|| Box::new(Coarse { aggregate_of, below: Self::new(&pencil), pencil }));
        Self::Smoothed(smoother, coarse)
    }

    pub fn coarse(&self) -> Option<&Coarse> {
        if let Self::Smoothed(_, coarse) = self { coarse.as_deref() } else { None }
    }

    pub fn scratch(&self) -> Scratch {
        let levels = std::iter::successors(self.coarse(), |coarse| coarse.below.coarse());
        levels.map(|coarse| std::array::from_fn(|_| vec![Quad::ZERO; coarse.pencil.len()])).collect()
    }

    /// `x` ≈ K⁻¹ `rhs`. An exact solve uses up `rhs`.
    pub fn solve(&self, pencil: &Pencil, rhs: &mut Panel, x: &mut Panel, scratch: &mut [[Panel; 5]]) {
        let smoother = match self {
            Self::Exact(factor) => {
                factor.solve(rhs, x);
                return std::mem::swap(rhs, x);
            }
            Self::Smoothed(smoother, _) => smoother,
        };
        sweep_up(pencil, smoother, rhs, x);
        if let (Some(coarse), [panels, deeper @ ..]) = (self.coarse(), scratch) {
            restrict(pencil, smoother, x, &coarse.aggregate_of, &mut panels[0]);
            coarse.solve((coarse.pencil.size() as f64) < TWICE_UNDER * pencil.size() as f64, panels, deeper);
            prolong(&panels[1], &coarse.aggregate_of, x);
        }
        sweep_down(pencil, smoother, rhs, x);
    }
}

impl Coarse {
    /// Solves for the first panel into the second: `twice` by two steps of conjugate gradients, or else by one cycle.
    fn solve(
        &self,
        twice: bool,
        [rhs, first, first_image, second, second_image]: &mut [Panel; 5],
        deeper: &mut [[Panel; 5]],
    ) {
        let Self { pencil, below, .. } = self;
        below.solve(pencil, rhs, first, deeper);
        if !twice || matches!(below, Multigrid::Exact(_)) {
            return;
        }
        multiply(pencil, first, first_image);
        let energy = dot(first, first_image);
        let step = dot(first, rhs).over(energy);
        blend(rhs, Quad([1.0; 4]), first_image, step * -1.0);
        below.solve(pencil, rhs, second, deeper);
        multiply(pencil, second, second_image);
        let overlap = dot(second, first_image);
        let shared = overlap.over(energy);
        let second_step = dot(second, rhs).over(dot(second, second_image) * (1.0 + 1e-10) - overlap * shared);
        blend(first, step - shared * second_step, second, second_step);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn blend(x: &mut [Quad], keep: Quad, other: &[Quad], add: Quad) {
    x.iter_mut().zip(other).for_each(|(x, &other)| *x = *x * keep + other * add);
}

#[inline(always)]
fn gather(start: Quad, neighbours: &[u32], weights: &[f64], x: &[Quad]) -> Quad {
    let mut sum = start;
    for (&j, &weight) in neighbours.iter().zip(weights) {
        sum += x[j as usize] * weight;
    }
    sum
}

/// A forward sweep from zero, which needs only the entries under the diagonal.
#[multiversion(targets("x86_64+avx2"))]
fn sweep_up(pencil: &Pencil, smoother: &Smoother, rhs: &[Quad], x: &mut [Quad]) {
    let (starts, neighbours, weights) = pencil.rows();
    for (i, (&start, &middle)) in starts.iter().zip(&smoother.middles).enumerate() {
        x[i] = gather(rhs[i], &neighbours[start..middle], &weights[start..middle], x) * smoother.inverse_diagonal[i];
    }
}

/// Sums by aggregate the residual after [`sweep_up`], which comes only from the entries above the diagonal.
#[multiversion(targets("x86_64+avx2"))]
fn restrict(pencil: &Pencil, smoother: &Smoother, x: &[Quad], aggregate_of: &[u32], coarse: &mut [Quad]) {
    let (starts, neighbours, weights) = pencil.rows();
    coarse.fill(Quad::ZERO);
    for ((&middle, &end), &aggregate) in smoother.middles.iter().zip(&starts[1..]).zip(aggregate_of) {
        coarse[aggregate as usize] += gather(Quad::ZERO, &neighbours[middle..end], &weights[middle..end], x);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn prolong(coarse: &[Quad], aggregate_of: &[u32], x: &mut [Quad]) {
    x.iter_mut().zip(aggregate_of).for_each(|(x, &aggregate)| *x += coarse[aggregate as usize] * OVERCORRECTION);
}

#[multiversion(targets("x86_64+avx2"))]
fn sweep_down(pencil: &Pencil, smoother: &Smoother, rhs: &[Quad], x: &mut [Quad]) {
    let (starts, neighbours, weights) = pencil.rows();
    for (i, row) in starts.windows(2).enumerate().rev() {
        x[i] = gather(rhs[i], &neighbours[row[0]..row[1]], &weights[row[0]..row[1]], x) * smoother.inverse_diagonal[i];
    }
}
