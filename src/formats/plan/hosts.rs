//! Host names as people and launchers vary them.

use foldhash::{HashMap, HashMapExt};

use crate::Machine;

/// A host name without its domain. An IP address has none.
fn short_name(name: &str) -> &str {
    match name.split_once('.') {
        Some((short, _)) if name.parse::<std::net::IpAddr>().is_err() => short,
        _ => name,
    }
}

/// Finds hosts by name, in any letter case and with or without the domain where that is unambiguous.
pub(super) struct HostFinder<'a> {
    machine: &'a Machine,
    exact: HashMap<&'a str, usize>,
    by_short_name: HashMap<String, Option<usize>>,
}

impl<'a> HostFinder<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        let names = machine.hosts().iter().map(|host| host.name.as_str()).zip(0..);
        let mut by_short_name = HashMap::new();
        for (name, index) in names.clone() {
            let entry = by_short_name.entry(short_name(name).to_ascii_lowercase());
            entry.and_modify(|host| *host = None).or_insert(Some(index));
        }
        Self { machine, exact: names.collect(), by_short_name }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied().or_else(|| {
            let host = (*self.by_short_name.get(&short_name(name).to_ascii_lowercase())?)?;
            same_host(name, &self.machine.hosts()[host].name).then_some(host)
        })
    }
}

/// Whether two names differ at most in letter case and in one's lack of a domain.
pub(crate) fn same_host(a: &str, b: &str) -> bool {
    [(a, b), (short_name(a), b), (a, short_name(b))].iter().any(|(a, b)| a.eq_ignore_ascii_case(b))
}
