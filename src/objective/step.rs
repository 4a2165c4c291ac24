//! The time of one step.
//!
//! A pair's messages start when both of its tasks have computed, wait for the latency of their route, and then share
//! each wire with the others. A wire is done when it has carried everything, which for each starting time is no sooner
//! than that time plus what starts then or later. A round ends with its last wire.

use itertools::Itertools;

use super::demand::{Demand, Pair, Round};
use super::routing::{COPY_BANDWIDTH, Channel, Fabric};
use crate::Machine;

/// Where and when each task computes.
pub(crate) struct Compute {
    /// Each task's host.
    hosts: Vec<u32>,
    /// The seconds after which each task's slot has done all of its tasks.
    finishes: Vec<f64>,
    /// The tasks, last to finish first.
    latest_first: Vec<u32>,
}

impl Compute {
    pub fn new(demand: &Demand, machine: &Machine, slots: &[u32]) -> Self {
        let mut work = vec![0.0; machine.slot_count()];
        slots.iter().zip(&demand.work).for_each(|(&slot, seconds)| work[slot as usize] += seconds);
        let finishes = slots.iter().map(|&slot| work[slot as usize] / machine.slot(slot).speed).collect_vec();
        let later = |&a: &u32, &b: &u32| finishes[b as usize].total_cmp(&finishes[a as usize]);
        let latest_first = (0..slots.len() as u32).sorted_by(later).collect();
        Self { hosts: slots.iter().map(|&slot| machine.host_of(slot) as u32).collect(), finishes, latest_first }
    }

    pub fn finishes(&self) -> &[f64] {
        &self.finishes
    }

    /// The task that finishes last.
    pub fn last(&self) -> usize {
        self.latest_first[0] as usize
    }

    pub fn seconds(&self) -> f64 {
        self.finishes[self.last()]
    }
}

/// What one channel carries.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Carried {
    pub bytes: f64,
    /// Seconds in which it is busy.
    pub busy: f64,
    /// The longest that one of its pairs waits for latency.
    pub waiting: f64,
}

/// One step of a placement.
pub(crate) struct Step {
    /// Infinite if two tasks that communicate cannot reach each other.
    pub seconds: f64,
    /// By channel, over all rounds.
    pub carried: Vec<Carried>,
    /// The channel that ends the longest round.
    pub last_channel: Option<Channel>,
}

impl Step {
    pub fn new(demand: &Demand, fabric: &Fabric, compute: &Compute) -> Self {
        let (mut seconds, mut carried) = (compute.seconds(), Vec::<Carried>::new());
        let (mut longest, mut last_channel) = (0.0, None);
        for (index, round) in demand.rounds.iter().enumerate() {
            let wires = Wires::after(round, fabric, compute, index == 0);
            let added = if index == 0 { (wires.end - seconds).max(0.0) } else { wires.end };
            seconds += added;
            if added > longest {
                (longest, last_channel) = (added, Some(wires.last));
            }
            if index == 0 {
                carried = wires.carried;
                continue;
            }
            for (sum, part) in carried.iter_mut().zip(wires.carried) {
                sum.bytes += part.bytes;
                sum.busy += part.busy;
                sum.waiting += part.waiting;
            }
        }
        Self { seconds, carried, last_channel }
    }
}

/// The predicted seconds of one step.
pub(crate) fn step_seconds(demand: &Demand, fabric: &Fabric, slots: &[u32]) -> f64 {
    Step::new(demand, fabric, &Compute::new(demand, fabric.machine, slots)).seconds
}

/// The channels during one round, filled from the last pair to start back to the first.
struct Wires<'a> {
    fabric: &'a Fabric<'a>,
    carried: Vec<Carried>,
    end: f64,
    last: Channel,
    route: Vec<Channel>,
}

impl<'a> Wires<'a> {
    fn after(round: &Round, fabric: &'a Fabric, compute: &Compute, follows_compute: bool) -> Self {
        let carried = vec![Carried::default(); fabric.channel_count()];
        let mut wires = Self { fabric, carried, end: 0.0, last: 0, route: Vec::new() };
        let hosts = |pair: &Pair| pair.tasks.map(|task| compute.hosts[task as usize] as usize);
        let earliest = compute.latest_first.last().map_or(0.0, |&task| compute.finishes[task as usize]);
        if !follows_compute || earliest == compute.seconds() {
            let start = if follows_compute { earliest } else { 0.0 };
            round.pairs().iter().for_each(|pair| wires.send(pair, hosts(pair), start));
            return wires;
        }
        let mut sent = vec![false; compute.hosts.len()];
        for &task in &compute.latest_first {
            for (_, pair) in round.pairs_of(task).filter(|&(other, _)| !sent[other as usize]) {
                wires.send(pair, hosts(pair), compute.finishes[task as usize]);
            }
            sent[task as usize] = true;
        }
        wires
    }

    #[inline]
    fn send(&mut self, pair: &Pair, hosts: [usize; 2], start: f64) {
        if hosts[0] == hosts[1] {
            let memory = self.fabric.memory(hosts[0]);
            let waiting = pair.latencies * self.fabric.latency(memory);
            self.carry(memory, pair.bytes[0] + pair.bytes[1], pair.loads[0] + pair.loads[1], waiting, start);
            if self.fabric.limits_copies(hosts[0]) {
                self.reach(start + waiting + pair.loads[0].max(pair.loads[1]) * COPY_BANDWIDTH.recip(), memory);
            }
            return;
        }
        for way in 0..2 {
            if !self.fabric.route(hosts[way], hosts[1 - way], &mut self.route) {
                self.end = f64::INFINITY;
            }
            let waiting = pair.latencies * self.route.iter().map(|&channel| self.fabric.latency(channel)).sum::<f64>();
            for hop in 0..self.route.len() {
                self.carry(self.route[hop], pair.bytes[way], pair.loads[way], waiting, start);
            }
        }
    }

    #[inline]
    fn carry(&mut self, channel: Channel, bytes: f64, load: f64, waiting: f64, start: f64) {
        let carried = &mut self.carried[channel as usize];
        carried.bytes += bytes;
        carried.busy += load * self.fabric.seconds_per_byte(channel);
        if waiting > carried.waiting {
            carried.waiting = waiting;
        }
        let end = start + carried.waiting + carried.busy;
        self.reach(end, channel);
    }

    #[inline]
    fn reach(&mut self, end: f64, channel: Channel) {
        if end > self.end {
            (self.end, self.last) = (end, channel);
        }
    }
}
