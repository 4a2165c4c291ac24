//! How much of a host tasks really take, where something else runs out before the slots do.
//!
//! The recursion balances sizes exactly and further resources only softly, so whatever is scarcest has to be the size.

use itertools::Itertools;

use crate::limits::{Amounts, Need, Site, Stock};
use crate::place::{Packing, Resource};

/// Seats for one need serve a job whose mean bulk is within this factor of that need's.
const NEARLY_ALIKE: f64 = 1.05;
/// Amounts within this factor of each other lead to much the same plan.
const SIMILAR: f64 = 1.15;
/// The least that a task weighs for what is not scarcest, as a share of its due. Tasks of no size would pile up.
const LEAST_REGARD: f64 = 0.05;
/// The tasks that stand for all when a host's room is estimated. A prime, lest it keep step with the job.
const SAMPLE: usize = 61;

/// For a site on which a slot holds at most one task.
pub(super) struct Crowding<'a> {
    site: &'a Site<'a>,
    /// By open host.
    offers: Vec<Offer>,
    usual: Offer,
    /// By task: its part of the slots of a usual host that is full of its like.
    bulks: Vec<f64>,
    /// The same, if nothing counted but what is scarcest for the whole job.
    least_bulks: Vec<f64>,
    /// Whether that is the slots themselves.
    lacks_slots: bool,
}

impl<'a> Crowding<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        let (balances, share) = (site.opening_balances(1.0), if site.spread { site.fill(1) } else { 1.0 });
        let offers = site.hosts().iter().map(|&host| Offer::of(site, &balances, host as usize, share)).collect_vec();
        let usual = Offer::median(&offers);
        let by_task = site.demands.needs.iter().map(|need| usual.bulk_by_stock(need)).collect_vec();
        let by_stock = Stock::ALL.map(|stock| by_task.iter().map(|bulks| bulks[stock as usize]).collect_vec());
        let mut bulks = by_task.into_iter().map(largest).collect_vec();
        let scarcest = by_stock.into_iter().enumerate().rev().max_by(|a, b| sum(&a.1).total_cmp(&sum(&b.1)));
        let (stock, mut least_bulks) = scarcest.expect("there are stocks");
        let mut lacks_slots = stock == Stock::Size as usize && !site.spread;
        if let Some(apart) = domains_taken(site).filter(|apart| sum(apart) > sum(&least_bulks)) {
            bulks.iter_mut().zip(&apart).for_each(|(bulk, &domain)| *bulk = bulk.max(domain));
            (least_bulks, lacks_slots) = (apart, false);
        }
        Self { site, offers, usual, bulks, least_bulks, lacks_slots }
    }

    /// Whether seats for tasks with this need would do for nearly all.
    pub fn stands_for_all(&self, need: &Need) -> bool {
        sum(&self.bulks) <= NEARLY_ALIKE * self.usual.bulk(need) * self.bulks.len() as f64
    }

    /// Whether counting slots would overfill hosts, while bulks waste little of them.
    pub fn favours_bulks(&self) -> bool {
        let (slots, least) = (self.site.fill(1) * self.site.line.len() as f64, sum(&self.least_bulks));
        !self.lacks_slots && least > SIMILAR * slots && sum(&self.bulks) <= SIMILAR.powi(2) * least
    }

    /// `by_slots` with bulks for sizes; `None` if that changes nothing.
    pub fn packing(&self, by_slots: Packing) -> Option<Packing> {
        let slots = Resource { need: by_slots.sizes, supply: by_slots.room };
        let (mut room, mut resources) = (self.room(&slots.supply), by_slots.resources);
        // On a full machine, tasks have to fill each other's gaps.
        let (all_room, least, most) = (sum(&room), sum(&self.least_bulks), sum(&self.bulks));
        let regard = if most > all_room.max(least) { (all_room - least) / (most - least) } else { 1.0 };
        let size = |(least, most): (&f64, &f64)| least + regard.max(LEAST_REGARD) * (most - least);
        let sizes = self.least_bulks.iter().zip(&self.bulks).map(size).collect_vec();
        if all_room == 0.0 || (sizes == slots.need && room == slots.supply) {
            return None;
        }
        let stretch = (sum(&sizes) / all_room).max(1.0) * (1.0 + 1e-9);
        room.iter_mut().for_each(|room| *room *= stretch);
        resources.extend((most > all_room && !self.site.spread).then_some(slots));
        Some(Packing { sizes, room, resources })
    }

    /// The bulk that goes on each of the `open` slots: 1 on a usual host, and more or less on others.
    fn room(&self, open: &[f64]) -> Vec<f64> {
        let (needs, mut hosts, mut room) = (&self.site.demands.needs, self.site.hosts().iter(), open.to_vec());
        for (count, offer) in self.offers.iter().dedup_with_count() {
            let sample = (0..SAMPLE).map(|index| &needs[index * needs.len() / SAMPLE]);
            let bulks = sample.map(|need| (self.usual.bulk(need), offer.bulk(need))).filter(|it| it.1.is_finite());
            let (usual, here) = bulks.fold((0.0, 0.0), |sum, next| (sum.0 + next.0, sum.1 + next.1));
            let slots = hosts.by_ref().take(count).flat_map(|&host| self.site.slots_on(host as usize));
            slots.for_each(|&slot| room[slot as usize] *= if here > 0.0 { usual / here } else { 0.0 });
        }
        room
    }
}

