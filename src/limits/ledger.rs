//! The one check of whether a task fits on a slot, beside the tasks that are placed already.

use std::collections::HashMap;

use super::accounts::{Amounts, covers, total};
use super::gpus::GpuZones;
use super::site::{Domain, NOWHERE, STRADDLING};
use super::{Bond, Scope, Site};

/// The awkwardness of one GPU that is not next to its task.
pub(crate) const FAR_GPU: u32 = 4;

/// How tasks of several slots treat the borders of NUMA nodes and sockets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// They never cross one needlessly.
    Snug,
    /// They avoid it.
    Loose,
    /// They ignore them, and leave no gaps.
    Dense,
}

/// A partial placement that breaks no rule.
#[derive(Clone)]
pub(crate) struct Ledger<'s> {
    pub site: &'s Site<'s>,
    /// Each task's first slot, or [`NOWHERE`].
    pub slots: Vec<u32>,
    /// What is left in each account.
    pub balances: Vec<f64>,
    /// The sum of [`Self::awkwardness`] over the placed tasks.
    pub total_awkwardness: u64,
    pub fit: Fit,
    pace: f64,
    zones: GpuZones,
    /// By bond: how many of its tasks are placed, and where the latest went.
    anchors: Vec<(u32, u32)>,
    /// How many tasks of a bond that keeps apart are in a domain.
    claims: HashMap<(u32, Domain), u32>,
}

impl<'s> Ledger<'s> {
    /// With no task placed. A slot of speed 1 has room for `pace` of load.
    pub fn new(site: &'s Site<'s>, pace: f64, fit: Fit) -> Self {
        Self {
            site,
            slots: vec![NOWHERE; site.graph.task_count()],
            balances: site.opening_balances(pace),
            total_awkwardness: 0,
            pace,
            fit,
            zones: GpuZones::new(site),
            anchors: vec![(0, NOWHERE); site.demands.bonds.all.len()],
            claims: HashMap::new(),
        }
    }

    /// Whether a slot is fast enough for a task, and on a host that it may use.
    #[inline]
    pub fn may_use(&self, task: u32, slot: u32) -> bool {
        let Site { graph, machine, demands, .. } = self.site;
        graph.loads()[task as usize] <= self.pace * machine.slot(slot).speed
            && demands.reaches_host(task, machine.host_of(slot))
    }

