//! The checks that a description passes before it is a [`Machine`](super::Machine).

use std::collections::HashSet;

use itertools::Itertools;

use super::{Costs, Host, Network};
use crate::{Error, Result};

/// The most slots that a machine may have.
pub const MAX_SLOTS: usize = 1 << 25;
/// The most hosts, and the most switches or routers, that a machine may have.
pub const MAX_HOSTS: usize = 1 << 21;
/// The most levels of switches.
pub const MAX_SWITCH_LEVELS: usize = 64;

const SPEEDS: std::ops::RangeInclusive<f64> = 1e-12..=1e15;
const DISTANCES: std::ops::RangeInclusive<f64> = 0.0..=1e15;

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(complaint())) }
}

pub(super) fn hosts(hosts: &[Host], attachments: usize) -> Result<()> {
    require(!hosts.is_empty(), || "the machine has no hosts".into())?;
    require(hosts.len() <= MAX_HOSTS, || format!("{} hosts are past the limit of {MAX_HOSTS}", hosts.len()))?;
    let slots: usize = hosts.iter().map(|host| host.shape.slots.len()).sum();
    require(slots <= MAX_SLOTS, || format!("{slots} slots are past the limit of {MAX_SLOTS}"))?;
    let mut names = HashSet::with_capacity(hosts.len());
    for Host { name, attachment, .. } in hosts {
        require(names.insert(name), || format!("host {name:?} is listed twice"))?;
        require((*attachment as usize) < attachments, || format!("the network has no place for host {name:?}"))?;
    }
    for Host { name, shape, .. } in hosts.iter().unique_by(|host| &raw const *host.shape) {
        require(!shape.slots.is_empty(), || format!("host {name:?} has no cores"))?;
        for slot in &shape.slots {
            require(SPEEDS.contains(&slot.speed), || {
                format!("host {name:?} has speed {}, but a speed must be from 1e-12 to 1e15", slot.speed)
            })?;
        }
    }
    Ok(())
}

fn distance(value: f64) -> Result<()> {
    require(DISTANCES.contains(&value), || format!("a cost or distance is {value}, but must be from 0 to 1e15"))
}

pub(super) fn costs(costs: &Costs) -> Result<()> {
    let Costs { core, cache, numa, socket, node, switch, router, hop } = costs;
    require(!switch.is_empty(), || "the switch costs are an empty list".into())?;
    [core, cache, numa, socket, node, router, hop].into_iter().chain(switch).try_for_each(|&cost| distance(cost))
}

pub(super) fn network(network: &Network) -> Result<()> {
    let count = network.attachment_count();
    require((1..=MAX_HOSTS).contains(&count), || format!("a network must have 1 to {MAX_HOSTS} switches or routers"))?;
    match network {
        Network::Switches(switches) => {
            let known = |parent: u32| (parent as usize) < count;
            require(switches.iter().all(|switch| switch.parent.is_none_or(known)), || {
                "a switch's parent is unknown".into()
            })?;
            switches.iter().try_for_each(|switch| {
                let mut above = std::iter::successors(switch.parent, |&parent| switches[parent as usize].parent);
                require(above.nth(MAX_SWITCH_LEVELS - 1).is_none(), || {
                    format!("switch {:?} is in a cycle, or more than {MAX_SWITCH_LEVELS} levels deep", switch.name)
                })
            })
        }
        Network::Grid { .. } => Ok(()),
        Network::Links { links, .. } => links.iter().try_for_each(|link| {
            require(link.ends.iter().all(|&end| (end as usize) < count), || "a link names an unknown router".into())?;
            distance(link.hops)
        }),
        Network::Matrix { distances, .. } => {
            require(distances.len() == count * count, || format!("the distance matrix is not {count} by {count}"))?;
            (0..count).flat_map(|a| (0..=a).map(move |b| (a, b))).try_for_each(|(a, b)| {
                let (there, back) = (distances[a * count + b], distances[b * count + a]);
                distance(there)?;
                require(there == back, || {
                    format!("the distance from {a} to {b} is {there}, but {back} the other way")
                })?;
                require(a != b || there == 0.0, || format!("the distance from {a} to itself is {there}, not 0"))
            })
        }
    }
}
