//! The one form that every operator takes: K f = λ diag(mass) f, with K a weighted Laplacian plus a diagonal.

use multiversion::multiversion;
use sprs::CsMatI;

use super::panel::Quad;
use crate::{TaskGraph, parallel};

/// K = diag(row sums of `edges`) − `edges` + diag(`potential`), and the masses.
#[derive(Debug, Clone)]
pub(crate) struct Pencil {
    /// Symmetric and positive, with an empty diagonal.
    pub edges: CsMatI<f64, u32, usize>,
    /// Positive.
    pub mass: Vec<f64>,
    /// Not negative. Where it is all zero, the ground state is constant.
    pub potential: Vec<f64>,
    /// K's diagonal.
    pub diagonal: Vec<f64>,
}

impl Pencil {
    /// `row` yields a vertex's `(neighbour, weight)` in any order. Repeats add up; loops and zero weights are dropped.
    pub fn new<I: Iterator<Item = (u32, f64)>>(mass: Vec<f64>, potential: Vec<f64>, row: impl Fn(usize) -> I) -> Self {
        let n = mass.len();
        let (mut starts, mut neighbours, mut weights) = (vec![0], Vec::new(), Vec::new());
        let (mut sums, mut diagonal) = (vec![0.0; n], potential.clone());
        for i in 0..n {
            row(i).filter(|&(j, weight)| j as usize != i && weight > 0.0).for_each(|(j, weight)| {
                if sums[j as usize] == 0.0 {
                    neighbours.push(j);
                }
                sums[j as usize] += weight;
            });
            neighbours[starts[i]..].sort_unstable();
            weights.extend(neighbours[starts[i]..].iter().map(|&j| std::mem::take(&mut sums[j as usize])));
            diagonal[i] += weights[starts[i]..].iter().sum::<f64>();
            starts.push(neighbours.len());
        }
        Self { edges: CsMatI::new((n, n), starts, neighbours, weights), mass, potential, diagonal }
    }

    /// The graph's own Laplacian.
    pub fn of(graph: &TaskGraph, mass: Vec<f64>) -> Self {
        Self::new(mass, vec![0.0; graph.task_count()], |i| graph.neighbours(i))
    }

    pub fn len(&self) -> usize {
        self.mass.len()
    }

    /// The entries of K, as a measure of the work in one product.
    pub fn size(&self) -> usize {
        self.edges.nnz() + self.len()
    }

    /// The largest diagonal entry ÷ mass. No eigenvalue is above twice that.
    pub fn top(&self) -> f64 {
        self.diagonal.iter().zip(&self.mass).map(|(diagonal, mass)| diagonal / mass).fold(f64::MIN_POSITIVE, f64::max)
    }

    /// The weight of the edges that leave a set.
    pub fn cut(&self, inside: &[bool]) -> f64 {
        let edges = (0..self.len()).filter(|&i| inside[i]).flat_map(|i| self.row(i));
        edges.filter(|&(j, _)| !inside[j]).fold(0.0, |sum, (_, weight)| sum + weight)
    }

    pub fn has_potential(&self) -> bool {
        self.potential.iter().any(|&potential| potential > 0.0)
    }

    /// The compressed rows of the edges: starts, neighbours and weights.
    #[inline(always)]
    pub fn rows(&self) -> (&[usize], &[u32], &[f64]) {
        (self.edges.indptr().into_raw_storage(), self.edges.indices(), self.edges.data())
    }

    /// A vertex's `(neighbour, weight)`, ascending.
    #[inline(always)]
    pub fn row(&self, i: usize) -> impl Iterator<Item = (usize, f64)> + Clone + '_ {
        let (starts, neighbours, weights) = self.rows();
        let range = starts[i]..starts[i + 1];
        neighbours[range.clone()].iter().map(|&j| j as usize).zip(weights[range].iter().copied())
    }

    /// The vertices of each connected component, breadth first, which keeps neighbours near in memory.
    pub fn components(&self) -> Vec<Vec<u32>> {
        let mut seen = vec![false; self.len()];
        (0..self.len()).filter_map(|first| (!seen[first]).then(|| self.reach(first, &mut seen))).collect()
    }

    /// The component of `first`, breadth first. Its vertices become `seen`.
    pub fn reach(&self, first: usize, seen: &mut [bool]) -> Vec<u32> {
        let (mut members, mut next) = (vec![first as u32], 0);
        seen[first] = true;
        while let Some(&i) = members.get(next) {
            let unseen = self.row(i as usize).filter(|&(j, _)| !std::mem::replace(&mut seen[j], true));
            members.extend(unseen.map(|(j, _)| j as u32));
            next += 1;
        }
        members
    }

    /// Applies `work` to the pencil of each of the `components`, whose vertices are numbered in the order given.
    pub fn map_components<T: Send>(&self, components: &[Vec<u32>], work: impl Fn(&Self) -> T + Sync) -> Vec<T> {
        let mut position = vec![0; self.len()];
        components.iter().flat_map(|members| members.iter().zip(0..)).for_each(|(&i, at)| position[i as usize] = at);
        parallel::map(components, |members| work(&self.merged(members.chunks(1), &position)))
    }

    /// The pencil on `groups` of vertices, each merged into one. `group_of` covers them and their neighbours.
    pub fn merged<'a>(&self, groups: impl Iterator<Item = &'a [u32]>, group_of: &[u32]) -> Self {
        let groups: Vec<_> = groups.collect();
        let summed =
            |values: &[f64]| groups.iter().map(|group| group.iter().map(|&i| values[i as usize]).sum()).collect();
        let row = |group: usize| {
            groups[group].iter().flat_map(|&i| self.row(i as usize)).map(|(j, weight)| (group_of[j], weight))
        };
        Self::new(summed(&self.mass), summed(&self.potential), row)
    }
}

/// `image` = K `x`, summed over differences, which keeps smooth vectors' small products accurate.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn multiply(pencil: &Pencil, x: &[Quad], image: &mut [Quad]) {
    let (starts, neighbours, weights) = pencil.rows();
    for (((image, &own), &potential), row) in image.iter_mut().zip(x).zip(&pencil.potential).zip(starts.windows(2)) {
        let mut sum = own * potential;
        for (&j, &weight) in neighbours[row[0]..row[1]].iter().zip(&weights[row[0]..row[1]]) {
            sum += (own - x[j as usize]) * weight;
        }
        *image = sum;
    }
}
