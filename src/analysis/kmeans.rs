//! Weighted k-means: greedy k-means++ starts and Lloyd's iterations, on blocks of points in vector lanes.

use std::ops::Range;

use itertools::Itertools;
use multiversion::multiversion;

use crate::parallel;
use crate::random::Random;

const STARTS: usize = 10;
const MOST_ITERATIONS: usize = 300;
/// The iterations end when one lowers the sum of squares by less than this share.
const SETTLED: f64 = 1e-4;
/// Among many points, all starts but the first see a sample of this many for each cluster.
const SAMPLE_PER_CLUSTER: usize = 400;
const LANES: usize = 16;

type Block = [f32; LANES];

/// Each point's cluster in the best of several starts. `coordinates` holds one list for each dimension.
pub(super) fn labels(coordinates: &[Vec<f64>], weights: &[f64], k: usize, seed: u64) -> Vec<u32> {
    if coordinates.is_empty() {
        return vec![0; weights.len()];
    }
    let points = Points::new(coordinates, weights);
    let start = |points: &Points, run| points.settle(points.spread_centres(k, &mut Random::new(seed).branch(run)));
    let better = |a: Clusters, b: Clusters| if b.squares < a.squares { b } else { a };
    let best_on = |points: &Points, runs: Range<usize>| {
        parallel::map(runs, |run| start(points, run)).into_iter().reduce(better).expect("there are starts")
    };
    let best = if weights.len() < 3 * SAMPLE_PER_CLUSTER * k {
        best_on(&points, 0..STARTS)
    } else {
        let first = start(&points, 0);
        let sample = points.sample(&first, SAMPLE_PER_CLUSTER * k, &mut Random::new(seed));
        better(first, points.settle(best_on(&sample, 1..STARTS).centres))
    };
    best.nearest.centres.as_flattened()[..weights.len()].into()
}

/// The end of one start.
struct Clusters {
    /// The weighted sum of squares.
    squares: f64,
    centres: Vec<f32>,
    masses: Vec<f64>,
    nearest: Nearest,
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

    fn coordinate(&self, index: usize, axis: usize) -> f32 {
        self.blocks[index / LANES * self.dimensions + axis][index % LANES]
    }

    fn point(&self, index: usize) -> impl Iterator<Item = f32> + '_ {
        (0..self.dimensions).map(move |axis| self.coordinate(index, axis))
    }

    /// A coreset (Feldman and Langberg): small clusters and far points are drawn more often, and weigh less for it.
    fn sample(&self, rough: &Clusters, count: usize, random: &mut Random) -> Self {
        let (weights, Nearest { centres, squares }) = (self.weights.as_flattened(), &rough.nearest);
        let per_square = rough.masses.len() as f64 / rough.squares.max(1e-30);
        let appeal = |index: usize| {
            let mass = rough.masses[centres.as_flattened()[index] as usize];
            1.0 / mass.max(1e-30) + f64::from(squares.as_flattened()[index]) * per_square
        };
        let lottery = Lottery::new((0..weights.len()).map(|index| f64::from(weights[index]) * appeal(index)));
        let drawn = (0..count).map(|_| lottery.draw(random)).collect_vec();
        let block = |drawn: &[usize], value: &dyn Fn(usize) -> f32| -> Block {
            std::array::from_fn(|lane| drawn.get(lane).map_or(0.0, |&index| value(index)))
        };
        let axes = drawn.chunks(LANES).cartesian_product(0..self.dimensions);
        Self {
            dimensions: self.dimensions,
            blocks: axes.map(|(drawn, axis)| block(drawn, &|index| self.coordinate(index, axis))).collect(),
            weights: drawn.chunks(LANES).map(|drawn| block(drawn, &|index| appeal(index).recip() as f32)).collect(),
        }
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
            let lottery = Lottery::new(chances.map(|(square, weight)| f64::from(square * weight)));
            if lottery.total() == 0.0 {
                break;
            }
            let mut winner = (f64::INFINITY, Vec::new());
            for _ in 0..if chosen == 0 { 1 } else { 2 + (k as f64).ln() as usize } {
                let centre = self.point(lottery.draw(random)).collect_vec();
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

    /// Lloyd's iterations.
    fn settle(&self, mut centres: Vec<f32>) -> Clusters {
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
        Clusters { squares, centres, masses, nearest }
    }
}

/// Draws indices in proportion to their chances, of which it holds the running sums.
struct Lottery(Vec<f64>);

impl Lottery {
    fn new(chances: impl Iterator<Item = f64>) -> Self {
        let mut sum = 0.0;
        let running = chances.map(|chance| {
            sum += chance;
            sum
        });
        Self(running.collect())
    }

    fn total(&self) -> f64 {
        self.0[self.0.len() - 1]
    }

    fn draw(&self, random: &mut Random) -> usize {
        let drawn = random.below(1 << 30) as f64 / f64::from(1 << 30) * self.total();
        self.0.partition_point(|&sum| sum <= drawn).min(self.0.len() - 1)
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
