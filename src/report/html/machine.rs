//! The machine coloured by load: each slot of a small one, and each host of a large one.

use itertools::Itertools;
use maud::{Markup, html};

use super::layout::colour;
use super::page::{label, scale, shade, squares};
use crate::machine::Network;
use crate::text::{amount, counted};
use crate::{Machine, Placement, TaskGraph};

/// The largest machine whose slots are drawn.
const MOST_HOSTS: usize = 96;
const MOST_SLOTS: usize = 16_384;
/// The most squares for the hosts of a larger one.
const MOST_SQUARES: usize = 8192;
/// Up to this many squares each name their host when pointed at.
const MOST_NAMED: usize = 1024;

/// The machine and its legend. The last shade is a finish of `latest`.
pub(super) fn drawing(graph: &TaskGraph, machine: &Machine, placement: &Placement, latest: f64) -> Markup {
    let mut finishes = vec![None; machine.slot_count()];
    for (task, load) in graph.loads().iter().enumerate() {
        let time = load / machine.slot(placement.slots[task]).speed;
        placement.slots_of(task).for_each(|slot| *finishes[slot as usize].get_or_insert(0.0) += time);
    }
    let view = View { machine, finishes, latest };
    html! {
        @if is_detailed(machine) { (view.by_slot()) } @else { (view.by_host()) }
        div.legend { (scale("0", &amount(latest))) p.scale { span { i.idle {} } "idle" } }
    }
}

/// What the squares of [`drawing`] stand for.
pub(super) fn caption(machine: &Machine) -> String {
    match machine.hosts().len().div_ceil(MOST_SQUARES) {
        _ if is_detailed(machine) => "Each square is a slot, coloured by its load ÷ speed.".into(),
        1 => "Each square is a host, coloured by the mean load ÷ speed of its slots.".into(),
        hosts => format!("Each square is {hosts} hosts, coloured by the mean load ÷ speed of their slots."),
    }
}

fn is_detailed(machine: &Machine) -> bool {
    machine.hosts().len() <= MOST_HOSTS && machine.slot_count() <= MOST_SLOTS
}

struct View<'a> {
    machine: &'a Machine,
    /// By slot; `None` if it has no task.
    finishes: Vec<Option<f64>>,
    latest: f64,
}

impl View<'_> {
    fn by_slot(&self) -> Markup {
        let hosts = self.machine.hosts();
        let switch = |&host: &usize| match self.machine.network() {
            Network::Switches(switches) if switches.len() > 1 => Some(&switches[hosts[host].attachment as usize].name),
            _ => None,
        };
        let by_switch = (0..hosts.len()).sorted_by_key(|host| switch(host).map(|_| hosts[*host].attachment));
        // Pixels for a slot, so that the machine fills about the same area at any size.
        let pitch = (330.0 / (self.machine.slot_count() as f64).sqrt()).clamp(4.0, 17.0).floor();
        html! {
            div.machine {
                @for (switch, members) in &by_switch.chunk_by(switch) {
                    div.switch {
                        @if let Some(name) = switch { h4 { (label(name)) } }
                        @for host in members { (self.host(host, pitch)) }
                    }
                }
            }
        }
    }

    /// Each socket starts a row.
    fn host(&self, host: usize, pitch: f64) -> Markup {
        let (slots, first) = (&self.machine.hosts()[host].shape.slots, self.machine.slots_of(host).start as usize);
        let sockets = slots.chunk_by(|a, b| a.socket == b.socket).map(<[_]>::len).collect_vec();
        let widest = sockets.iter().copied().max().unwrap_or(1);
        let fitting = ((slots.len() as f64 * 4.0).sqrt() as usize).max(4);
        let columns = widest.div_ceil(widest.div_ceil(fitting));
        let (mut cells, mut rows) = (Vec::new(), 0);
        for size in sockets {
            for index in 0..size {
                let finish = self.finishes[first + cells.len()];
                cells.push((index % columns, rows + index / columns, finish.map(|time| shade(time / self.latest))));
            }
            rows += size.div_ceil(columns);
        }
        html! {
            figure.host title=(self.describe(host)) {
                figcaption {
                    i.swatch style={ "background:" (colour(host)) } {}
                    (label(&self.machine.hosts()[host].name))
                }
                svg width=(columns as f64 * pitch) viewBox={ "0 0 " (columns) " " (rows) } role="img"
                    aria-label=(self.describe(host)) { (squares(cells, 0.875)) }
            }
        }
    }

    fn by_host(&self) -> Markup {
        let hosts = self.machine.hosts().len();
        let merged = hosts.div_ceil(MOST_SQUARES);
        let count = hosts.div_ceil(merged);
        let columns = ((count as f64 * 1.5).sqrt() as usize).next_multiple_of(8);
        let cells = (0..count).map(|square| {
            let last = hosts.min((square + 1) * merged) - 1;
            let slots = self.machine.slots_of(square * merged).start as usize..self.machine.slots_of(last).end as usize;
            let total = self.finishes[slots.clone()].iter().flatten().copied().reduce(|sum, time| sum + time);
            (square % columns, square / columns, total.map(|total| shade(total / slots.len() as f64 / self.latest)))
        });
        html! {
            svg.hosts viewBox={ "0 0 " (columns) " " (count.div_ceil(columns)) } role="img"
                aria-label="The hosts by load" {
                (squares(cells, 0.875))
                @for host in (0..hosts).filter(|_| hosts <= MOST_NAMED) {
                    rect x=(host % columns) y=(host / columns) width="1" height="1" { title { (self.describe(host)) } }
                }
            }
        }
    }

    fn describe(&self, host: usize) -> String {
        let finishes = self.machine.slots_of(host).filter_map(|slot| self.finishes[slot as usize]);
        format!(
            "{}: {} of {} in use, largest load ÷ speed {}",
            label(&self.machine.hosts()[host].name),
            finishes.clone().count(),
            counted(self.machine.slots_of(host).len(), "slot"),
            amount(finishes.fold(0.0, f64::max)),
        )
    }
}
