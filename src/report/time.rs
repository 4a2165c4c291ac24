//! A predicted time in a few lines.

use crate::objective::{LinkKind, Prediction};
use crate::text::{amount, counted};

/// A time for people: `1.5 us`, `20 ms`, `12 min` or `2.5 h`.
pub(super) fn duration(seconds: f64) -> String {
    let (size, unit) = unit_for(seconds);
    format!("{} {unit}", amount(seconds / size))
}

/// The unit that suits a time, as its seconds and its name.
pub(super) fn unit_for(seconds: f64) -> (f64, &'static str) {
    const UNITS: [(f64, f64, &str); 5] =
        [(7200.0, 3600.0, "h"), (120.0, 60.0, "min"), (1.0, 1.0, "s"), (1e-3, 1e-3, "ms"), (1e-9, 1e-6, "us")];
    let (_, size, unit) = UNITS.into_iter().find(|unit| seconds >= unit.0).unwrap_or((0.0, 1.0, "s"));
    (size, unit)
}

/// The summary's `(label, text)` lines.
pub(super) fn lines(time: &Prediction) -> Vec<(&'static str, String)> {
    let parts = if time.compute_seconds > 0.0 {
        let [compute, exchange] = [time.compute_seconds, time.communication_seconds].map(duration);
        format!("{compute} computing, then {exchange} communicating")
    } else {
        "communication alone; --time-per-load adds computing".into()
    };
    let mut lines = vec![("time", format!("{} a step ({parts})", duration(time.step_seconds)))];
    if time.steps > 1 {
        lines.push(("", format!("{} for {}", duration(time.total_seconds), counted(time.steps as usize, "step"))));
    }
    if let Some((block, cyclic)) = time.block_step_seconds.zip(time.cyclic_step_seconds) {
        lines.push((
            "",
            format!("a step in block order takes {}, and in cyclic order {}", duration(block), duration(cyclic)),
        ));
    }
    if time.step_seconds > 0.0 {
        lines.push(("limit", format!("the bottleneck is {}", time.bottleneck)));
    }
    let busiest = [LinkKind::Nic, LinkKind::Uplink, LinkKind::Link].into_iter();
    let busiest = busiest.filter_map(|kind| time.links.iter().find(|link| link.kind == kind));
    lines.extend(busiest.map(|link| {
        let busy = match link.seconds {
            0.0 => "no bandwidth is given, so it is taken to have no limit".into(),
            _ => format!("busy for {:.0}% of it", 100.0 * link.utilisation),
        };
        ("busiest", format!("{}: {} bytes a step, {busy}", link.name, amount(link.bytes)))
    }));
    lines
}
