//! Knyazev's locally optimal block preconditioned conjugate gradients, on one connected pencil.

use std::array::from_fn;

use faer::Mat;
use multiversion::multiversion;

use super::factor::Factor;
use super::multigrid::{Coarse, Multigrid, Scratch};
use super::panel::{self, LANES, Panel, Quad};
use super::pencil::{Pencil, multiply};
use super::solve::{Effort, Solution};
use super::{dense, lanczos};
use crate::parallel;

/// After this many iterations, and at each doubling, a shifted factor is considered in place of the multigrid.
const PATIENCE: usize = 40;
/// Under this tolerance, the many iterations pay for a factor of a narrow graph, unless it is large and few pairs are wanted.
const TIGHT: f64 = 1e-4;
const LARGE: usize = 5000;
/// The most work in such a factor, in nanoseconds for each entry of K.
const CHEAP_FACTOR: f64 = 800.0;
/// Rounding lets the ground state creep back, so it is taken out at this interval.
const RECENTRE: usize = 4;
/// A residual this small against the terms that it is the sum of is rounding.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// A residual this small against the eigenvalue is enough, however near the next one is.
const CROWDED: f64 = 1e-7;
/// Residuals that grow this much in one step have been spoilt by nearly dependent directions.
const SETBACK: f64 = 30.0;
/// The iterations on each coarse level of a start.
const COARSE_ITERATIONS: usize = 3;
/// Eigenvectors are even within aggregates if their values are under this share of the softest vertex's own.
const SMOOTH: f64 = 0.05;

/// Four of the block's vectors, with the panels that go with them.
#[derive(Default)]
struct Strip {
    x: Panel,
    /// K x.
    x_image: Panel,
    /// The last step.
    p: Panel,
    p_image: Panel,
    /// The preconditioned residual.
    w: Panel,
    w_image: Panel,
    scratch: Scratch,
}

/// The vectors in a block that finds `count`. A spare one keeps a close next eigenvalue from slowing the last.
pub(super) fn block_size(count: usize) -> usize {
    (count + 1 + count / 8).next_multiple_of(LANES)
}

/// The `count` lowest pairs, without a constant ground state.
pub(super) fn lowest(pencil: &Pencil, count: usize, effort: Effort) -> Solution {
    let (n, block) = (pencil.len(), block_size(count));
    let is_worth_factor = effort.tolerance < TIGHT && (block > LANES || n <= LARGE) && pencil.is_narrow();
    let factor = is_worth_factor.then(|| Factor::within(pencil, CHEAP_FACTOR)).flatten();
    let start = factor.as_ref().and_then(|factor| lanczos::lowest(pencil, factor, count, block, effort.tolerance));
    let mut inverse = factor.map_or_else(|| Multigrid::new(pencil), |factor| Multigrid::Exact(Box::new(factor)));
    let start = start.unwrap_or_else(|| coarse_start(pencil, &inverse, block));
    let mut strips = parallel::map(start, |x| Strip::new(pencil, x));
    let mut values = vec![0.0; block];
    let (mut converged, mut iterations, mut waiting) = (false, 0, None);
    let (mut are_steps, mut last_excess) = (false, f64::INFINITY);
    while rayleigh_ritz(pencil, &mut strips, &mut values, are_steps).is_some() {
        let measures = measure(pencil, &mut strips, &values, iterations % RECENTRE == RECENTRE - 1);
        let residual = |k: usize| measures[k / LANES][0].0[k % LANES].sqrt();
        let rounding = |k: usize| ROUNDING * measures[k / LANES][1].0[k % LANES].sqrt();
        // Eigenvalues that crowd together are told apart only by a residual that is small against their spread.
        let crowded = (effort.tolerance * 4.0 * (values[block - 1] - values[0])).max(CROWDED * values[0]);
        let aim = |k: usize| (effort.tolerance * values[k]).min(crowded).max(rounding(k));
        let excess = (0..count).map(|k| residual(k) / aim(k)).fold(0.0, f64::max);
        converged = (0..count).all(|k| residual(k) <= aim(k));
        if converged || iterations == effort.iterations {
            break;
        }
        iterations += 1;
        if iterations % PATIENCE == 0 && (iterations / PATIENCE).is_power_of_two() {
            let margin = (values[block - 1] - values[0]) / 4.0 + residual(0);
            shift_and_invert(pencil, &mut inverse, &mut waiting, iterations, values[0], margin);
        }
        let energies = parallel::map(&mut strips, |strip| strip.precondition(pencil, &inverse));
        let is_ripple = |k: usize| energies[k / LANES].is_some_and(|it| it.0[k % LANES] * values[k] <= aim(k).powi(2));
        converged = effort.ignores_ripple && (0..count).all(is_ripple);
        if converged {
            break;
        }
        are_steps = excess <= SETBACK * std::mem::replace(&mut last_excess, excess);
        if !are_steps {
            parallel::map(&mut strips, |strip| strip.restart(pencil));
        }
    }
    let vector = |k: usize| (0..n).map(|i| strips[k / LANES].x[i].0[k % LANES]).collect();
    values.truncate(count);
    Solution { values, vectors: (0..count).map(vector).collect(), components: 1, converged, iterations }
}

