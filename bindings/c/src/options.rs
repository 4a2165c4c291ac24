//! How to plan, and when to stop.

use std::ffi::c_char;

use rhomap::formats::choice;
use rhomap::{Options, Result, Stop};

use crate::arguments::{required, text};
use crate::status::{RhomapStatus, guard};

/// The settings of planning calls. A NULL for them means the defaults.
#[derive(Default)]
pub struct RhomapOptions {
    options: Options,
    seconds: Option<f64>,
}

impl RhomapOptions {
    /// The options of a call that starts now.
    pub(crate) fn start(given: Option<&Self>) -> Result<Options> {
        let Some(Self { options, seconds }) = given else { return Ok(Options::default()) };
        let mut options = options.clone();
        options.stop = options.stop.after(seconds.unwrap_or(f64::INFINITY))?;
        Ok(options)
    }
}

fn set(options: Option<&mut RhomapOptions>, change: impl FnOnce(&mut Options)) -> Result<()> {
    required("options", options).map(|given| change(&mut given.options))
}

/// The defaults: the "default" preset, an imbalance of 0.03, seed 0, the calling thread alone, and no deadline.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_options_new() -> Box<RhomapOptions> {
    Box::default()
}

/// How much effort to spend: "fast", "default" or "strong".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_options_set_preset(
    options: Option<&mut RhomapOptions>,
    preset: *const c_char,
) -> RhomapStatus {
    guard(|| {
        let preset = choice("preset", unsafe { text("preset", preset) }?)?;
        set(options, |options| options.preset = preset)
    })
}

/// What to minimise: "cost", or the predicted "time".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_options_set_objective(
    options: Option<&mut RhomapOptions>,
    objective: *const c_char,
) -> RhomapStatus {
    guard(|| {
        let objective = choice("objective", unsafe { text("objective", objective) }?)?;
        set(options, |options| options.objective = objective)
    })
}

/// How far past the earliest possible finish a slot may run, as a fraction. It is checked when it is used.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_options_set_imbalance(options: Option<&mut RhomapOptions>, imbalance: f64) -> RhomapStatus {
    guard(|| set(options, |options| (options.imbalance, options.max_imbalance) = (imbalance, imbalance)))
}

/// The same input and seed give the same plan.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_options_set_seed(options: Option<&mut RhomapOptions>, seed: u64) -> RhomapStatus {
    guard(|| set(options, |options| options.seed = seed))
}

/// Threads for each call, which end before it returns; 0 means one per core. The plan does not depend on it.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_options_set_threads(options: Option<&mut RhomapOptions>, threads: usize) -> RhomapStatus {
    guard(|| set(options, |options| options.threads = threads))
}

/// Holds each host and NUMA node to its share of the tasks, where they would otherwise pack.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_options_set_spread(options: Option<&mut RhomapOptions>, spread: bool) -> RhomapStatus {
    guard(|| set(options, |options| options.spread = spread))
}

/// Ends each call's search this long after the call starts, with its best valid plan. INFINITY means never.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_options_set_deadline(options: Option<&mut RhomapOptions>, seconds: f64) -> RhomapStatus {
    guard(|| {
        Stop::default().after(seconds)?;
        required("options", options).map(|options| options.seconds = Some(seconds))
    })
}

/// Makes every call with these options, running or later, end its search and return its best valid plan.
/// Any thread or signal handler may call it.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_options_cancel(options: Option<&RhomapOptions>) {
    options.inspect(|given| given.options.stop.cancel());
}

/// Frees options, or does nothing for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_options_free(options: Option<Box<RhomapOptions>>) {
    drop(options);
}
