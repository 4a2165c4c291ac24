//! Vectors in panels of four, stored row by row, so that one vector instruction serves them all.

use std::array::from_fn;
use std::ops::{Add, AddAssign, Mul, Range, Sub};

use faer::{Mat, MatRef};
use multiversion::multiversion;

use crate::parallel;

pub(super) const LANES: usize = 4;
/// Rows that stay in the first-level cache while panels are paired.
const ROWS_PER_TILE: usize = 128;
/// Fixed, so that sums are taken in one order at any thread count.
const ROWS_PER_TASK: usize = 16384;

/// One vertex's entry in each of four vectors.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Quad(pub [f64; LANES]);

pub(super) type Panel = Vec<Quad>;

impl Quad {
    pub const ZERO: Self = Self([0.0; LANES]);

    /// Divides by `positive`, giving 0 in lanes where it is not.
    pub fn over(self, positive: Self) -> Self {
        Self(from_fn(|lane| if positive.0[lane] > 0.0 { self.0[lane] / positive.0[lane] } else { 0.0 }))
    }
}

macro_rules! lanewise {
    ($($name:ident $method:ident $sign:tt),*) => {$(
        impl $name for Quad {
            type Output = Self;
            #[inline(always)]
            fn $method(self, Self(b): Self) -> Self {
                let a = self.0;
                Self([a[0] $sign b[0], a[1] $sign b[1], a[2] $sign b[2], a[3] $sign b[3]])
            }
        }
    )*};
}
lanewise!(Add add +, Sub sub -, Mul mul *);

impl Mul<f64> for Quad {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        self * Self([factor; LANES])
    }
}

impl AddAssign for Quad {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Each lane's inner product.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn dot(a: &[Quad], b: &[Quad]) -> Quad {
    a.iter().zip(b).fold(Quad::ZERO, |sum, (&a, &b)| sum + a * b)
}

/// The lower triangles of Sᵀ diag(mass) S and Sᵀ (K S), for the panels S and their `images` K S.
pub(super) fn grams(panels: &[&Panel], images: &[&Panel], mass: &[f64]) -> [Mat<f64>; 2] {
    let parts = parallel::map_ranges(mass.len(), ROWS_PER_TASK, |rows| gram_tiles(panels, images, mass, rows));
    let size = panels.len() * LANES;
    [0, 1].map(|which| {
        Mat::from_fn(size, size, |i, j| {
            let (i, j) = (i.max(j), i.min(j));
            parts.iter().map(|part| part[i / LANES * panels.len() + j / LANES][which][i % LANES].0[j % LANES]).sum()
        })
    })
}

#[multiversion(targets("x86_64+avx2"))]
fn gram_tiles(panels: &[&Panel], images: &[&Panel], mass: &[f64], rows: Range<usize>) -> Vec<[[Quad; LANES]; 2]> {
    let mut tiles = vec![[[Quad::ZERO; LANES]; 2]; panels.len() * panels.len()];
    for start in rows.clone().step_by(ROWS_PER_TILE) {
        let rows = start..rows.end.min(start + ROWS_PER_TILE);
        for (i, left) in panels.iter().enumerate() {
            for j in 0..=i {
                let [mut plain, mut stiff] = tiles[i * panels.len() + j];
                let right = panels[j][rows.clone()].iter().zip(&images[j][rows.clone()]).zip(&mass[rows.clone()]);
                for (left, ((&right, &image), &mass)) in left[rows.clone()].iter().zip(right) {
                    let right = right * mass;
                    for lane in 0..LANES {
                        plain[lane] += right * left.0[lane];
                        stiff[lane] += image * left.0[lane];
                    }
                }
                tiles[i * panels.len() + j] = [plain, stiff];
            }
        }
    }
    tiles
}

/// Sᵀ diag(mass) × the last of the panels S.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn products_with_last(panels: &[Panel], mass: &[f64]) -> Mat<f64> {
    let mut tiles = vec![[Quad::ZERO; LANES]; panels.len()];
    let mut weighed = [Quad::ZERO; ROWS_PER_TILE];
    for start in (0..mass.len()).step_by(ROWS_PER_TILE) {
        let last = panels[panels.len() - 1][start..].iter().zip(&mass[start..]);
        weighed.iter_mut().zip(last).for_each(|(weighed, (&entry, &mass))| *weighed = entry * mass);
        for (tile, panel) in tiles.iter_mut().zip(panels) {
            let mut sums = *tile;
            for (left, &right) in panel[start..].iter().zip(&weighed) {
                sums = from_fn(|lane| sums[lane] + right * left.0[lane]);
            }
            *tile = sums;
        }
    }
    Mat::from_fn(panels.len() * LANES, LANES, |i, j| tiles[i / LANES][i % LANES].0[j])
}

/// Replaces the first columns of `panels` by `panels` × `weights`.
pub(super) fn mix(panels: &mut [&mut Panel], weights: MatRef<'_, f64>) {
    let tile = |from: usize, to: usize| from_fn(|i| Quad(from_fn(|j| weights[(from * LANES + i, to * LANES + j)])));
    let inputs = panels.len();
    let tiles: Vec<_> = (0..weights.ncols() / LANES * inputs).map(|at| tile(at % inputs, at / inputs)).collect();
    let mut tasks: Vec<Vec<&mut [Quad]>> = panels[0].chunks(ROWS_PER_TASK).map(|_| Vec::new()).collect();
    for panel in panels {
        tasks.iter_mut().zip(panel.chunks_mut(ROWS_PER_TASK)).for_each(|(task, rows)| task.push(rows));
    }
    parallel::map(tasks, |mut panels| mix_tiles(&mut panels, &tiles));
}

#[multiversion(targets("x86_64+avx2"))]
fn mix_tiles(panels: &mut [&mut [Quad]], tiles: &[[Quad; LANES]]) {
    let mut sums = vec![[Quad::ZERO; ROWS_PER_TILE]; tiles.len() / panels.len()];
    for start in (0..panels[0].len()).step_by(ROWS_PER_TILE) {
        for (sums, tiles) in sums.iter_mut().zip(tiles.chunks(panels.len())) {
            sums.fill(Quad::ZERO);
            for (panel, &[a, b, c, d]) in panels.iter().zip(tiles) {
                for (sum, Quad(row)) in sums.iter_mut().zip(&panel[start..]) {
                    *sum += (a * row[0] + b * row[1]) + (c * row[2] + d * row[3]);
                }
            }
        }
        for (panel, sums) in panels.iter_mut().zip(&sums) {
            let rows = ROWS_PER_TILE.min(panel.len() - start);
            panel[start..start + rows].copy_from_slice(&sums[..rows]);
        }
    }
}
