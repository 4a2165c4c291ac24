//! A SimGrid platform and host file, on which `smpirun` simulates a placement.
//!
//! Routes are written out pair by pair, so that the simulator's are the prediction's. The cores of a SimGrid host have
//! one speed, so a host with several kinds of core becomes one SimGrid host for each, behind the same NIC.

use std::collections::HashSet;

use itertools::Itertools;

use crate::objective::routing::{COPY_BANDWIDTH, Fabric, require_bandwidths};
use crate::{Error, Machine, Placement, Result};

/// Flop/s of a core of speed 1.
const FLOPS_AT_SPEED_1: f64 = 1e9;
/// The routes grow with the square of this.
const MAX_HOSTS: usize = 1024;
/// Bytes per second of a wire whose bandwidth is not given.
const UNLIMITED: f64 = 1e15;

/// The cores of one speed on one host.
struct SimulatedHost {
    name: String,
    host: usize,
    speed: f64,
    cores: usize,
}

/// The platform of a whole machine, which serves any placement.
pub fn write_platform(machine: &Machine) -> Result<Vec<u8>> {
    require_bandwidths(machine, "a SimGrid platform")?;
    let (fabric, hosts) = (Fabric::new(machine), simulated_hosts(machine)?);
    let (mut used, mut route) = (vec![false; fabric.channel_count()], Vec::new());
    let pairs = hosts.iter().cartesian_product(&hosts);
    for (from, to) in pairs.clone() {
        if fabric.route(from.host, to.host, &mut route) {
            route.iter().for_each(|&channel| used[channel as usize] = true);
        }
    }
    let mut xml = String::from(
        "<?xml version=\"1.0\"?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n\
         <platform version=\"4.1\">\n<zone id=\"rhomap:machine\" routing=\"Full\">\n",
    );
    for SimulatedHost { name, speed, cores, .. } in &hosts {
        xml += &format!("<host id=\"{name}\" speed=\"{}f\" core=\"{cores}\"/>\n", speed * FLOPS_AT_SPEED_1);
    }
    xml +=
        &format!("<link id=\"copy\" bandwidth=\"{COPY_BANDWIDTH}Bps\" latency=\"0s\" sharing_policy=\"FATPIPE\"/>\n");
    for channel in used.iter().positions(|&used| used).map(|channel| channel as u32) {
        let bandwidth = fabric.seconds_per_byte(channel).recip().min(UNLIMITED) as f32;
        let name = fabric.name(channel).replace(" -> ", " to ").replace(|c| !is_plain(c) && !" (),/".contains(c), "_");
        xml += &format!(
            "<link id=\"{channel}\" bandwidth=\"{bandwidth}Bps\" latency=\"{}s\"><prop id=\"name\" value=\"{name}\"/></link>\n",
            fabric.latency(channel)
        );
    }
    for (from, to) in pairs {
        if fabric.route(from.host, to.host, &mut route) {
            xml.extend(["<route src=\"", &from.name, "\" dst=\"", &to.name, "\" symmetrical=\"NO\">"]);
            let mut link = |id: &str| xml.extend(["<link_ctn id=\"", id, "\"/>"]);
            if from.host == to.host && fabric.limits_copies(from.host) {
                link("copy");
            }
            route.iter().for_each(|&channel| link(itoa::Buffer::new().format(channel)));
            xml += "</route>\n";
        }
    }
    Ok((xml + "</zone>\n</platform>\n").into_bytes())
}

/// Line i holds the SimGrid host of rank i.
pub fn write_hosts(machine: &Machine, placement: &Placement) -> Result<Vec<u8>> {
    let hosts = simulated_hosts(machine)?;
    let line = |&slot: &u32| {
        let (host, speed) = (machine.host_of(slot), machine.slot(slot).speed);
        let index = hosts.partition_point(|other| other.host < host || other.host == host && other.speed > speed);
        hosts[index].name.bytes().chain(*b"\n")
    };
    Ok(placement.slots.iter().flat_map(line).collect())
}

/// Whether a character means nothing to XML, or to the shell script that `smpirun` is.
fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "._-".contains(character)
}

/// By host, and fastest first. The fastest cores keep the host's name.
fn simulated_hosts(machine: &Machine) -> Result<Vec<SimulatedHost>> {
    let count = machine.hosts().len();
    if count > MAX_HOSTS {
        return Err(Error::invalid(format!("{count} hosts are past the limit of {MAX_HOSTS} for a SimGrid platform")));
    }
    let (mut hosts, mut names) = (Vec::new(), HashSet::new());
    for (index, host) in machine.hosts().iter().enumerate() {
        let speeds = host.shape.slots.iter().map(|slot| slot.speed).sorted_by(|a, b| b.total_cmp(a));
        for (kind, (cores, speed)) in speeds.dedup_with_count().enumerate() {
            let name = if kind == 0 { host.name.clone() } else { format!("{}.kind{kind}", host.name) };
            if !name.chars().all(is_plain) || !names.insert(name.clone()) {
                return Err(Error::invalid(format!(
                    "SimGrid needs distinct host names of letters, digits, '.', '_' and '-', and {name:?} is not one"
                )));
            }
            hosts.push(SimulatedHost { name, host: index, speed, cores });
        }
    }
    Ok(hosts)
}
