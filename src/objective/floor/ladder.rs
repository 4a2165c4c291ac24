//! A machine as the floor sees it: for each stretch of distances, how much fits within that distance.

use itertools::Itertools;

use super::Sizes;
use crate::graph::are_whole;
use crate::limits::LoadLimit;
use crate::machine::hierarchy::Hierarchy;
use crate::machine::{Level, Network};
use crate::{Machine, TaskGraph};

/// The most hops of a mesh or torus that are told apart.
const MOST_HOPS: usize = 256;
/// Nanoseconds to sort one entry of a table of distances.
const SORTING_WORK: f64 = 20.0;

/// The distances from some t up to t + `rise`, at none of which two slots lie but t itself.
pub(super) struct Rung {
    pub rise: f64,
    /// The most that fits within t of one slot. It never falls from one rung to the next.
    pub reach: f64,
    /// The machine falls into parts that are further than t apart. These are their loads if the largest fill first.
    /// It is empty if there are no such parts.
    pub parts: Vec<f64>,
}

/// The rungs from distance 0 up, as long as the job does not fit within reach.
pub(super) fn rungs(
    graph: &TaskGraph,
    machine: &Machine,
    limit: &LoadLimit,
    sizes: Sizes,
    work: &mut f64,
) -> Vec<Rung> {
    let hierarchy = machine.hierarchy();
    let capacities = Capacities::new(graph, machine, limit, sizes);
    let total: f64 = (0..graph.task_count()).map(|task| sizes.of(task)).sum();
    let root = &hierarchy.groups[hierarchy.root() as usize];
    let (mut routers, mut balls) = (Vec::new(), Vec::new());
    if root.level == Level::Network {
        routers = root.children.iter().map(|&child| capacities.groups[child as usize]).collect();
        routers.sort_unstable_by(|a, b| b.total_cmp(a));
        balls = router_balls(machine, work);
    }
    let fixed = hierarchy.groups.iter().filter_map(|group| group.distance).map(f64::to_bits).dedup().unique();
    let distances = fixed.map(f64::from_bits).chain(balls.iter().map(|ball| ball.0)).chain([0.0]);
    let distances = distances.filter(|distance| distance.is_finite()).sorted_by(f64::total_cmp).dedup();
    let rung = |(from, to): (f64, f64)| {
        let (reach, parts) = match balls[..balls.partition_point(|ball| ball.0 <= from)].last() {
            Some(&(_, count)) => (routers.iter().take(count).sum(), Vec::new()),
            None => {
                let parts = capacities.parts(hierarchy, from);
                (parts[0], filled(parts, total))
            }
        };
        Rung { rise: to - from, reach, parts }
    };
    distances.tuple_windows().map(rung).take_while(|rung| rung.reach < total).collect()
}

/// What fits on each slot and in each group of the hierarchy.
///
/// Every free slot counts, not only those that the search would take, since a placement from elsewhere may use any.
struct Capacities {
    slots: Vec<f64>,
    groups: Vec<f64>,
}

impl Capacities {
    fn new(graph: &TaskGraph, machine: &Machine, limit: &LoadLimit, sizes: Sizes) -> Self {
        let lightest = graph.loads().iter().copied().fold(f64::INFINITY, f64::min);
        let is_in_units = !limit.exclusive && are_whole(graph.loads());
        let capacity = |speed: f64| match (sizes, limit.room(speed) * (1.0 + 1e-10)) {
            (_, room) if room < lightest => 0.0,
            _ if limit.exclusive => 1.0,
            (Sizes::Alike, room) => (room / lightest).floor().min(graph.task_count() as f64),
            (Sizes::Loads(_), room) if is_in_units => room.floor(),
            (Sizes::Loads(_), room) => room,
        };
        let (mut slots, mut granted) = (Vec::with_capacity(machine.slot_count()), Vec::new());
        for host in machine.hosts() {
            let first = slots.len();
            let is_free = |core| !host.drained && !host.reserved_cores.contains(&core);
            slots.extend(
                host.shape.slots.iter().map(|slot| if is_free(slot.core) { capacity(slot.speed) } else { 0.0 }),
            );
            let on_so_many = |count| f64::from(count) * slots[first..].iter().copied().fold(0.0, f64::max);
            granted.push(host.max_tasks.map_or(f64::INFINITY, on_so_many));
        }
        let (mut groups, mut hosts) = (Vec::new(), Vec::new());
        for group in &machine.hierarchy().groups {
            let host =
                group.slots.first().map_or_else(|| hosts[group.children[0] as usize], |&slot| machine.host_of(slot));
            let own: f64 = group.slots.iter().map(|&slot| slots[slot as usize]).sum();
            let sum = own + group.children.iter().map(|&child| groups[child as usize]).sum::<f64>();
            groups.push(if group.level <= Level::Node { sum.min(granted[host]) } else { sum });
            hosts.push(host);
        }
        Self { slots, groups }
    }

