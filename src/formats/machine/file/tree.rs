//! The tree of switches that the nodes' `switch` paths spell out.

use std::collections::HashMap;

use super::nodes::Group;
use crate::formats::Source;
use crate::machine::{Host, MAX_SWITCH_LEVELS, Network, Switch, Wire};
use crate::{Error, Result};

/// Hangs each host on its switch. A switch's name is its whole path.
pub(super) fn from_paths(groups: &[Group], hosts: &mut [Host], source: &Source) -> Result<Network> {
    if groups.iter().all(|(table, _)| table.get_ref().switch.is_none()) {
        return Ok(Network::one_switch());
    }
    let (mut switches, mut known) = (Vec::<Switch>::new(), HashMap::new());
    for (table, members) in groups {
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
        let lacking = || source.error_at(table.span().start, "these nodes have no switch, though others do");
        let leaf = leaf.flatten().ok_or_else(lacking)?;
        hosts[members.clone()].iter_mut().for_each(|host| host.attachment = leaf);
    }
    Ok(Network::Switches(switches))
}
