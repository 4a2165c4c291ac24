//! Scotch target architectures. Terminal numbers are slot numbers, and a terminal's weight is its speed.

use std::str::SplitAsciiWhitespace;
use std::sync::Arc;

use super::{Description, Tally};
use crate::formats::Source;
use crate::machine::{GivenCosts, Host, HostShape, MAX_SLOTS, MAX_SWITCH_LEVELS, Network, Switch, Wire};
use crate::{Error, Result};

const KINDS: [&str; 10] =
    ["cmplt", "cmpltw", "tleaf", "hcub", "mesh2D", "mesh3D", "meshXD", "torus2D", "torus3D", "torusXD"];

pub(super) fn is_target(text: &str) -> bool {
    let mut words = text.split_ascii_whitespace();
    words.next().is_some_and(|first| KINDS.iter().any(|kind| kind.eq_ignore_ascii_case(first)))
        && words.next().is_some_and(|count| count.parse::<u64>().is_ok())
}

pub(super) fn read(source: &Source) -> Result<Description> {
    let text = source.text()?;
    let mut words = Words { source, text, rest: text.split_ascii_whitespace() };
    let kind = words.next("the kind of target")?;
    let lower = kind.to_lowercase();
    let description = match lower.as_str() {
        "cmplt" => tree(&[(words.count("the number of terminals")?, 1.0)])?,
        "cmpltw" => weighted(&mut words)?,
        "tleaf" => {
            let depth = words.number("the number of levels", MAX_SWITCH_LEVELS as u64)?;
            let level = |_| Ok((words.count("a level's fan-out")?, words.amount("a level's link cost")?));
            tree(&(0..depth).map(level).collect::<Result<Vec<_>>>()?)?
        }
        "hcub" => grid(vec![2; words.number("the number of dimensions", 64)? as usize], false)?,
        "mesh2d" | "torus2d" => grid(words.dims(2)?, lower.starts_with('t'))?,
        "mesh3d" | "torus3d" => grid(words.dims(3)?, lower.starts_with('t'))?,
        "meshxd" | "torusxd" => {
            let axes = words.number("the number of dimensions", 64)?;
            grid(words.dims(axes)?, lower.starts_with('t'))?
        }
        _ => return Err(words.error(kind, format!("{kind:?} is none of the targets {}", KINDS.join(", ")))),
    };
    match words.rest.next() {
        Some(extra) => Err(words.error(extra, format!("{extra:?} follows the end of the {kind} target"))),
        None => Ok(description),
    }
}

struct Words<'a> {
    source: &'a Source,
    text: &'a str,
    rest: SplitAsciiWhitespace<'a>,
}

impl<'a> Words<'a> {
    fn error(&self, word: &str, message: String) -> Error {
        self.source.error_at(word.as_ptr().addr() - self.text.as_ptr().addr(), message)
    }

    fn next(&mut self, what: &str) -> Result<&'a str> {
        self.rest.next().ok_or_else(|| self.source.error(format!("the file ends where {what} belongs")))
    }

    fn number(&mut self, what: &str, most: u64) -> Result<u64> {
        let word = self.next(what)?;
        let whole = |number: &f64| number.fract() == 0.0 && (1.0..=most as f64).contains(number);
        let complaint = || format!("{what} is {word:?}, but must be a whole number from 1 to the limit of {most}");
        word.parse().ok().filter(whole).map(|number| number as u64).ok_or_else(|| self.error(word, complaint()))
    }

    fn count(&mut self, what: &str) -> Result<u32> {
        Ok(self.number(what, MAX_SLOTS as u64)? as u32)
    }

    fn amount(&mut self, what: &str) -> Result<f64> {
        Ok(self.number(what, 10u64.pow(15))? as f64)
    }

    fn dims(&mut self, axes: u64) -> Result<Vec<u32>> {
        (0..axes).map(|_| self.count("a dimension")).collect()
    }
}

fn host(index: usize, shape: &Arc<HostShape>, attachment: u32) -> Host {
    Host { attachment, ..Host::new(["t", itoa::Buffer::new().format(index)].concat(), shape.clone()) }
}

fn described(hosts: Vec<Host>, network: Network, costs: GivenCosts) -> Description {
    Description { hosts, costs: costs.complete(&network), network, notes: Vec::new() }
}

/// From `(fan-out, link cost)`, top first. The lowest level is the cores of a host, and costs add up from there.
fn tree(levels: &[(u32, f64)]) -> Result<Description> {
    let (above, cores) = (&levels[..levels.len() - 1], levels[levels.len() - 1]);
    let (mut width, mut switches) = (1usize, Tally::default());
    for &(fan_out, _) in above {
        switches.add(width, 0)?;
        width *= fan_out as usize;
    }
    Tally::default().add(width, cores.0 as usize)?;
    let (mut switches, mut parents) = (Vec::new(), vec![None]);
    for &(fan_out, _) in if above.is_empty() { &[(1, 0.0)] } else { above } {
        let mut children = Vec::new();
        for parent in parents {
            children.extend(std::iter::repeat_n(Some(switches.len() as u32), fan_out as usize));
            switches.push(Switch { name: format!("s{}", switches.len()), parent, uplink: Wire::default() });
        }
        parents = children;
    }
    let shape = Arc::new(HostShape::uniform(1, cores.0, 1.0));
    let hosts = parents.into_iter().flatten().enumerate().map(|(index, switch)| host(index, &shape, switch)).collect();
    let mut sum = cores.1;
    let switch = above.iter().rev().map(|level| {
        sum += level.1;
        sum
    });
    let costs = GivenCosts {
        inside: [None, None, None, Some(cores.1), None],
        switch: switch.collect(),
        ..GivenCosts::default()
    };
    Ok(described(hosts, Network::Switches(switches), costs))
}

fn weighted(words: &mut Words) -> Result<Description> {
    let count = words.count("the number of terminals")?;
    let weights: Vec<f64> = (0..count).map(|_| words.amount("a terminal's weight")).collect::<Result<_>>()?;
    let mut description = tree(&[(count, 1.0)])?;
    let slots = &mut Arc::make_mut(&mut description.hosts[0].shape).slots;
    slots.iter_mut().zip(weights).for_each(|(slot, weight)| slot.speed = weight);
    Ok(description)
}

fn grid(dims: Vec<u32>, wraps: bool) -> Result<Description> {
    let network = Network::Grid { dims, wraps, wire: Wire::default() };
    Tally::default().add(network.attachment_count(), 1)?;
    let shape = Arc::new(HostShape::uniform(1, 1, 1.0));
    let hosts = (0..network.attachment_count()).map(|index| host(index, &shape, index as u32)).collect();
    Ok(described(hosts, network, GivenCosts { hop: Some(1.0), ..GivenCosts::default() }))
}
