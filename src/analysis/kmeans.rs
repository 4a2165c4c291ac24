//! Weighted k-means: greedy k-means++ starts and Lloyd's iterations, on blocks of points in vector lanes.

use itertools::Itertools;
use multiversion::multiversion;

use crate::parallel;
use crate::random::Random;

const STARTS: usize = 10;
const MOST_ITERATIONS: usize = 300;
/// The iterations end when one lowers the sum of squares by less than this share.
const SETTLED: f64 = 1e-4;
const LANES: usize = 16;

type Block = [f32; LANES];

/// Each point's cluster in the best of several starts. `coordinates` holds one list for each dimension.
pub(super) fn labels(coordinates: &[Vec<f64>], weights: &[f64], k: usize, seed: u64) -> Vec<u32> {
    if coordinates.is_empty() {
        return vec![0; weights.len()];
    }
    let points = Points::new(coordinates, weights);
    let run = |start| points.settle(points.spread_centres(k, &mut Random::new(seed).branch(start)));
    let runs = parallel::map(0..STARTS, run);
    let best = runs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|run| run.1).unwrap_or_default();
    best.as_flattened()[..weights.len()].into()
}

struct Points {
    dimensions: usize,
    /// For each block of points, each coordinate.
    blocks: Vec<Block>,
    /// Zero for the points that fill the last block.
    weights: Vec<Block>,
}

/// Each point's nearest centre so far, and its squared distance.
#[derive(Clone)]
struct Nearest {
    centres: Vec<[u32; LANES]>,
    squares: Vec<Block>,
}

impl Points {
    fn new(coordinates: &[Vec<f64>], weights: &[f64]) -> Self {
        let largest = |values: &[f64]| values.iter().fold(f64::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let (extent, heaviest) = (coordinates.iter().map(|axis| largest(axis)).fold(0.0, f64::max), largest(weights));
        let block = |values: &[f64], start: usize, unit: f64| -> Block {
            std::array::from_fn(|lane| values.get(start + lane).map_or(0.0, |value| (value / unit) as f32))
        };
        let starts = (0..weights.len()).step_by(LANES);
        Self {
            dimensions: coordinates.len(),
            blocks: starts
                .clone()
                .cartesian_product(coordinates)
                .map(|(start, axis)| block(axis, start, extent))
                .collect(),
            weights: starts.map(|start| block(weights, start, heaviest)).collect(),
        }
    }

    fn point(&self, index: usize) -> impl Iterator<Item = f32> + '_ {
        self.blocks[index / LANES * self.dimensions..][..self.dimensions].iter().map(move |block| block[index % LANES])
    }

    fn far_from_all(&self) -> Nearest {
        let count = self.weights.len();
        Nearest { centres: vec![[0; LANES]; count], squares: vec![[1e30; LANES]; count] }
    }

    /// Each centre is the best of a few points drawn by weight × squared distance. There are fewer if no point is left.
    fn spread_centres(&self, k: usize, random: &mut Random) -> Vec<f32> {
        let (mut nearest, mut centres) = (self.far_from_all(), Vec::new());
        let (mut trial, mut best) = (nearest.clone(), nearest.clone());
        for chosen in 0..k {
            let chances = nearest.squares.as_flattened().iter().zip(self.weights.as_flattened());
            let running = chances.scan(0.0, |sum, (&square, &weight)| {
                *sum += f64::from(square * weight);
                Some(*sum)
            });
            let running = running.collect_vec();
            let Some(&total) = running.last().filter(|&&total| total > 0.0) else { break };
            let mut winner = (f64::INFINITY, Vec::new());
            for _ in 0..if chosen == 0 { 1 } else { 2 + (k as f64).ln() as usize } {
                let drawn = random.below(1 << 30) as f64 / f64::from(1 << 30) * total;
                let centre =
                    self.point(running.partition_point(|&sum| sum <= drawn).min(running.len() - 1)).collect_vec();
                trial.squares.copy_from_slice(&nearest.squares);
                let squares = approach(self, &centre, &mut trial);
                if squares < winner.0 {
                    winner = (squares, centre);
                    std::mem::swap(&mut best, &mut trial);
                }
            }
            centres.extend(winner.1);
            std::mem::swap(&mut nearest, &mut best);
        }
        centres
    }

    /// Lloyd's iterations. Returns the weighted sum of squares, and the labels.
    fn settle(&self, mut centres: Vec<f32>) -> (f64, Vec<[u32; LANES]>) {
        let (dimensions, weights) = (self.dimensions, self.weights.as_flattened());
        let k = centres.len() / dimensions;
        // Points start in a spare last cluster, and the sums change only by those that move.
        let (mut sums, mut masses) = (vec![0.0; (k + 1) * dimensions], vec![0.0; k + 1]);
        let (mut nearest, mut labels, mut squares) =
            (self.far_from_all(), vec![[k as u32; LANES]; self.weights.len()], f64::INFINITY);
        for _ in 0..MOST_ITERATIONS {
            nearest.squares.fill([f32::INFINITY; LANES]);
            let before = std::mem::replace(&mut squares, approach(self, &centres, &mut nearest));
            for (block, (old, new)) in
                labels.iter_mut().zip(&nearest.centres).enumerate().filter(|(_, (old, new))| *old != *new)
            {
                for lane in (0..LANES).filter(|&lane| old[lane] != new[lane]) {
                    let (index, from, to) = (block * LANES + lane, old[lane] as usize, new[lane] as usize);
                    let weight = f64::from(weights[index]);
                    (masses[from], masses[to]) = (masses[from] - weight, masses[to] + weight);
                    for (axis, along) in self.point(index).enumerate() {
                        sums[from * dimensions + axis] -= weight * f64::from(along);
                        sums[to * dimensions + axis] += weight * f64::from(along);
                    }
                }
                *old = *new;
            }
            if squares >= before * (1.0 - SETTLED) {
                break;
            }
            for (at, along) in centres.iter_mut().enumerate().filter(|(at, _)| masses[at / dimensions] > 0.0) {
                *along = (sums[at] / masses[at / dimensions]) as f32;
            }
        }
        (squares, labels)
    }
}

/// Moves each point to the nearest of `centres`, if that is nearer. Returns the weighted sum of squares.
#[multiversion(targets("x86_64+avx2"))]
fn approach(points: &Points, centres: &[f32], nearest: &mut Nearest) -> f64 {
    let mut totals = [0.0; LANES];
    let blocks = points.blocks.chunks_exact(points.dimensions).zip(&points.weights);
    for ((axes, weights), (labels, squares)) in blocks.zip(nearest.centres.iter_mut().zip(&mut nearest.squares)) {
        let (mut best, mut least) = (*labels, *squares);
        for (label, centre) in (0..).zip(centres.chunks_exact(points.dimensions)) {
            let mut square = [0.0; LANES];
            for (axis, &along) in axes.iter().zip(centre) {
                for lane in 0..LANES {
                    square[lane] += (axis[lane] - along) * (axis[lane] - along);
                }
            }
            for lane in 0..LANES {
                let is_nearer = square[lane] < least[lane];
                best[lane] = if is_nearer { label } else { best[lane] };
                least[lane] = if is_nearer { square[lane] } else { least[lane] };
            }
        }
        (*labels, *squares) = (best, least);
        for lane in 0..LANES {
            totals[lane] += f64::from(least[lane] * weights[lane]);
        }
    }
    totals.iter().sum()
}
