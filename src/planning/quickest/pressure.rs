//! A smooth stand-in for the time of a step, which a few moves update cheaply.
//!
//! A step lasts as long as its slowest slot, busiest wire and longest wait. A maximum does not notice that one of many
//! equally busy wires was relieved, so each is replaced by a p-norm, scaled to start at that maximum.

use crate::objective::Demand;
use crate::objective::routing::{Channel, Fabric};
use crate::place::Move;

/// A meter within this share of its kind's maximum is hot.
const HOT: f64 = 0.85;

/// The p-norm of some seconds, in units of `scale`.
#[derive(Clone, Copy)]
struct Norm {
    scale: f64,
    /// The sum of p-th powers at the start, now, and after the moves on trial.
    start: f64,
    now: f64,
    tried: f64,
}

/// What one task exchanges with all tasks of one host.
#[derive(Clone, Copy, Default)]
struct Bundle {
    /// Out and in.
    loads: [f64; 2],
    /// The sum of the p-th powers of its pairs' latency counts, in units of `most_latencies`.
    latencies: f64,
}

pub(super) struct Pressure<'a> {
    demand: &'a Demand,
    fabric: &'a Fabric<'a>,
    /// p is 2 to this power.
    squarings: u32,
    hosts: Vec<u32>,
    /// Seconds: each round's channels, and then the slots.
    meters: Vec<f64>,
    /// Each round's wires, the slots, and then each round's waits.
    norms: Vec<Norm>,
    most_latencies: f64,
    changes: Vec<f64>,
    changed: Vec<u32>,
    bundles: Vec<Option<Bundle>>,
    bundled: Vec<u32>,
    route: Vec<Channel>,
    /// Counts the pairs and channels visited.
    pub effort: u64,
}

impl<'a> Pressure<'a> {
    /// For a placement whose step takes `step` seconds, more than 0.
    pub fn new(demand: &'a Demand, fabric: &'a Fabric<'a>, slots: &[u32], step: f64, squarings: u32) -> Self {
        let (machine, rounds) = (fabric.machine, demand.rounds.len());
        let meters = vec![0.0; rounds * fabric.channel_count() + machine.slot_count()];
        let pairs = demand.rounds.iter().flat_map(|round| round.pairs());
        let mut pressure = Self {
            demand,
            fabric,
            squarings,
            hosts: slots.iter().map(|&slot| machine.host_of(slot) as u32).collect(),
            changes: meters.clone(),
            meters,
            norms: vec![Norm { scale: 1e-3 * step, start: 0.0, now: 0.0, tried: 0.0 }; 2 * rounds + 1],
            most_latencies: pairs.map(|pair| pair.latencies).fold(0.0, f64::max),
            changed: Vec::new(),
            bundles: vec![None; machine.hosts().len()],
            bundled: Vec::new(),
            route: Vec::new(),
            effort: 0,
        };
        pressure.measure(slots);
        pressure
    }

    fn measure(&mut self, slots: &[u32]) {
        let (demand, fabric, mut waits) = (self.demand, self.fabric, Vec::new());
        for (index, round) in demand.rounds.iter().enumerate() {
            for (pair, way) in round.pairs().iter().flat_map(|pair| [(pair, 0), (pair, 1)]) {
                let hosts = pair.tasks.map(|task| self.hosts[task as usize]);
                waits.push(pair.latencies * self.send(index, hosts[way], hosts[1 - way], pair.loads[way]));
            }
            self.start_norm(demand.rounds.len() + 1 + index, waits.iter().copied());
            waits.clear();
        }
        slots.iter().zip(&demand.work).for_each(|(&slot, &work)| self.compute(slot, work));
        self.changed.clear();
        let meters = std::mem::replace(&mut self.changes, vec![0.0; self.meters.len()]);
        let (wires, slots) = meters.split_at(demand.rounds.len() * fabric.channel_count());
        for (index, meters) in wires.chunks(fabric.channel_count()).chain([slots]).enumerate() {
            self.start_norm(index, meters.iter().copied());
        }
        self.meters = meters;
    }

    fn start_norm(&mut self, index: usize, seconds: impl Iterator<Item = f64> + Clone) {
        let scale = seconds.clone().fold(self.norms[index].scale, f64::max);
        let now: f64 = seconds.map(|seconds| self.power(seconds / scale)).sum();
        self.norms[index] = Norm { scale, start: now.max(1.0), now, tried: now };
    }

    /// The tasks that load one of the busiest wires, or are on one of the last slots to finish.
    pub fn hot_tasks(&mut self, slots: &[u32]) -> Vec<u32> {
        let (channels, rounds) = (self.fabric.channel_count(), self.demand.rounds.len());
        let is_late = |&slot: &u32| self.meters[rounds * channels + slot as usize] >= 0.99 * self.norms[rounds].scale;
        let mut hot: Vec<bool> = slots.iter().map(is_late).collect();
        if hot.iter().all(|&late| late) {
            hot.fill(false);
        }
        for (index, round) in self.demand.rounds.iter().enumerate() {
            let is_hot =
                |&channel: &Channel| self.meters[index * channels + channel as usize] >= HOT * self.norms[index].scale;
            for pair in round.pairs() {
                let [a, b] = pair.tasks.map(|task| self.hosts[task as usize] as usize);
                if [(a, b), (b, a)]
                    .iter()
                    .any(|&(a, b)| self.fabric.route(a, b, &mut self.route) && self.route.iter().any(is_hot))
                {
                    pair.tasks.iter().for_each(|&task| hot[task as usize] = true);
                }
            }
        }
        (0..slots.len() as u32).filter(|&task| hot[task as usize]).collect()
    }

