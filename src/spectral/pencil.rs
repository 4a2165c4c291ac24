//! The one form that every operator takes: K f = λ diag(mass) f, with K a weighted Laplacian plus a diagonal.

use multiversion::multiversion;
use sprs::CsMatI;

use super::panel::{LANES, Panel, Quad};
use super::tiny::noise;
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
    /// The sum of the masses, if the ground state is constant.
    ground_mass: Option<f64>,
}

impl Pencil {
    /// `row` yields a vertex's `(neighbour, weight)` in any order. Repeats add up; loops and zero weights are dropped.
    pub fn new<I: Iterator<Item = (u32, f64)>>(mass: Vec<f64>, potential: Vec<f64>, row: impl Fn(usize) -> I) -> Self {
        let entries = (0..mass.len()).map(|i| row(i).size_hint().0).sum();
        Self::assemble(mass, potential, entries, |i, edges| edges.extend(row(i)))
    }

    /// As [`Self::new`], for about so many `entries`, which `fill` adds to an empty list for each vertex.
    fn assemble(
        mass: Vec<f64>,
        potential: Vec<f64>,
        entries: usize,
        mut fill: impl FnMut(usize, &mut Vec<(u32, f64)>),
    ) -> Self {
        let n = mass.len();
        let (mut neighbours, mut weights) = (Vec::with_capacity(entries), Vec::with_capacity(entries));
        let (mut starts, mut diagonal, mut edges) = (vec![0; n + 1], potential.clone(), Vec::new());
        for i in 0..n {
            edges.clear();
            fill(i, &mut edges);
            edges.sort_unstable_by_key(|edge| edge.0);
            let (mut last, mut degree) = (u32::MAX, 0.0);
            for &(j, weight) in edges.iter().filter(|&&(j, weight)| j as usize != i && weight > 0.0) {
                match weights.last_mut() {
                    Some(sum) if j == last => *sum += weight,
                    _ => {
                        neighbours.push(j);
                        weights.push(weight);
                    }
                }
                (last, degree) = (j, degree + weight);
            }
            (starts[i + 1], diagonal[i]) = (neighbours.len(), diagonal[i] + degree);
        }
        let ground_mass = potential.iter().all(|&potential| potential == 0.0).then(|| mass.iter().sum());
        Self { edges: CsMatI::new((n, n), starts, neighbours, weights), mass, potential, diagonal, ground_mass }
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
        self.ground_mass.is_none()
    }

    /// Takes out the ground state, if it is constant.
    pub(super) fn centre(&self, x: &mut [Quad]) {
        if let Some(total) = self.ground_mass {
            subtract_mean(x, &self.mass, total);
        }
    }

    /// One of a fixed series of random panels, without a constant ground state.
    pub(super) fn random_panel(&self, index: usize) -> Panel {
        let entry = |row: usize| Quad(std::array::from_fn(|lane| noise((row * LANES + lane) as u32).into()));
        let mut panel: Panel = (index * self.len()..(index + 1) * self.len()).map(entry).collect();
        self.centre(&mut panel);
        panel
    }

    /// Whether cuts seem as small as in a plane, so that a factor is cheap. The vertices are numbered breadth first.
    pub fn is_narrow(&self) -> bool {
        let (starts, neighbours, _) = self.rows();
        let width = (0..self.len()).map(|i| (neighbours[starts[i + 1] - 1] as usize).saturating_sub(i)).max();
        2 * width.unwrap_or(0).pow(2) <= 3 * self.size()
    }

    /// Whether the graph is nearly a tree, which coarsens badly but factors with little fill.
    pub fn is_thin(&self) -> bool {
        self.edges.nnz() < self.len() * 5 / 2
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
        let (mut seen, mut components) = (vec![false; self.len()], Vec::new());
        for first in 0..self.len() {
            if std::mem::replace(&mut seen[first], true) {
                continue;
            }
            let (mut members, mut next) = (vec![first as u32], 0);
            while let Some(&i) = members.get(next) {
                let unseen = self.row(i as usize).filter(|&(j, _)| !std::mem::replace(&mut seen[j], true));
                members.extend(unseen.map(|(j, _)| j as u32));
                next += 1;
            }
            components.push(members);
        }
        components
    }

    /// Applies `work` to the pencil of each of the `components`, whose vertices are numbered in the order given.
    pub fn map_components<T: Send>(&self, components: &[Vec<u32>], work: impl Fn(&Self) -> T + Sync) -> Vec<T> {
        let mut position = vec![0; self.len()];
        components.iter().flat_map(|members| members.iter().zip(0..)).for_each(|(&i, at)| position[i as usize] = at);
        parallel::map(components, |members| {
            let picked = |values: &[f64]| members.iter().map(|&i| values[i as usize]).collect();
            let row = |at: usize| self.row(members[at] as usize).map(|(j, weight)| (position[j], weight));
            work(&Self::new(picked(&self.mass), picked(&self.potential), row))
        })
    }

    /// The pencil in which each of `count` groups of vertices is merged into one.
    pub fn merged(&self, group_of: &[u32], count: usize) -> Self {
        let (mut mass, mut potential) = (vec![0.0; count], vec![0.0; count]);
        // Each group's members form a list, from its last one back.
        let (mut lasts, mut before) = (vec![u32::MAX; count], Vec::with_capacity(self.len()));
        for (i, &group) in group_of.iter().enumerate() {
            mass[group as usize] += self.mass[i];
            potential[group as usize] += self.potential[i];
            before.push(std::mem::replace(&mut lasts[group as usize], i as u32));
        }
        let (mut sums, mut met) = (vec![0.0; count], vec![0; count + 1]);
        Self::assemble(mass, potential, self.edges.nnz() / 4, |group, edges| {
            let (mut member, mut found) = (lasts[group] as usize, 0);
            while let Some(&next) = before.get(member) {
                for (j, weight) in self.row(member) {
                    let sum = &mut sums[group_of[j] as usize];
                    met[found] = group_of[j];
                    found += usize::from(*sum == 0.0);
                    *sum += weight;
                }
                member = next as usize;
            }
            edges.extend(met[..found].iter().map(|&other| (other, std::mem::take(&mut sums[other as usize]))));
        })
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

#[multiversion(targets("x86_64+avx2"))]
fn subtract_mean(x: &mut [Quad], mass: &[f64], total: f64) {
    let mean = x.iter().zip(mass).fold(Quad::ZERO, |sum, (&x, &mass)| sum + x * mass) * (1.0 / total);
    x.iter_mut().for_each(|x| *x = *x - mean);
}
