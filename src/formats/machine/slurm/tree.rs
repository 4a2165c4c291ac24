//! Slurm's switches as a tree. Switches of one level above a common child, as in a fat tree, become one.

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use super::Fabric;
use crate::formats::hostlist::{self, Hostlist};
use crate::machine::{MAX_SWITCH_LEVELS, Network, Switch, Wire};

pub(super) struct SwitchLine<'a> {
    pub name: &'a str,
    pub children: Hostlist<'a>,
    pub nodes: Hostlist<'a>,
}

/// The index of the line at fault, and what is wrong.
type Fault = (usize, String);

pub(super) fn fabric(lines: Vec<SwitchLine>) -> Result<Fabric, Fault> {
    let children = children(&lines)?;
    let levels = levels(&lines, &children)?;
    // `above` leads from each line to the top of what has been joined with it so far; `twin` to the line it is one with.
    let (mut above, mut twin) = ((0..lines.len()).collect_vec(), (0..lines.len()).collect_vec());
    let mut parents = vec![None; lines.len()];
    for line in (0..lines.len()).sorted_by_key(|&line| levels[line]) {
        for &child in &children[line] {
            let (top, me) = (find(&mut above, child), find(&mut twin, line));
            if levels[top] == levels[line] {
                (above[me], twin[me]) = (top, top);
            } else {
                (above[top], parents[top]) = (me, Some(me));
            }
        }
    }
    let (mut names, mut ids) = (Vec::<Vec<&str>>::new(), HashMap::new());
    let mut id_of = Vec::with_capacity(lines.len());
    for (index, line) in lines.iter().enumerate() {
        let id = *ids.entry(find(&mut twin, index)).or_insert(names.len());
        names.resize(names.len().max(id + 1), Vec::new());
        names[id].push(line.name);
        id_of.push(id as u32);
    }
    let switch = |names| Switch { name: hostlist::compress(names), parent: None, uplink: Wire::default() };
    let mut switches = names.iter().map(switch).collect_vec();
    for (line, parent) in parents.into_iter().enumerate().filter_map(|(line, parent)| Some((line, parent?))) {
        switches[id_of[line] as usize].parent = Some(id_of[parent]);
    }
    let places = lines.iter().zip(id_of).flat_map(|(line, id)| line.nodes.names().map(move |node| (node, id)));
    Ok(Fabric::new(Network::Switches(switches), places.collect()))
}

fn find(links: &mut [usize], mut at: usize) -> usize {
    while links[at] != at {
        links[at] = links[links[at]];
        at = links[at];
    }
    at
}

fn children(lines: &[SwitchLine]) -> Result<Vec<Vec<usize>>, Fault> {
    let mut by_name = HashMap::new();
    for (index, SwitchLine { name, children, nodes }) in lines.iter().enumerate() {
        if name.is_empty() || name.contains(|c: char| c.is_whitespace() || c == '=') {
            return Err((index, format!("{name:?} is no name for a switch")));
        }
        if by_name.insert(*name, index).is_some() {
            return Err((index, format!("switch {name:?} is defined twice")));
        }
        if children.count() > 0 && nodes.count() > 0 {
            return Err((index, format!("switch {name:?} has both nodes and switches below it")));
        }
    }
    let of_line = |(index, line): (usize, &SwitchLine)| {
        let unknown = |child| (index, format!("switch {:?} has the unknown switch {child:?} below it", line.name));
        line.children.names().map(|child| by_name.get(child.as_str()).copied().ok_or_else(|| unknown(child))).collect()
    };
    lines.iter().enumerate().map(of_line).collect()
}

/// Raises each switch above its children until none moves, which in a cycle never happens.
fn levels(lines: &[SwitchLine], children: &[Vec<usize>]) -> Result<Vec<usize>, Fault> {
    let mut levels = vec![0; lines.len()];
    loop {
        let mut has_moved = false;
        for line in 0..lines.len() {
            let level = children[line].iter().map(|&child| levels[child] + 1).max().unwrap_or(0);
            if level >= MAX_SWITCH_LEVELS {
                let name = &lines[line].name;
                return Err((
                    line,
                    format!("switch {name:?} is in a cycle, or more than {MAX_SWITCH_LEVELS} levels up"),
                ));
            }
            has_moved |= std::mem::replace(&mut levels[line], level) != level;
        }
        if !has_moved {
            return Ok(levels);
        }
    }
}