    /// Makes the moves on trial, and tells how many seconds they add. [`Self::settle`] must follow.
    pub fn try_moves(&mut self, moves: &[Move]) -> f64 {
        for &Move { task, from, to } in moves {
            self.compute(from, -self.demand.work[task as usize]);
            self.compute(to, self.demand.work[task as usize]);
            self.carry_over(task, self.fabric.machine.host_of(to) as u32);
        }
        let (channels, rounds) = (self.fabric.channel_count(), self.demand.rounds.len());
        self.changed.sort_unstable();
        self.changed.dedup();
        for &meter in &self.changed {
            let (index, before) = ((meter as usize / channels).min(rounds), self.meters[meter as usize]);
            let [before, after] =
                [before, before + self.changes[meter as usize]].map(|at| self.power(at / self.norms[index].scale));
            self.norms[index].tried += after - before;
        }
        self.effort += 8 + self.changed.len() as u64;
        let root = |value: f64| (0..self.squarings).fold(value.max(0.0), |value, _| value.sqrt());
        let changed = self.norms.iter().filter(|norm| norm.tried != norm.now);
        let added = |norm: &Norm| match norm.tried {
            tried if tried.is_finite() => norm.scale * (root(tried / norm.start) - root(norm.now / norm.start)),
            _ => f64::INFINITY,
        };
        changed.map(added).sum()
    }

    /// Keeps the moves on trial, or takes them back.
    pub fn settle(&mut self, moves: &[Move], keep: bool) {
        for meter in self.changed.drain(..).map(|meter| meter as usize) {
            let change = std::mem::take(&mut self.changes[meter]);
            self.meters[meter] += if keep { change } else { 0.0 };
        }
        for norm in &mut self.norms {
            norm.now = if keep { norm.tried } else { norm.now };
            norm.tried = norm.now;
        }
        for &Move { task, from, .. } in moves.iter().filter(|_| !keep) {
            self.hosts[task as usize] = self.fabric.machine.host_of(from) as u32;
        }
    }

    /// Moves a task's traffic to another host, routing it once for each host that it talks to.
    fn carry_over(&mut self, task: u32, to: u32) {
        let (demand, from) = (self.demand, std::mem::replace(&mut self.hosts[task as usize], to));
        for (index, round) in demand.rounds.iter().enumerate().filter(|_| from != to) {
            for (other, pair) in round.pairs_of(task) {
                let (host, out) = (self.hosts[other as usize], usize::from(pair.tasks[1] == task));
                let latencies = self.power(pair.latencies / self.most_latencies);
                let bundle = self.bundles[host as usize].get_or_insert_with(|| {
                    self.bundled.push(host);
                    Bundle::default()
                });
                bundle.loads = [bundle.loads[0] + pair.loads[out], bundle.loads[1] + pair.loads[1 - out]];
                bundle.latencies += latencies;
                self.effort += 1;
            }
            let waits = demand.rounds.len() + 1 + index;
            while let Some(host) = self.bundled.pop() {
                let Bundle { loads, latencies } = self.bundles[host as usize].take().unwrap_or_default();
                for (own, sign) in [(from, -1.0), (to, 1.0)] {
                    let ways =
                        [self.send(index, own, host, sign * loads[0]), self.send(index, host, own, sign * loads[1])];
                    let powers =
                        ways.map(|latency| self.power(latency * self.most_latencies / self.norms[waits].scale));
                    self.norms[waits].tried += sign * latencies * (powers[0] + powers[1]);
                }
            }
        }
    }

    /// Adds a load along a route, and returns the route's latency.
    #[inline]
    fn send(&mut self, round: usize, from: u32, to: u32, load: f64) -> f64 {
        let mut latency =
            if self.fabric.route(from as usize, to as usize, &mut self.route) { 0.0 } else { f64::INFINITY };
        for hop in 0..self.route.len() {
            let channel = self.route[hop];
            self.change(
                round * self.fabric.channel_count() + channel as usize,
                load * self.fabric.seconds_per_byte(channel),
            );
            latency += self.fabric.latency(channel);
        }
        self.effort += 2 * self.route.len() as u64;
        latency
    }

    fn compute(&mut self, slot: u32, work: f64) {
        let first = self.demand.rounds.len() * self.fabric.channel_count();
        self.change(first + slot as usize, work / self.fabric.machine.slot(slot).speed);
    }

    #[inline]
    fn change(&mut self, meter: usize, seconds: f64) {
        if self.changes[meter] == 0.0 && seconds != 0.0 {
            self.changed.push(meter as u32);
        }
        self.changes[meter] += seconds;
    }

    #[inline]
    fn power(&self, value: f64) -> f64 {
        (0..self.squarings).fold(value, |value, _| value * value)
    }
}
