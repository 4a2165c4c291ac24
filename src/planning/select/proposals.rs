//! Sets of hosts with enough places: those that schedulers choose, and those that promise to be cheaper.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::locality::Locality;
use super::offers::Offers;
use super::tree::Tree;

/// How many sizes of host are tried as the smallest to accept.
const THRESHOLDS: usize = 8;
/// A set of routers is chosen from the nearest with this many times the places that it needs.
const NEARBY: u32 = 3;
/// How many of those are compared at each step.
const CHOICES: usize = 64;

/// Items, each with a number of places or tasks.
type Counted<T> = Vec<(T, u32)>;

/// The first hosts with places, on the first island.
pub(super) fn first_fit(offers: &Offers, tasks: u32) -> Vec<usize> {
    let hosts = (0..offers.places.len()).filter(|&host| offers.places[host] > 0 && offers.island_of[host] == 0);
    in_order(hosts.map(|host| (host, offers.places[host])), tasks).map(|(host, _)| host).collect()
}

/// The fewest leaf switches under the lowest and then fullest switch with room, and the fewest hosts on them.
pub(super) fn best_fit(tree: &Tree, tasks: u32) -> Vec<usize> {
    let (places, hosts) = (tree.places(1), tree.offers.machine.hosts());
    let top =
        tree.groups().filter(|&group| places[group] >= tasks).min_by_key(|&group| (tree.level(group), places[group]));
    let leaves =
        top.into_iter().flat_map(|top| tree.hosts_under(top)).into_group_map_by(|&host| hosts[host].attachment);
    let leaves = leaves.into_iter().sorted().map(|(_, hosts)| {
        let total = hosts.iter().map(|&host| places[host]).sum();
        (hosts, total)
    });
    let chosen = fewest(leaves.collect(), tasks).into_iter();
    let chosen =
        chosen.flat_map(|(hosts, tasks)| fewest(hosts.into_iter().map(|host| (host, places[host])).collect(), tasks));
    chosen.map(|(host, _)| host).collect()
}

/// Fills (item, places) in turn, and gives each its number of tasks.
fn in_order<T>(items: impl Iterator<Item = (T, u32)>, tasks: u32) -> impl Iterator<Item = (T, u32)> {
    items.scan(tasks, |left, (item, places)| {
        let (taken, is_done) = (places.min(*left), *left == 0);
        *left -= taken;
        (!is_done).then_some((item, taken))
    })
}

/// The largest items while none has room for the rest, and then the smallest that has.
fn fewest<T>(items: Vec<(T, u32)>, tasks: u32) -> Vec<(T, u32)> {
    let (mut whole, roomy, rest) = largest_first(items, tasks);
    whole.extend(roomy.into_iter().min_by_key(|&(_, places)| places).map(|(item, _)| (item, rest)));
    whole
}

/// The largest items while none has room for the rest, those that then have room for it, and its size.
fn largest_first<T>(mut items: Vec<(T, u32)>, mut tasks: u32) -> (Counted<T>, Counted<T>, u32) {
    items.sort_by_key(|&(_, places)| Reverse(places));
    let filled = items.iter().take_while(|&&(_, places)| {
        let is_filled = places < tasks;
        tasks -= if is_filled { places } else { 0 };
        is_filled
    });
    let filled = filled.count();
    let mut roomy = items.split_off(filled);
    roomy.retain(|&(_, places)| places >= tasks);
    (items, roomy, tasks)
}

/// Sets of hosts, the one with the lowest estimated cost first. On routers, each is grown around one of `seeds`.
pub(super) fn promising(tree: &Tree, locality: &Locality, tasks: u32, seeds: usize) -> Vec<Vec<usize>> {
    let sizes = tree.offers.places.iter().map(|&places| places.min(tasks)).filter(|&places| places > 0);
    let sizes = sizes.sorted_unstable().dedup().collect_vec();
    let thresholds = (0..THRESHOLDS).map(|step| sizes[step * (sizes.len() - 1) / (THRESHOLDS - 1)]).dedup();
    let shares = thresholds.enumerate().flat_map(|(round, least)| {
        let chooser = Chooser { tree, locality, places: tree.places(least), seeds, round };
        let roots = tree.groups().filter(|&root| tree.is_root(root) && chooser.places[root] >= tasks);
        roots.flat_map(|root| chooser.choices(root, tasks)).collect_vec()
    });
    let ranked = shares.sorted_by(|a, b| a.cost.total_cmp(&b.cost)).map(|share| share.hosts);
    ranked.unique_by(|hosts| hosts.iter().copied().sorted_unstable().collect_vec()).collect()
}

/// Some tasks on some hosts, and the estimated cost of the traffic among them.
struct Share {
    hosts: Vec<usize>,
    tasks: u32,
    cost: f64,
}

