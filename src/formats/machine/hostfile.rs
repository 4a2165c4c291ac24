//! Host files: Open MPI's `host slots=N`, Hydra's `host:N`, and PBS's one line for each process.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use super::counts::{Counts, MAX_CPUS};
use super::{Description, Tally};
use crate::formats::table::header::is_among;
use crate::formats::{Source, hostlist, numbers};
use crate::machine::{Host, Network};
use crate::{Error, Result};

/// Settings that say how to reach or bind a host, and so do not describe it.
const IGNORED_KEYS: [&str; 7] = ["binding", "ifhn", "user", "username", "port", "map", "membind"];
/// What the heading of a list of hosts may be.
const HEADINGS: &[&str] = &["host", "hosts", "hostname", "hostnames", "hostfile", "node", "nodes", "nodelist", "name"];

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
    grants.iter().try_for_each(|grant| tally.add(1, grant.slots as usize))?;
    let mut notes =
        vec![format!("{} names no sockets or speeds, so each host has like cores in one socket", source.name())];
    let uncounted = hostlist::compress(grants.iter().filter(|grant| !grant.is_counted).map(|grant| &grant.name));
    if !uncounted.is_empty() {
        notes.push(format!("{uncounted}: no count is given, so there is one slot on each; write slots=N for more"));
    }
    for Grant { name, slots, .. } in grants {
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
    let uncommented = source.text()?.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
    let numbered = (1..).zip(uncommented).filter(|(_, line)| !line.is_empty());
    let first_line = numbered.clone().next().map_or(1, |(number, _)| number);
    let lines = numbered.map(|(number, line)| parse_line(line).map_err(|error| source.error_on(number, error)));
    let lines: Vec<(&str, Option<u32>)> = lines.try_collect()?;
    let mut domains = HashMap::new();
    for name in lines.iter().map(|line| lower(line.0)).filter(|name| name.contains('.')) {
        let only = domains.entry(short(&name).to_owned()).or_insert_with(|| Some(name.clone()));
        only.take_if(|only| *only != name);
    }
    let (mut grants, mut places) = (Vec::<Grant>::new(), HashMap::with_capacity(lines.len()));
    for &(name, slots) in &lines {
        // PBS can name one host both with and without its domain.
        let key = domains.get(short(&lower(name))).and_then(Option::as_deref).map_or_else(|| lower(name), Cow::from);
        let place = *places.entry(key).or_insert(grants.len());
        match grants.get_mut(place) {
            Some(grant) => (grant.slots, grant.is_counted) = (grant.slots.saturating_add(slots.unwrap_or(1)), true),
            None => grants.push(Grant { name: name.into(), slots: slots.unwrap_or(1), is_counted: slots.is_some() }),
        }
    }
    if let [first @ Grant { is_counted: false, .. }, _, ..] = &grants[..]
        && is_among(&first.name, HEADINGS)
    {
        let message = format!("{0:?} could be a heading or a host; write # {0} or {0} slots=N", first.name);
        return Err(source.error_on(first_line, message));
    }
    // Where other hosts are repeated, the file counts by lines.
    if grants.len() < lines.len() {
        grants.iter_mut().for_each(|grant| grant.is_counted = true);
    }
    Ok(grants)
}

fn lower(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) { name.to_ascii_lowercase().into() } else { name.into() }
}

fn short(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// A host's name, and its count if it has one.
fn parse_line(line: &str) -> Result<(&str, Option<u32>)> {
    let count = |text: &str| {
        let complaint = || Error::invalid(format!("the count {text:?} is not a whole number from 0 to {MAX_CPUS}"));
        let count = numbers::parse(text.as_bytes()).and_then(numbers::whole);
        count.filter(|&count| count <= MAX_CPUS as usize).map(|count| count as u32).ok_or_else(complaint)
    };
    let (first, mut rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let (name, mut slots) = match first.split_once(':') {
        Some((name, rest)) => (name, Some(count(rest.split(':').next().unwrap_or(rest))?)),
        None => (first, None),
    };
    let name = name.rsplit('@').next().unwrap_or(name);
    let is_usual = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    if is_number || !name.starts_with(|letter: char| letter.is_ascii_alphanumeric()) || !name.chars().all(is_usual) {
        return Err(Error::invalid(format!("{name:?} is not a host name (the file was read as a host file)")));
    }
    let mut most = None;
    while !rest.is_empty() {
        let stray = |word: &str| {
            Error::invalid(format!("{:?} does not belong in a host file; write HOST slots=N or HOST:N", word.trim()))
        };
        let (key, after) = rest.split_once('=').ok_or_else(|| stray(rest))?;
        let value;
        (value, rest) = after.trim_start().split_once(char::is_whitespace).unwrap_or((after.trim_start(), ""));
        match &*lower(key.trim()) {
            "slots" | "slot" | "count" | "cpu" if slots.is_some() => {
                return Err(Error::invalid(format!("{name} is given two counts on this line")));
            }
            "slots" | "slot" | "count" | "cpu" => slots = Some(count(value)?),
            "max_slots" | "max-slots" => most = Some(count(value)?),
            key if IGNORED_KEYS.contains(&key) => {}
            _ => return Err(stray(key)),
        }
    }
    Ok((name, slots.or(most)))
}
