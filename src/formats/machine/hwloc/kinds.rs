//! The kinds of core in lstopo's XML, and their speeds.

use itertools::Itertools;
use roxmltree::Node;

use super::{Xml, info};
use crate::machine::{Slot, speed_classes};
use crate::{Error, Result};

/// The most kinds of core that a host may have.
const MAX_KINDS: usize = 1024;
/// The guess at how much faster a kind is than the one below it, where the XML gives only their order.
const STEP: f64 = 1.5;

pub(super) struct Kinds {
    /// Each kind's estimated speed, slowest first, in no unit.
    estimates: Vec<f64>,
    of_slot: Vec<usize>,
}

impl Kinds {
    /// A core that no kind holds counts as the slowest.
    pub fn read(xml: &Xml, root: Node, slots: &[Slot]) -> Result<Self> {
        let mut ranked = Vec::new();
        for node in root.children().filter(|node| node.has_tag_name("cpukind")) {
            if ranked.len() == MAX_KINDS {
                return Err(xml.error(node, format!("kinds of core are past the limit of {MAX_KINDS}")));
            }
            let efficiency: Option<i64> = xml.number(node, "forced_efficiency")?;
            ranked.push((efficiency, node, xml.bitmap(node, "cpuset")?.unwrap_or_default()));
        }
        ranked.sort_by_key(|kind| kind.0);
        let estimates = estimates(&ranked.iter().map(|kind| kind.1).collect_vec());
        let kinds = estimates.into_iter().zip(ranked).sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let kind_of = |slot: &Slot| kinds.iter().position(|(_, kind)| kind.2.has(slot.cpus[0])).unwrap_or(0);
        Ok(Self {
            of_slot: slots.iter().map(kind_of).collect(),
            estimates: kinds.iter().map(|kind| kind.0).pad_using(1, |_| 1.0).collect(),
        })
    }

    /// Sets the given speeds. With none, or just one for the slowest of several kinds, it estimates and lists them.
    pub fn set_speeds(&self, slots: &mut [Slot], given: Option<&[f64]>) -> Result<Option<String>> {
        let in_use = self.of_slot.iter().copied().unique().sorted().collect_vec();
        let given = given.unwrap_or(&[1.0]);
        if !given.is_sorted() {
            return Err(Error::invalid("speed must list the kinds of core slowest first"));
        }
        let by_use = match *given {
            [slowest] => {
                // Cores that merely boost a little higher are listed as a kind of their own.
                let classes = speed_classes(&in_use.iter().map(|&kind| self.estimates[kind]).collect_vec());
                classes.iter().map(|class| slowest * (100.0 * class / classes[0]).round() / 100.0).collect_vec()
            }
            _ if given.len() == self.estimates.len() => in_use.iter().map(|&kind| given[kind]).collect(),
            _ if given.len() == in_use.len() => given.into(),
            _ => {
                let (numbers, kinds) = (given.len(), in_use.len());
                return Err(Error::invalid(format!("speed lists {numbers} kinds of core, but the XML has {kinds}")));
            }
        };
        for (slot, kind) in slots.iter_mut().zip(&self.of_slot) {
            slot.speed = by_use[in_use.partition_point(|other| other < kind)];
        }
        let is_estimated = given.len() == 1 && !by_use.iter().all_equal();
        Ok(is_estimated.then(|| by_use.iter().map(|speed| (speed * 1000.0).round() / 1000.0).join(", ")))
    }
}

/// From the best figure that every kind has. `kinds` are in hwloc's order of efficiency.
fn estimates(kinds: &[Node]) -> Vec<f64> {
    let figure = |text: Option<&str>| text?.parse().ok().filter(|figure| (1.0..=1e9).contains(figure));
    let of_all = |name| kinds.iter().map(|&kind| figure(info(kind, name))).collect::<Option<Vec<f64>>>();
    let differing = |figures: &Vec<f64>| !figures.iter().all_equal();
    let work_per_cycle = kinds.iter().map(|&kind| match info(kind, "CoreType") {
        Some("IntelLowPower") => Some((0.7, 1.0)),
        Some("IntelAtom") => Some((1.0, 1.0)),
        Some("IntelCore") => Some((1.6, 1.25)),
        _ => None,
    });
    // For each type of core: its speed against an Atom core's, and the same at equal clocks.
    let types: Option<Vec<(f64, f64)>> = work_per_cycle.collect();
    let clocks = of_all("FrequencyMaxMHz").or_else(|| of_all("FrequencyBaseMHz"));
    let by_type_and_clock = match (types, clocks) {
        (Some(types), Some(clocks)) => Some(types.iter().zip(clocks).map(|(it, clock)| it.1 * clock).collect()),
        (Some(types), None) => Some(types.iter().map(|it| it.0).collect()),
        (None, clocks) => clocks,
    };
    let by_order = || (0..kinds.len()).map(|rank| STEP.powi(rank.min(8) as i32)).collect();
    [of_all("LinuxCapacity"), by_type_and_clock].into_iter().flatten().find(differing).unwrap_or_else(by_order)
}