    /// The capacities, largest first, of the largest groups in which two children or slots are within `distance`.
    fn parts(&self, hierarchy: &Hierarchy, distance: f64) -> Vec<f64> {
        let (mut parts, mut pending) = (Vec::new(), vec![hierarchy.root()]);
        while let Some(index) = pending.pop() {
            let group = &hierarchy.groups[index as usize];
            if group.distance.is_some_and(|own| own <= distance) {
                parts.push(self.groups[index as usize]);
            } else {
                parts.extend(group.slots.iter().map(|&slot| self.slots[slot as usize]));
                pending.extend(&group.children);
            }
        }
        parts.sort_unstable_by(|a, b| b.total_cmp(a));
        parts
    }
}

fn filled(mut parts: Vec<f64>, total: f64) -> Vec<f64> {
    let mut left = total;
    parts.retain_mut(|part| {
        *part = part.min(left);
        left -= *part;
        *part > 1e-9 * total
    });
    parts
}

/// Ascending `(distance, routers)`: from that distance up to the next, no router has more within it, itself included.
fn router_balls(machine: &Machine, work: &mut f64) -> Vec<(f64, usize)> {
    let hierarchy = machine.hierarchy();
    let (routers, hop) = (&hierarchy.groups[hierarchy.root() as usize].children, machine.costs().hop);
    let sorting = SORTING_WORK * (routers.len() as f64).powi(2);
    let least = |distances: &mut dyn Iterator<Item = f64>| vec![(distances.fold(f64::INFINITY, f64::min), usize::MAX)];
    match machine.network() {
        Network::Grid { dims, .. } => grid_balls(dims, hop),
        Network::Links { links, .. } if sorting > *work => least(&mut links.iter().map(|link| link.hops * hop)),
        Network::Matrix { size, distances } if sorting > *work => {
            least(&mut (0..*size).flat_map(|row| &distances[row * size..][..row]).copied())
        }
        _ => {
            *work -= sorting;
            let mut nearest = vec![f64::INFINITY; routers.len() - 1];
            for &from in routers {
                let row = routers.iter().filter(|&&to| to != from).map(|&to| machine.group_separation(from, to).1);
                nearest
                    .iter_mut()
                    .zip(row.sorted_unstable_by(f64::total_cmp))
                    .for_each(|(least, own)| *least = least.min(own));
            }
            nearest.into_iter().zip(2..).coalesce(|a, b| if a.0 == b.0 { Ok(b) } else { Err((a, b)) }).collect()
        }
    }
}

/// No router of a mesh has more within a distance than one of a torus.
fn grid_balls(dims: &[u32], hop: f64) -> Vec<(f64, usize)> {
    let mut counts = vec![1usize];
    for &dim in dims {
        let mut wider = vec![0; (counts.len() + dim as usize / 2).min(MOST_HOPS)];
        for hops in (1..=dim as usize).map(|position| position / 2).take_while(|&hops| hops < MOST_HOPS) {
            wider[hops..].iter_mut().zip(&counts).for_each(|(sum, count)| *sum += count);
        }
        counts = wider;
    }
    let within = counts.iter().scan(0, |sum, count| {
        *sum += count;
        Some(*sum)
    });
    let mut balls = (0..).zip(within).skip(1).map(|(hops, routers)| (f64::from(hops) * hop, routers)).collect_vec();
    if let Some(last) = balls.last_mut() {
        last.1 = usize::MAX;
    }
    balls
}