    /// The slots that a task would have from `slot` on, if they suit it, whatever else is placed.
    #[inline]
    pub fn suitable_run(&self, task: u32, slot: u32) -> Option<&'s [u32]> {
        let (site, machine) = (self.site, self.site.machine);
        let (run, first) = (site.run(task, slot)?, machine.slot(slot));
        let in_one_domain = |bond: &Bond| !bond.together || site.domains(bond.scope, run).nth(1).is_none();
        let suits = self.may_use(task, slot)
            && site.demands.need(task).core.is_none_or(|core| core == first.core)
            && (self.fit != Fit::Snug || site.sprawl(run) < STRADDLING)
            && site.demands.bonds.of(task).all(|(_, bond)| in_one_domain(bond));
        suits.then_some(run)
    }

    #[inline]
    pub fn fits(&self, task: u32, slot: u32) -> bool {
        let is_taken = self.site.exclusive && self.balances[slot as usize] < 1.0;
        !is_taken && self.suitable_run(task, slot).is_some_and(|run| self.has_room(task, run))
    }

    /// Whether the accounts and the bonds let a task have `run`.
    #[inline]
    pub fn has_room(&self, task: u32, run: &[u32]) -> bool {
        self.site.draws(task, run).all(|(account, amount)| amount <= self.balances[account])
            && self.site.demands.bonds.of(task).all(|(index, bond)| self.keeps(index, bond, run))
    }

    /// False only if the task fits nowhere on the host.
    #[inline]
    pub fn may_fit_on(&self, task: u32, host: usize) -> bool {
        let site = self.site;
        let mut wide_bonds = site.demands.bonds.of(task).filter(|(_, bond)| bond.scope >= Scope::Host);
        covers(&site.host_stocks(&self.balances, host), &site.appetite(task))
            && wide_bonds.all(|(index, bond)| self.keeps(index, bond, &[site.machine.slots_of(host).start]))
    }

    /// Whether one more of a bond's tasks may be on `run`.
    pub fn keeps(&self, index: u32, bond: &Bond, run: &[u32]) -> bool {
        let mut domains = self.site.domains(bond.scope, run);
        match (bond.together, self.anchor(index)) {
            (_, None) => true,
            (true, Some(anchor)) => domains.all(|domain| domain == self.site.domain(bond.scope, anchor)),
            (false, Some(_)) => domains.all(|domain| self.claims.get(&(index, domain)).is_none_or(|&count| count == 0)),
        }
    }

    /// Where a task of a bond was last put, if any is placed.
    pub fn anchor(&self, bond: u32) -> Option<u32> {
        let (placed, slot) = self.anchors[bond as usize];
        (placed > 0).then_some(slot)
    }

    /// Whether the domain of `slot` seems to have room for all the tasks of a bond.
    pub fn has_room_for_all(&self, bond: &Bond, slot: u32) -> bool {
        let appetite: Amounts = total(bond.tasks.iter().map(|&task| self.site.appetite(task)));
        covers(&self.site.domain_stocks(&self.balances, bond.scope, slot), &appetite)
    }

    /// What is allowed but unwanted in a task that is not placed having `run`: sprawl, and GPUs that are not near.
    #[inline]
    pub fn awkwardness(&self, task: u32, run: &[u32]) -> u32 {
        let sprawl = if self.fit == Fit::Dense { 0 } else { self.site.sprawl(run) };
        sprawl.saturating_add(FAR_GPU.saturating_mul(self.zones.far_gpus(self.site, task, run)))
    }

    /// What a task's traffic with the placed tasks would cost from `slot`.
    pub fn cost_at(&self, task: u32, slot: u32) -> f64 {
        self.placed_neighbours(task).map(|(other, weight)| weight * self.site.machine.distance(slot, other)).sum()
    }

    /// As (slot, traffic).
    pub fn placed_neighbours(&self, task: u32) -> impl Iterator<Item = (u32, f64)> + '_ {
        let neighbours = self.site.graph.neighbours(task as usize);
        neighbours.map(|(other, weight)| (self.slots[other as usize], weight)).filter(|&(slot, _)| slot != NOWHERE)
    }

    /// Places a task if it fits.
    #[inline]
    pub fn try_put(&mut self, task: u32, slot: u32) -> bool {
        let fits = self.fits(task, slot);
        if fits {
            self.put(task, slot);
        }
        fits
    }

    /// Places every task on its slot, as long as they fit.
    pub fn try_put_all(&mut self, slots: &[u32]) -> bool {
        (0..).zip(slots).all(|(task, &slot)| self.try_put(task, slot))
    }

    /// Places a task where it is known to fit.
    #[inline]
    pub fn put(&mut self, task: u32, slot: u32) {
        let run = self.site.run(task, slot).expect("a task is put only where it fits");
        self.total_awkwardness += u64::from(self.awkwardness(task, run));
        self.book(task, run, 1);
        self.slots[task as usize] = slot;
    }

    /// Takes a placed task away, and returns its slot.
    #[inline]
    pub fn lift(&mut self, task: u32) -> u32 {
        let run = self.run_of(task).expect("only a placed task is lifted");
        self.book(task, run, -1);
        self.total_awkwardness -= u64::from(self.awkwardness(task, run));
        std::mem::replace(&mut self.slots[task as usize], NOWHERE)
    }

    /// Holds room for `times` more tasks like this one on a slot, or with a negative number gives it back.
    pub fn hold(&mut self, task: u32, slot: u32, times: i32) {
        self.site.run(task, slot).into_iter().for_each(|run| self.book(task, run, times));
    }

    /// A task's slots, if it is placed.
    #[inline]
    pub fn run_of(&self, task: u32) -> Option<&'s [u32]> {
        self.site.run(task, Some(self.slots[task as usize]).filter(|&slot| slot != NOWHERE)?)
    }

    /// Makes all of the `(task, from, to)` moves, or none if they do not fit or `accept` refuses the outcome.
    pub fn try_moves(
        &mut self,
        moves: impl Iterator<Item = (u32, u32, u32)> + Clone,
        accept: impl FnOnce(&Self) -> bool,
    ) -> bool {
        moves.clone().for_each(|(task, ..)| _ = self.lift(task));
        let made = moves.clone().take_while(|&(task, _, to)| self.try_put(task, to)).count();
        if made == moves.clone().count() && accept(self) {
            return true;
        }
        moves.clone().take(made).for_each(|(task, ..)| _ = self.lift(task));
        moves.for_each(|(task, from, _)| self.put(task, from));
        false
    }

    #[inline]
    fn book(&mut self, task: u32, run: &[u32], times: i32) {
        let site = self.site;
        site.draws(task, run).for_each(|(account, amount)| self.balances[account] -= f64::from(times) * amount);
        self.zones.book(site, task, run, times);
        for (index, bond) in site.demands.bonds.of(task) {
            let anchor = &mut self.anchors[index as usize];
            *anchor = (anchor.0.wrapping_add_signed(times), run[0]);
            for domain in site.domains(bond.scope, run).filter(|_| !bond.together) {
                let count = self.claims.entry((index, domain)).or_default();
                *count = count.wrapping_add_signed(times);
            }
        }
    }
}
