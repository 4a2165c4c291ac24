//! Timing each core of this host on a short kernel.

use std::hint::black_box;
use std::time::{Duration, Instant};

use super::affinity;
use crate::machine::Slot;
use crate::{Error, Result};

/// Visits to each core. They are apart in time, so that one burst of other work cannot spoil them all.
const VISITS: usize = 4;
/// Long enough for an idle core to raise its clock.
const VISIT: Duration = Duration::from_millis(8);
/// Few enough for most trials to end without an interruption.
const STEPS: u32 = 20_000;

/// Sets each slot's speed, in millions of steps a second, from its best trial.
pub(super) fn measure(slots: &mut [Slot]) -> Result<()> {
    let before = affinity::get()?;
    slots.iter_mut().for_each(|slot| slot.speed = 0.0);
    let outcome = (0..VISITS).try_for_each(|_| slots.iter_mut().try_for_each(visit));
    outcome.and(affinity::set(&before))
}

fn visit(slot: &mut Slot) -> Result<()> {
    affinity::set(&slot.cpus[..1])
        .map_err(|error| Error::invalid(format!("cannot time CPU {}: {error}", slot.cpus[0])))?;
    let arrival = Instant::now();
    loop {
        let start = Instant::now();
        black_box(kernel(black_box(STEPS)));
        slot.speed = slot.speed.max(f64::from(STEPS) / start.elapsed().as_secs_f64().max(1e-9) / 1e6);
        if arrival.elapsed() >= VISIT {
            return Ok(());
        }
    }
}

/// Independent chains of floating-point and integer work, so that a core's width counts as well as its clock.
fn kernel(steps: u32) -> ([f64; 16], [u64; 4]) {
    let (mut reals, mut integers) = black_box(([1.0; 16], [1u64, 2, 3, 4]));
    for _ in 0..steps {
        for real in &mut reals {
            *real = *real * 0.999 + 0.5;
        }
        for integer in &mut integers {
            *integer = (*integer ^ (*integer >> 7)).wrapping_add(0x9e37_79b9);
        }
    }
    (reals, integers)
}
