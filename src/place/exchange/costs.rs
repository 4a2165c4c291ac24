//! What an exchange does to the cost: summed over neighbours in sparse graphs, and looked up in dense ones.

use multiversion::multiversion;

use super::Move;
use crate::place::Problem;

/// Beyond this many sites, distances are worked out when they are needed.
const MAX_TABLED_SITES: usize = 2048;
/// The most entries in the table of each task's cost at each site; more would not stay in cache.
const MAX_TASK_SITES: usize = 1 << 19;
/// Below this mean degree, summing is quicker than keeping that table.
const DENSE_DEGREE: usize = 20;

/// A site is a set of slots between which a task can move without changing the cost.
pub(super) struct Costs<'a> {
    problem: &'a Problem<'a>,
    site_of_slot: Vec<u32>,
    /// Two slots of each site, the same one if it has no other.
    sites: Vec<[u32; 2]>,
    site_of_task: Vec<u32>,
    /// Between sites; may be empty.
    distances: Vec<f32>,
    /// Each task's cost at each site, over `scale`; may be empty.
    at_site: Vec<f32>,
    scale: f64,
    moves_since_rebuild: usize,
    /// Steps taken so far.
    pub work: usize,
}

impl<'a> Costs<'a> {
    pub fn new(problem: &'a Problem, slots: &[u32], budget: f64) -> Self {
        let hierarchy = problem.machine.hierarchy();
        let mut site_of_slot = vec![u32::MAX; problem.machine.slot_count()];
        let mut site_of_leaf = vec![u32::MAX; hierarchy.groups.len()];
        let mut sites: Vec<[u32; 2]> = Vec::new();
        for &slot in problem.usable.iter().chain(slots) {
            if site_of_slot[slot as usize] == u32::MAX {
                let site = &mut site_of_leaf[hierarchy.leaf_of_slot[slot as usize] as usize];
                if *site == u32::MAX || !problem.limit.exclusive {
                    *site = sites.len() as u32;
                    sites.push([slot; 2]);
                }
                (site_of_slot[slot as usize], sites[*site as usize][1]) = (*site, slot);
            }
        }
        let site_of_task = slots.iter().map(|&slot| site_of_slot[slot as usize]).collect();
        let (count, tasks, arcs) = (sites.len(), slots.len(), 2 * problem.graph.pair_count());
        let (distances, at_site) = (Vec::new(), Vec::new());
        let mut costs = Self {
            problem,
            site_of_slot,
            sites,
            site_of_task,
            distances,
            at_site,
            scale: 1.0,
            moves_since_rebuild: 0,
            work: 0,
        };
        if count <= MAX_TABLED_SITES && (8 * count * count) as f64 <= budget {
            let sites = 0..count as u32;
            costs.distances = sites
                .clone()
                .flat_map(|a| sites.clone().map(move |b| (a, b)))
                .map(|(a, b)| costs.distance(a, b) as f32)
                .collect();
            if arcs >= DENSE_DEGREE * tasks && tasks * count <= MAX_TASK_SITES && (arcs * count / 4) as f64 <= budget {
                costs.scale = problem.graph.weight_scale();
                costs.rebuild();
            }
        }
        costs
    }

    #[inline]
    fn distance(&self, a: u32, b: u32) -> f64 {
        match self.distances.get(a as usize * self.sites.len() + b as usize) {
            Some(&distance) => f64::from(distance),
            None => self.problem.machine.distance(self.sites[a as usize][0], self.sites[b as usize][1]),
        }
    }

    fn row(&self, site: u32) -> &[f32] {
        &self.distances[site as usize * self.sites.len()..][..self.sites.len()]
    }

    #[inline]
    pub fn is_neutral(&self, step: Move) -> bool {
        self.site_of_slot[step.from as usize] == self.site_of_slot[step.to as usize]
    }

    /// The rise in cost if `partner` moves the other way. Past `allowance`, it may be too low.
    #[inline]
    pub fn rise(&mut self, step: Move, partner: Option<u32>, allowance: f64) -> f64 {
        let (from, to) = (self.site_of_slot[step.from as usize], self.site_of_slot[step.to as usize]);
        let alone = self.rise_alone(step.task, from, to);
        let Some(partner) = partner else { return alone };
        let apart = alone + self.rise_alone(partner, to, from);
        // The pair itself stays as far apart as it was.
        let kept = 2.0 * self.distance(from, to) - self.distance(from, from) - self.distance(to, to);
        if apart > allowance && kept >= 0.0 {
            return apart;
        }
        let (neighbours, weights) = self.problem.graph.row(step.task as usize);
        self.work += 8;
        apart + neighbours.binary_search(&partner).map_or(0.0, |index| weights[index] * kept)
    }

    #[inline]
    fn rise_alone(&mut self, task: u32, from: u32, to: u32) -> f64 {
        if !self.at_site.is_empty() {
            let at = &self.at_site[task as usize * self.sites.len()..];
            return f64::from(at[to as usize] - at[from as usize]) * self.scale;
        }
        let neighbours = self
            .problem
            .graph
            .neighbours(task as usize)
            .map(|(other, weight)| (self.site_of_task[other as usize], weight));
        if self.distances.is_empty() {
            self.work += 10 * neighbours.len();
            return neighbours
                .map(|(site, weight)| weight * (self.distance(to, site) - self.distance(from, site)))
                .sum();
        }
        self.work += neighbours.len() / 2;
        let (before, after) = (self.row(from), self.row(to));
        neighbours.map(|(site, weight)| weight * f64::from(after[site as usize] - before[site as usize])).sum()
    }

    pub fn apply(&mut self, moves: &[Move]) {
        for step in moves {
            let to = self.site_of_slot[step.to as usize];
            let from = std::mem::replace(&mut self.site_of_task[step.task as usize], to);
            self.work += 8;
            if !self.at_site.is_empty() {
                let change: Vec<f32> =
                    self.row(to).iter().zip(self.row(from)).map(|(after, before)| after - before).collect();
                self.spread(step.task, &change);
                self.moves_since_rebuild += 1;
            }
        }
        // Rounding errors would otherwise pile up.
        if self.moves_since_rebuild > 32 * self.site_of_task.len() {
            self.rebuild();
        }
    }

    fn rebuild(&mut self) {
        (self.at_site, self.moves_since_rebuild) = (vec![0.0; self.site_of_task.len() * self.sites.len()], 0);
        for task in 0..self.site_of_task.len() {
            let distances = self.row(self.site_of_task[task]).to_vec();
            self.spread(task as u32, &distances);
        }
    }

    /// Adds `distances` × the weight to each neighbour's costs.
    fn spread(&mut self, task: u32, distances: &[f32]) {
        let (neighbours, weights) = self.problem.graph.row(task as usize);
        add_to_rows(&mut self.at_site, neighbours, weights, self.scale.recip(), distances);
        self.work += neighbours.len() * (2 + distances.len() / 20);
    }
}

#[multiversion(targets = "simd")]
fn add_to_rows(table: &mut [f32], rows: &[u32], weights: &[f64], scale: f64, values: &[f32]) {
    for (&row, weight) in rows.iter().zip(weights) {
        let weight = (weight * scale) as f32;
        table[row as usize * values.len()..].iter_mut().zip(values).for_each(|(entry, value)| *entry += weight * value);
    }
}