/// By task: the slots of a whole domain for those in the largest group that is kept apart, and none for the others.
fn domains_taken(site: &Site) -> Option<Vec<f64>> {
    let bond = site.demands.bonds.all.iter().filter(|bond| !bond.together).max_by_key(|bond| bond.tasks.len())?;
    let domain = site.line.len() as f64 / site.domains(bond.scope, &site.line).unique().count() as f64;
    let mut taken = vec![0.0; site.graph.task_count()];
    bond.tasks.iter().for_each(|&task| taken[task as usize] = domain);
    Some(taken)
}

fn sum(values: &[f64]) -> f64 {
    values.iter().sum()
}

fn largest(amounts: Amounts) -> f64 {
    amounts.into_iter().fold(0.0, f64::max)
}

/// What a host has, as if its NUMA nodes were alike.
#[derive(PartialEq)]
struct Offer {
    slots: f64,
    stocks: Amounts,
    /// The parts that a task's slots should stay within.
    parts: f64,
    /// The NUMA nodes that the memory is divided among.
    memories: f64,
}

impl Offer {
    /// With only a `share` of its slots on offer.
    fn of(site: &Site, balances: &[f64], host: usize, share: f64) -> Self {
        let (slots, mut stocks) = (site.slots_on(host), site.host_stocks(balances, host));
        stocks[Stock::Size as usize] = share * slots.len() as f64;
        Self {
            slots: slots.len() as f64,
            stocks,
            parts: site.split(slots, |slot| (slot.numa, slot.socket)).count() as f64,
            memories: site.machine.hosts()[host].shape.numa_memory.len().max(1) as f64,
        }
    }

    /// Of each amount, among the hosts that have any.
    fn median(offers: &[Self]) -> Self {
        let median = |amount: &dyn Fn(&Self) -> f64| {
            let mut amounts = offers.iter().map(amount).filter(|&amount| amount > 0.0).collect_vec();
            let Some(last) = amounts.len().checked_sub(1) else { return 0.0 };
            *amounts.select_nth_unstable_by(last / 2, f64::total_cmp).1
        };
        Self {
            slots: median(&|offer| offer.slots),
            stocks: Stock::ALL.map(|stock| median(&|offer| offer.stocks[stock as usize])),
            parts: median(&|offer| offer.parts),
            memories: median(&|offer| offer.memories),
        }
    }

    /// The slots that go with each task if the host is full of this need; infinite if it lacks a stock altogether.
    fn bulk(&self, need: &Need) -> f64 {
        largest(self.bulk_by_stock(need))
    }

    fn bulk_by_stock(&self, need: &Need) -> Amounts {
        let whole = |count: f64| if count < 1.0 { count } else { count.floor() };
        let appetite = need.appetite();
        Stock::ALL.map(|stock| {
            let (held, wanted) = (self.stocks[stock as usize], appetite[stock as usize]);
            let within = |parts: f64, held: f64| whole(parts * whole(held / parts / wanted));
            let count = match stock {
                _ if wanted == 0.0 => f64::INFINITY,
                // A share is met on average, with a task more here and a task less there.
                Stock::Size => within(self.parts, self.slots).min(held / wanted),
                Stock::Memory if !need.spills => within(self.memories, held),
                _ => within(1.0, held),
            };
            self.slots / count
        })
    }
}
