//! Host files: Open MPI's `host slots=N`, Hydra's `host:N`, and PBS's one line for each process.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use itertools::Itertools;

use super::counts::{Counts, MAX_CPUS};
use super::{Description, Tally};
use crate::formats::{Source, hostlist};
use crate::machine::{Host, Network};
use crate::{Error, Result};

/// Settings that say how to reach or bind a host, and so do not describe it.
const IGNORED_KEYS: [&str; 7] = ["binding", "ifhn", "user", "username", "port", "map", "membind"];

/// A host, and what its lines grant.
pub(super) struct Grant {
    pub name: String,
    slots: u32,
    /// A lone line with just a name means one process to PBS and Hydra, but every core to Open MPI.
    is_counted: bool,
}

impl Grant {
    pub fn slots(&self) -> Option<u32> {
        self.is_counted.then_some(self.slots)
    }
}

pub(super) fn read(source: &Source) -> Result<Description> {
    let grants = grants(source)?;
    let (mut shapes, mut hosts, mut tally) = (HashMap::new(), Vec::new(), Tally::default());
    let mut notes =
        vec![format!("{} names no sockets or speeds, so each host has like cores in one socket", source.name())];
    let uncounted = hostlist::compress(grants.iter().filter(|grant| !grant.is_counted).map(|grant| &grant.name));
    if !uncounted.is_empty() {
        notes.push(format!("{uncounted}: no count is given, so there is one slot on each; write slots=N for more"));
    }
    for Grant { name, slots, .. } in grants {
        tally.add(1, slots as usize)?;
        let shape = match shapes.entry(slots) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Arc::new(Counts::new(1, slots.max(1), 1).shape()?)),
        };
        hosts.push(Host { max_tasks: Some(slots), ..Host::new(name, shape.clone()) });
    }
    Ok(Description::new(hosts, Network::one_switch(), notes))
}

/// The hosts in the order of their first lines. The lines of one host add up.
pub(super) fn grants(source: &Source) -> Result<Vec<Grant>> {
    let mut lines = Vec::new();
    let uncommented = source.text()?.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
    let numbered = (1..).zip(uncommented).filter(|(_, line)| !line.is_empty());
    let mut line_count = 0;
    for (repeats, (number, line)) in numbered.dedup_by_with_count(|a, b| a.1 == b.1) {
        let grant = parse_line(line).map_err(|error| source.error_on(number, error))?;
        let slots = grant.slots.saturating_mul(repeats.try_into().unwrap_or(u32::MAX));
        lines.push(Grant { slots, ..grant });
        line_count += repeats;
    }
    // PBS can name one host both with and without its domain.
    let short = |name: &str| name.split('.').next().unwrap_or(name).to_lowercase();
    let qualified = lines.iter().map(|line| line.name.to_lowercase()).filter(|name| name.contains('.'));
    let domains = qualified.unique().counts_by(|name| short(&name));
    let (mut grants, mut places) = (Vec::<Grant>::new(), HashMap::new());
    for line in lines {
        let is_unambiguous = domains.get(&short(&line.name)) == Some(&1);
        let key = if is_unambiguous { short(&line.name) } else { line.name.to_lowercase() };
        let place = *places.entry(key).or_insert(grants.len());
        match grants.get_mut(place) {
            Some(grant) => (grant.slots, grant.is_counted) = (grant.slots.saturating_add(line.slots), true),
            None => grants.push(line),
        }
    }
    // Where other hosts are repeated, the file counts by lines.
    if grants.len() < line_count {
        grants.iter_mut().for_each(|grant| grant.is_counted = true);
    }
    Ok(grants)
}

fn parse_line(line: &str) -> Result<Grant> {
    let count = |text: &str| {
        let complaint = || Error::invalid(format!("the count {text:?} is not a whole number from 0 to {MAX_CPUS}"));
        text.parse().ok().filter(|&count| count <= MAX_CPUS).ok_or_else(complaint)
    };
    let line = line.split('=').map(str::trim).join("=");
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or_default();
    let (name, mut slots) = match first.split_once(':') {
        Some((name, rest)) => (name, Some(count(rest.split(':').next().unwrap_or(rest))?)),
        None => (first, None),
    };
    let name = name.rsplit('@').next().unwrap_or(name);
    let is_usual = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    if !name.starts_with(|letter: char| letter.is_ascii_alphanumeric()) || !name.chars().all(is_usual) {
        return Err(Error::invalid(format!("{name:?} is not a host name (the file was read as a host file)")));
    }
    let mut most = None;
    for word in words {
        match word.split_once('=').map(|(key, value)| (key.to_lowercase().replace('-', "_"), value)) {
            Some((key, value)) if ["slots", "slot", "count", "cpu"].contains(&key.as_str()) => {
                slots = Some(count(value)?)
            }
            Some((key, value)) if key == "max_slots" => most = Some(count(value)?),
            Some((key, _)) if IGNORED_KEYS.contains(&key.as_str()) => {}
            _ => {
                return Err(Error::invalid(format!(
                    "{word:?} does not belong in a host file; write HOST slots=N or HOST:N"
                )));
            }
        }
    }
    let slots = slots.or(most);
    Ok(Grant { name: name.into(), slots: slots.unwrap_or(1), is_counted: slots.is_some() })
}