/// The rough eigenvectors of the next coarser level, where they are cheap and cannot miss a low one. Otherwise random.
fn coarse_start(pencil: &Pencil, inverse: &Multigrid, block: usize) -> Vec<Panel> {
    let is_useful = |coarse: &&Coarse| coarse.pencil.len() > 8 * block && 3 * coarse.pencil.size() < pencil.size();
    let from_below = |Coarse { aggregate_of, pencil: coarse, below }: &Coarse| {
        let mut strips = parallel::map(coarse_start(coarse, below, block), |x| Strip::new(coarse, x));
        let mut values = vec![0.0; block];
        rayleigh_ritz(coarse, &mut strips, &mut values, false)?;
        for _ in 0..COARSE_ITERATIONS {
            measure(coarse, &mut strips, &values, false);
            parallel::map(&mut strips, |strip| strip.precondition(coarse, below));
            rayleigh_ritz(coarse, &mut strips, &mut values, true)?;
        }
        let spread = |strip: &Strip| aggregate_of.iter().map(|&aggregate| strip.x[aggregate as usize]).collect();
        let softest =
            pencil.diagonal.iter().zip(&pencil.mass).map(|(diagonal, mass)| diagonal / mass).reduce(f64::min)?;
        (values[block - 1] < SMOOTH * softest).then(|| parallel::map(&strips, spread))
    };
    let random = || parallel::map(0..block / LANES, |index| pencil.random_panel(index));
    inverse.coarse().filter(is_useful).and_then(from_below).unwrap_or_else(random)
}

/// [`Strip::measure`] for each.
fn measure(pencil: &Pencil, strips: &mut [Strip], values: &[f64], recentres: bool) -> Vec<[Quad; 2]> {
    let strips = strips.iter_mut().zip(values.as_chunks().0);
    parallel::map(strips, |(strip, &values)| strip.measure(pencil, Quad(values), recentres))
}

/// Moves x to the lowest Ritz vectors in the span of x, and of p and w if there `are_steps`.
fn rayleigh_ritz(pencil: &Pencil, strips: &mut [Strip], values: &mut [f64], are_steps: bool) -> Option<()> {
    let (block, panel_count) = (values.len(), if are_steps { 3 * strips.len() } else { strips.len() });
    let (mut panels, mut images) = ([const { Vec::new() }; 3], [const { Vec::new() }; 3]);
    for Strip { x, x_image, p, p_image, w, w_image, .. } in strips {
        panels.iter_mut().zip([x, p, w]).for_each(|(kind, panel)| kind.push(panel));
        images.iter_mut().zip([x_image, p_image, w_image]).for_each(|(kind, panel)| kind.push(panel));
    }
    let [mut panels, mut images] =
        [panels, images].map(|kinds| kinds.into_iter().flatten().take(panel_count).collect::<Vec<_>>());
    let [shared, shared_images] = [&panels, &images].map(|all| all.iter().map(|panel| &**panel).collect::<Vec<_>>());
    let [plain, stiff] = panel::grams(&shared, &shared_images, &pencil.mass);
    let (lowest, weights) = dense::ritz(plain.as_ref(), stiff.as_ref(), block)?;
    values.iter_mut().zip(lowest).for_each(|(value, lowest)| *value = lowest.max(0.0));
    if are_steps {
        // The new x, and then the new p: the part of the new x that is not in the old.
        let weight = |i: usize, k: usize| if i < block && k >= block { 0.0 } else { weights[(i, k % block)] };
        panel::mix(&mut panels, Mat::from_fn(3 * block, 2 * block, weight).as_ref());
        panel::mix(&mut images[block / LANES..], weights.subrows(block, 2 * block));
    } else {
        panel::mix(&mut panels, weights.as_ref());
    }
    Some(())
}

