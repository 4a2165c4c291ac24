//! What joins the hosts, and what each step costs.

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
