//! What joins the hosts, and what each step costs.

use std::borrow::Cow;

use itertools::Itertools;

use super::MAX_TABLED_ROUTERS;
use crate::{Error, Result};

/// The most links that a dragonfly may have.
const MAX_LINKS: usize = 1 << 20;

/// What joins the hosts. [`Host::attachment`](super::Host::attachment) indexes its switches or routers.
#[derive(Debug, Clone, PartialEq)]
pub enum Network {
    /// A tree of switches. Several roots are islands that cannot reach each other.
    Switches(Vec<Switch>),
    /// Routers in a mesh or torus, the first axis counting fastest.
    Grid {
        /// Routers along each axis.
        dims: Vec<u32>,
        /// Whether the axes close into rings.
        wraps: bool,
        /// Each link.
        wire: Wire,
    },
    /// Routers joined by any links. Traffic takes the path of fewest hops.
    Links {
        /// The routers' names.
        routers: Vec<String>,
        /// The links, each usable both ways.
        links: Vec<Link>,
    },
    /// The distance between each two of `size` routers, row by row, taken as it is.
    Matrix {
        /// The number of routers.
        size: usize,
        /// Symmetric, with zeros on the diagonal.
        distances: Vec<f64>,
    },
}

impl Network {
    /// One switch for all hosts.
    pub fn one_switch() -> Self {
        Self::Switches(vec![Switch { name: "switch".into(), parent: None, uplink: Wire::default() }])
    }

    /// The number of switches or routers.
    pub fn attachment_count(&self) -> usize {
        match self {
            Self::Switches(switches) => switches.len(),
            Self::Grid { dims, .. } => dims.iter().fold(1, |count, &dim| count.saturating_mul(dim as usize)),
            Self::Links { routers, .. } => routers.len(),
            Self::Matrix { size, .. } => *size,
        }
    }

    /// What reports call a switch or router: its name, its coordinates or its number.
    pub fn attachment_name(&self, attachment: u32) -> String {
        match self {
            Self::Switches(switches) => switches[attachment as usize].name.clone(),
            Self::Links { routers, .. } => routers[attachment as usize].clone(),
            Self::Matrix { .. } => format!("router {attachment}"),
            Self::Grid { dims, .. } => {
                let coordinate = |rest: &mut u32, dim: &u32| Some(std::mem::replace(rest, *rest / dim) % dim);
                format!("({})", dims.iter().scan(attachment, coordinate).format(","))
            }
        }
    }

    /// Refuses what [`Machine::new`](super::Machine::new) would.
    pub(crate) fn check(&self) -> Result<()> {
        super::validate::network(self)
    }