/// Where eigenvalues crowd, as when one rank talks to all, only an inverse shifted to just under them parts them.
///
/// The factor is made once it costs less than the `iterations` so far; till then its ordering is kept `waiting`.
fn shift_and_invert(
    pencil: &Pencil,
    inverse: &mut Multigrid,
    waiting: &mut Option<Factor>,
    iterations: usize,
    lowest: f64,
    margin: f64,
) {
    if iterations == PATIENCE {
        *waiting = Factor::analyse(pencil);
    }
    let Some(factor) = waiting.as_mut().filter(|factor| factor.fill() <= iterations / 4 * pencil.size()) else {
        return;
    };
    let deflated = usize::from(!pencil.has_potential());
    let mut shifts = [1.0, 8.0, 64.0].into_iter().map(|times| lowest - times * margin).filter(|&shift| shift > 0.0);
    let shifted = shifts.any(|shift| factor.shift(pencil, shift) == Some(deflated));
    let factor = waiting.take().and_then(|factor| if shifted { Some(factor) } else { factor.of_unshifted(pencil) });
    if let Some(factor) = factor {
        *inverse = Multigrid::Exact(Box::new(factor));
        *waiting = Factor::analyse(pencil);
    }
}

impl Strip {
    /// The panels for steps stay empty until one is taken, since a good start may need none.
    fn new(pencil: &Pencil, x: Panel) -> Self {
        let mut x_image = vec![Quad::ZERO; x.len()];
        multiply(pencil, &x, &mut x_image);
        Self { w_image: vec![Quad::ZERO; x.len()], x, x_image, ..Self::default() }
    }

    /// Puts the residual in `w_image`. Returns its squared norm, and that of the terms that it is the sum of.
    fn measure(&mut self, pencil: &Pencil, values: Quad, recentres: bool) -> [Quad; 2] {
        if recentres {
            pencil.centre(&mut self.x);
            pencil.centre(&mut self.p);
        }
        multiply(pencil, &self.x, &mut self.x_image);
        residual(pencil, values, &self.x, &self.x_image, &mut self.w_image)
    }

    /// Returns the residual's squared norm under the inverse, unless that is exact and so leaves no ripple.
    fn precondition(&mut self, pencil: &Pencil, inverse: &Multigrid) -> Option<Quad> {
        if self.w.is_empty() {
            [self.p, self.p_image, self.w] = from_fn(|_| vec![Quad::ZERO; pencil.len()]);
            self.scratch = inverse.scratch();
        }
        inverse.solve(pencil, &mut self.w_image, &mut self.w, &mut self.scratch);
        pencil.centre(&mut self.w);
        let energy = matches!(inverse, Multigrid::Smoothed(..)).then(|| panel::dot(&self.w, &self.w_image));
        multiply(pencil, &self.w, &mut self.w_image);
        energy
    }

    /// A step of plain inverse iteration, which takes rounding out where a search among directions puts it in.
    fn restart(&mut self, pencil: &Pencil) {
        self.x.iter_mut().zip(&self.w).for_each(|(x, &w)| *x = *x - w);
        pencil.centre(&mut self.x);
        multiply(pencil, &self.x, &mut self.x_image);
        self.p.fill(Quad::ZERO);
        self.p_image.fill(Quad::ZERO);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn residual(pencil: &Pencil, values: Quad, x: &[Quad], image: &[Quad], residual: &mut [Quad]) -> [Quad; 2] {
    let (mut square, mut terms) = (Quad::ZERO, Quad::ZERO);
    let vertices = pencil.mass.iter().zip(&pencil.diagonal);
    for (((residual, &x), &image), (&mass, &diagonal)) in residual.iter_mut().zip(x).zip(image).zip(vertices) {
        *residual = image - x * values * mass;
        let per_mass = 1.0 / mass;
        square += *residual * *residual * per_mass;
        terms += x * x * (diagonal * diagonal * per_mass);
    }
    [square, terms]
}
