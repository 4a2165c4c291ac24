//! The tree of switches that the nodes' `switch` paths spell out.

use foldhash::{HashMap, HashMapExt};

use super::nodes::Group;
use super::{Context, check_case};
use crate::formats::hostlist;
use crate::machine::{Host, MAX_SWITCH_LEVELS, Network, Switch, Wire};
use crate::{Error, Result};

/// Hangs each host on its switch. A switch's name is its whole path.
pub(super) fn from_paths(groups: &[Group], hosts: &mut [Host], context: &mut Context) -> Result<Network> {
    let source = context.source;
    if groups.iter().all(|(table, _)| table.get_ref().switch.is_none()) {
        return Ok(Network::one_switch());
    }
    let (mut switches, mut known) = (Vec::<Switch>::new(), HashMap::new());
    let mut pathless = Vec::new();
    for group @ (table, members) in groups {
        let leaf = source.field(&table.get_ref().switch, |path| {
            let steps: Vec<&str> = path.trim_matches('/').split('/').map(str::trim).collect();
            if steps.contains(&"") || steps.len() > MAX_SWITCH_LEVELS {
                return Err(Error::invalid(format!(
                    "switch must be a path of 1 to {MAX_SWITCH_LEVELS} names, like \"spine/leaf1\""
                )));
            }
            let mut parent = None;
            for (depth, step) in steps.iter().enumerate() {
                parent = Some(*known.entry((parent, *step)).or_insert_with(|| {
                    switches.push(Switch { name: steps[..=depth].join("/"), parent, uplink: Wire::default() });
                    switches.len() as u32 - 1
                }));
            }
            Ok(parent)
        })?;
        match leaf.flatten() {
            Some(leaf) => hosts[members.clone()].iter_mut().for_each(|host| host.attachment = leaf),
            None => pathless.push(group),
        }
    }
    check_case("switches", switches.iter().map(|switch| switch.name.as_str()))?;
    if let Some((table, _)) = pathless.first() {
        // The first switch is a top one. Only if it is the sole top, and no leaf, is there a place for one more leaf.
        if switches.len() == 1 || switches[1..].iter().any(|switch| switch.parent.is_none()) {
            return Err(source.error_at(table.span().start, "these nodes have no switch, though others do"));
        }
        let members = || pathless.iter().flat_map(|group| group.1.clone());
        members().for_each(|host| hosts[host].attachment = switches.len() as u32);
        let (names, top) = (hostlist::compress(members().map(|host| &hosts[host].name)), &switches[0].name);
        context
            .notes
            .push(format!("{names}: no switch is given, so they share a leaf switch of their own under {top}"));
        switches.push(Switch { name: format!("{top}/(others)"), parent: Some(0), uplink: Wire::default() });
    }
    Ok(Network::Switches(switches))
}
