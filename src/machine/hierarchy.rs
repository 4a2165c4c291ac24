//! The machine as nested groups of slots, from which distances follow without a table of pairs.

use std::collections::HashMap;
use std::fmt;

use itertools::Itertools;

use super::meetings::Meetings;
use super::{Costs, Host, HostShape, MAX_SWITCH_LEVELS, Network, Slot, Switch};

/// The closest thing that two slots share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// A core.
    Core,
    /// A last-level cache.
    Cache,
    /// A NUMA node.
    Numa,
    /// A socket.
    Socket,
    /// A host.
    Node,
    /// A switch of this level; 0 is a leaf switch.
    Switch(u8),
    /// A router.
    Router,
    /// Only the network of routers.
    Network,
    /// Nothing: they are on separate islands.
    Nothing,
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Switch(level) => write!(out, "switch{level}"),
            other => out.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}

impl Level {
    pub(crate) const COUNT: usize = MAX_SWITCH_LEVELS + 8;

    /// Its place among all levels, closest first.
    #[inline]
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Core => 0,
            Self::Cache => 1,
            Self::Numa => 2,
            Self::Socket => 3,
            Self::Node => 4,
            Self::Switch(level) => 5 + usize::from(level),
            Self::Router => Self::COUNT - 3,
            Self::Network => Self::COUNT - 2,
            Self::Nothing => Self::COUNT - 1,
        }
    }

    /// The distance of two slots that meet here, unless it depends on their routers.
    pub(crate) fn distance(self, costs: &Costs) -> Option<f64> {
        Some(match self {
            Self::Core => costs.core,
            Self::Cache => costs.cache,
            Self::Numa => costs.numa,
            Self::Socket => costs.socket,
            Self::Node => costs.node,
            Self::Switch(level) => costs.at_switch(level.into()),
            Self::Router => costs.router,
            Self::Network => return None,
            Self::Nothing => f64::INFINITY,
        })
    }
}

/// Either slots that are equally far apart (a leaf), or at least two smaller groups.
#[derive(Debug, Clone)]
pub(crate) struct Group {
    pub level: Level,
    /// Between its slots or its children; `None` if the children are routers.
    pub distance: Option<f64>,
    /// The root is its own parent. Parents come after their children.
    pub parent: u32,
    pub children: Vec<u32>,
    pub slots: Vec<u32>,
    /// The switch or router of its first host.
    pub attachment: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Hierarchy {
    pub groups: Vec<Group>,
    pub leaf_of_slot: Vec<u32>,
    pub meetings: Meetings,
    /// By [`Level::index`]: each level that some group has, and its [`Group::distance`].
    pub levels: Vec<(Level, Option<f64>)>,
}

impl Hierarchy {
    pub(super) fn new(hosts: &[Host], network: &Network, costs: &Costs) -> Self {
        let mut builder = Builder { groups: Vec::new(), costs };
        let mut outlines: HashMap<*const HostShape, Outline> = HashMap::new();
        let mut attached = vec![Vec::new(); network.attachment_count()];
        let mut first_slot = 0;
        for host in hosts {
            let outline = outlines.entry(&raw const *host.shape).or_insert_with(|| Outline::of_host(&host.shape.slots));
            attached[host.attachment as usize].push(builder.add_outline(outline, first_slot, host.attachment));
            first_slot += host.shape.slots.len() as u32;
        }
        match network {
            Network::Switches(switches) => builder.add_switches(switches, attached),
            _ => {
                let routers = attached.into_iter().filter_map(|hosts| builder.join(Level::Router, hosts)).collect();
                builder.join(Level::Network, routers);
            }
        }
        let mut leaf_of_slot = vec![0; first_slot as usize];
        for (leaf, group) in builder.groups.iter().enumerate() {
            group.slots.iter().for_each(|&slot| leaf_of_slot[slot as usize] = leaf as u32);
        }
        let mut levels = vec![(Level::Nothing, Some(f64::INFINITY)); Level::COUNT];
        builder.groups.iter().for_each(|group| levels[group.level.index()] = (group.level, group.distance));
        Self { meetings: Meetings::new(&builder.groups), levels, groups: builder.groups, leaf_of_slot }
    }

    pub(crate) fn root(&self) -> u32 {
        self.groups.len() as u32 - 1
    }