struct Chooser<'a> {
    tree: &'a Tree<'a>,
    locality: &'a Locality,
    places: Vec<u32>,
    seeds: usize,
    /// Each round takes other seeds.
    round: usize,
}

impl Chooser<'_> {
    fn children(&self, group: usize) -> Vec<(usize, u32)> {
        let children = self.tree.children(group).iter().map(|&child| (child, self.places[child]));
        children.filter(|&(_, places)| places > 0).collect()
    }

    fn choices(&self, root: usize, tasks: u32) -> Vec<Share> {
        if self.tree.distance(root).is_some() {
            return vec![self.share(root, tasks)];
        }
        let routers = self.children(root);
        let alone = self.cheapest(routers.iter().copied().filter(|&(_, places)| places >= tasks), tasks);
        let step = routers.len().div_ceil(self.seeds);
        let seeds = routers.iter().skip(self.round * step / THRESHOLDS).step_by(step);
        alone.into_iter().chain(seeds.map(|&(seed, _)| self.ball(seed, &routers, tasks))).collect()
    }

    /// Of `nodes` that each have room, the cheapest and then fullest.
    fn cheapest(&self, nodes: impl Iterator<Item = (usize, u32)>, tasks: u32) -> Option<Share> {
        let shares = nodes.map(|(node, places)| (self.share(node, tasks), places));
        shares.min_by(|a, b| a.0.cost.total_cmp(&b.0.cost).then(a.1.cmp(&b.1))).map(|(share, _)| share)
    }

    /// For a host, switch or router with room for `tasks`.
    fn share(&self, node: usize, tasks: u32) -> Share {
        let (offers, kept) = (self.tree.offers, |tasks| self.locality.kept(tasks));
        if node < self.tree.host_count() {
            let (costs, closest) = (offers.machine.costs(), offers.closest_places[node].min(tasks));
            let close = f64::from(tasks / closest) * kept(closest) + kept(tasks % closest);
            return Share { hosts: vec![node], tasks, cost: costs.socket * close + costs.node * (kept(tasks) - close) };
        }
        let (whole, roomy, rest) = largest_first(self.children(node), tasks);
        let whole = whole.into_iter().map(|(child, places)| self.share(child, places));
        self.joined(whole.chain(self.cheapest(roomy.into_iter(), rest)), self.tree.distance(node).unwrap_or(0.0))
    }

    /// Routers around `seed`, each next one the nearest to all those before it.
    fn ball(&self, seed: usize, routers: &[(usize, u32)], tasks: u32) -> Share {
        let machine = self.tree.offers.machine;
        let attachment = |router: usize| (router - self.tree.host_count()) as u32;
        let distance = |a: usize, b: usize| machine.router_distances().between(attachment(a), attachment(b));
        let nearest = routers
            .iter()
            .map(|&(router, places)| Reverse((distance(seed, router).to_bits(), Reverse(places), router)));
        let mut nearest: BinaryHeap<_> = nearest.collect();
        let nearest =
            std::iter::from_fn(|| nearest.pop()).map(|Reverse((_, Reverse(places), router))| (router, places));
        // As (router, places, distance to the tasks so far).
        let mut nearby = in_order(nearest, NEARBY * tasks).map(|(router, places)| (router, places, 0.0)).collect_vec();
        let (mut taken, mut left, mut apart, mut pairs) = (Vec::new(), tasks, 0.0, 0.0);
        nearby.reverse();
        while left > 0 {
            let choices = nearby.len().saturating_sub(CHOICES);
            let Some(next) = nearby[choices..].iter().position_max_by(|a, b| f64::total_cmp(&b.2, &a.2)) else { break };
            let (router, places, far) = nearby.remove(choices + next);
            let share = places.min(left);
            (apart, pairs) = (apart + far * f64::from(share), pairs + f64::from(tasks - left) * f64::from(share));
            taken.push((router, share));
            left -= share;
            let far_from = |other: usize, &(router, share): &(usize, u32)| f64::from(share) * distance(router, other);
            nearby[choices..].iter_mut().for_each(|(other, _, far)| *far += far_from(*other, &(router, share)));
            if let Some((other, _, far)) = choices.checked_sub(1).map(|newcomer| &mut nearby[newcomer]) {
                *far = taken.iter().map(|earlier| far_from(*other, earlier)).sum();
            }
        }
        self.joined(taken.into_iter().map(|(router, tasks)| self.share(router, tasks)), apart / f64::max(pairs, 1.0))
    }

    /// The traffic that stays within no one of `parts` goes `distance`.
    fn joined(&self, parts: impl Iterator<Item = Share>, distance: f64) -> Share {
        let mut all = Share { hosts: Vec::new(), tasks: 0, cost: 0.0 };
        for part in parts {
            all.cost += part.cost - distance * self.locality.kept(part.tasks);
            all.tasks += part.tasks;
            all.hosts.extend(part.hosts);
        }
        all.cost += distance * self.locality.kept(all.tasks);
        all
    }
}