    /// Every uplink, as `[switch, parent]`, or every link between routers. A matrix names none.
    pub fn links(&self) -> Cow<'_, [Link]> {
        let link = |ends, wire| Link { ends, hops: 1.0, wire };
        match self {
            Self::Switches(switches) => {
                (0..).zip(switches).filter_map(|(id, switch)| Some(link([id, switch.parent?], switch.uplink))).collect()
            }
            Self::Grid { dims, wraps, wire } => {
                let (mut links, mut stride) = (Vec::new(), 1);
                for &dim in dims {
                    for router in 0..self.attachment_count() as u32 {
                        if router / stride % dim + 1 < dim {
                            links.push(link([router, router + stride], *wire));
                        } else if *wraps && dim > 2 {
                            links.push(link([router, router - (dim - 1) * stride], *wire));
                        }
                    }
                    stride *= dim;
                }
                links.into()
            }
            Self::Links { links, .. } => links.into(),
            Self::Matrix { .. } => Cow::default(),
        }
    }

    /// The routers and links of a dragonfly. Router `r` of group `g` is named `g{g}r{r}`.
    pub fn dragonfly(dragonfly: &Dragonfly) -> Result<Self> {
        let &Dragonfly { groups, routers_per_group: size, global_links, global_hops, local, global } = dragonfly;
        let pairs = |count: u32| f64::from(count) * (f64::from(count) - 1.0) / 2.0;
        if groups.min(size).min(global_links) == 0
            || groups.saturating_mul(size) as usize > MAX_TABLED_ROUTERS
            || f64::from(groups) * pairs(size) + pairs(groups) * f64::from(global_links) > MAX_LINKS as f64
        {
            return Err(Error::invalid(format!(
                "a dragonfly needs counts of at least 1, within {MAX_TABLED_ROUTERS} routers and {MAX_LINKS} links"
            )));
        }
        let mut links = Vec::new();
        for group in 0..groups {
            let members = (group * size..(group + 1) * size).tuple_combinations();
            links.extend(members.map(|(a, b)| Link { ends: [a, b], hops: 1.0, wire: local }));
        }
        // A group deals its global links out to its routers in turn, starting with those to the next group.
        let gate = |from, to, copy| from * size + (((to + groups - from) % groups - 1) * global_links + copy) % size;
        for ((a, b), copy) in (0..groups).tuple_combinations().cartesian_product(0..global_links) {
            links.push(Link { ends: [gate(a, b, copy), gate(b, a, copy)], hops: global_hops, wire: global });
        }
        let routers = (0..groups * size).map(|router| format!("g{}r{}", router / size, router % size)).collect();
        Ok(Self::Links { routers, links })
    }
}

/// Groups of routers that are all linked to each other, with links between every two groups.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dragonfly {
    /// The number of groups.
    pub groups: u32,
    /// The routers in each group.
    pub routers_per_group: u32,
    /// The links between each two groups.
    pub global_links: u32,
    /// How many hops a link between groups counts as.
    pub global_hops: f64,
    /// Each link within a group.
    pub local: Wire,
    /// Each link between groups.
    pub global: Wire,
}

/// A switch in a tree. Its level is 0 with no switch below it, or else one more than its highest child's.
#[derive(Debug, Clone, PartialEq)]
pub struct Switch {
    /// Its name.
    pub name: String,
    /// The switch above it.
    pub parent: Option<u32>,
    /// The wire to the switch above it.
    pub uplink: Wire,
}

/// A link between two routers.
#[derive(Debug, Clone, PartialEq)]
pub struct Link {
    /// The routers.
    pub ends: [u32; 2],
    /// How many hops it counts as.
    pub hops: f64,
    /// Its speed.
    pub wire: Wire,
}

/// The speed of a connection, as far as it is known.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Wire {
    /// Bytes per second, each way.
    pub bandwidth: Option<f64>,
    /// Seconds.
    pub latency: Option<f64>,
}

/// The cost of one unit of traffic, by the closest thing that both ends share.
#[derive(Debug, Clone, PartialEq)]
pub struct Costs {
    /// A core, for its hardware threads.
    pub core: f64,
    /// A last-level cache that is smaller than its NUMA node.
    pub cache: f64,
    /// A NUMA node that is smaller than its socket.
    pub numa: f64,
    /// A socket.
    pub socket: f64,
    /// A host.
    pub node: f64,
    /// A switch, by level. Each level past the last costs twice the one below.
    pub switch: Vec<f64>,
    /// A router, for its hosts.
    pub router: f64,
    /// One hop between routers.
    pub hop: f64,
}

impl Default for Costs {
    fn default() -> Self {
        Self {
            core: 0.25,
            cache: 0.5,
            numa: 0.75,
            socket: 1.0,
            node: 4.0,
            switch: vec![20.0, 50.0],
            router: 10.0,
            hop: 20.0,
        }
    }
}

impl Costs {
    /// The cost of sharing a switch of `level`.
    pub fn at_switch(&self, level: usize) -> f64 {
        let given = level.min(self.switch.len() - 1);
        self.switch[given] * 2f64.powi((level - given) as i32)
    }
}