    /// The slots of a group, near ones next to each other.
    pub(crate) fn slots_under(&self, group: u32) -> Vec<u32> {
        let (mut slots, mut pending) = (Vec::new(), vec![group]);
        while let Some(group) = pending.pop() {
            slots.extend(&self.groups[group as usize].slots);
            pending.extend(self.groups[group as usize].children.iter().rev());
        }
        slots
    }
}

/// The groups inside one type of host.
enum Outline {
    Leaf(Level, Vec<u32>),
    Branch(Level, Vec<Outline>),
}

impl Outline {
    fn of_host(slots: &[Slot]) -> Self {
        Self::new(slots, (0..slots.len() as u32).collect(), Level::Node, Level::Socket)
    }

    /// Divides `members`, which share `shared`, by `next` and the levels below it.
    fn new(slots: &[Slot], members: Vec<u32>, shared: Level, next: Level) -> Self {
        let (key, below): (fn(&Slot) -> u32, _) = match next {
            Level::Socket => (|slot| slot.socket, Level::Numa),
            Level::Numa => (|slot| slot.numa, Level::Cache),
            Level::Cache => (|slot| slot.cache, Level::Core),
            Level::Core => (|slot| slot.core, Level::Nothing),
            _ => return Self::Leaf(shared, members),
        };
        let key = |&slot: &u32| key(&slots[slot as usize]);
        let sorted = members.iter().copied().sorted_by_key(key).collect_vec();
        let parts = sorted.chunk_by(|a, b| key(a) == key(b));
        let count = parts.clone().count();
        if count == 1 {
            // A NUMA node or cache as large as what holds it is no level of its own.
            let is_own_level = next == Level::Socket || next == Level::Core;
            Self::new(slots, members, if is_own_level { next } else { shared }, below)
        } else if count == members.len() {
            Self::Leaf(shared, members)
        } else {
            Self::Branch(
                shared,
                parts.sorted_unstable().map(|part| Self::new(slots, part.into(), next, below)).collect(),
            )
        }
    }
}

struct Builder<'a> {
    groups: Vec<Group>,
    costs: &'a Costs,
}

impl Builder<'_> {
    fn add(&mut self, level: Level, children: Vec<u32>, slots: Vec<u32>, attachment: u32) -> u32 {
        let id = self.groups.len() as u32;
        children.iter().for_each(|&child| self.groups[child as usize].parent = id);
        self.groups.push(Group {
            level,
            distance: level.distance(self.costs),
            parent: id,
            children,
            slots,
            attachment,
        });
        id
    }

    fn add_outline(&mut self, outline: &Outline, first_slot: u32, attachment: u32) -> u32 {
        match outline {
            Outline::Leaf(level, slots) => {
                self.add(*level, Vec::new(), slots.iter().map(|slot| first_slot + slot).collect(), attachment)
            }
            Outline::Branch(level, parts) => {
                let children = parts.iter().map(|part| self.add_outline(part, first_slot, attachment)).collect();
                self.add(*level, children, Vec::new(), attachment)
            }
        }
    }

    /// The group of `children`, which is the child itself if there is just one.
    fn join(&mut self, level: Level, children: Vec<u32>) -> Option<u32> {
        let &first = children.first()?;
        let attachment = self.groups[first as usize].attachment;
        Some(if children.len() == 1 { first } else { self.add(level, children, Vec::new(), attachment) })
    }

    fn add_switches(&mut self, switches: &[Switch], mut below: Vec<Vec<u32>>) {
        let levels = switch_levels(switches);
        let mut islands = Vec::new();
        for switch in (0..switches.len()).sorted_by_key(|&switch| levels[switch]) {
            let mut children = std::mem::take(&mut below[switch]);
            children.sort_by_cached_key(|&child| self.first_slot(child));
            let group = self.join(Level::Switch(levels[switch]), children);
            switches[switch].parent.map_or(&mut islands, |parent| &mut below[parent as usize]).extend(group);
        }
        islands.sort_by_cached_key(|&island| self.first_slot(island));
        self.join(Level::Nothing, islands);
    }

    fn first_slot(&self, group: u32) -> u32 {
        let group = &self.groups[group as usize];
        group.children.first().map_or_else(|| group.slots[0], |&child| self.first_slot(child))
    }
}

/// The level of each switch in a tree that has been checked for cycles and depth.
pub(crate) fn switch_levels(switches: &[Switch]) -> Vec<u8> {
    let mut levels = vec![0; switches.len()];
    for start in switches {
        let above = std::iter::successors(start.parent, |&switch| switches[switch as usize].parent);
        for (switch, level) in above.zip(1..) {
            levels[switch as usize] = levels[switch as usize].max(level);
        }
    }
    levels
}
