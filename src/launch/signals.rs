//! How a signal ends the program: after its temporary files have gone, and together with what it has started.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32};

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ, c_int};
use signal_hook::low_level::{emulate_default_handler, register};

use crate::interrupt;

static ARE_CAUGHT: AtomicBool = AtomicBool::new(false);
/// The process group that a signal ends too, or 0.
static FOLLOWERS: AtomicI32 = AtomicI32::new(0);

/// Makes Ctrl-C, `SIGTERM`, `SIGHUP` and `SIGQUIT` leave none of rhomap's temporary files or processes behind.
///
/// They still end the process, unless it ignores them. A program calls this once, if it has no handlers of its own.
pub fn catch_interrupts() {
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal)) {
        // SAFETY: the handler uses only atomics and calls that are safe in one.
        let _ = unsafe { register(signal, move || end(signal)) };
    }
    // A write past `ulimit -f` then fails as on a full disk. Ignoring the signal would be inherited by launchers.
    // SAFETY: the handler does nothing.
    let _ = unsafe { register(SIGXFSZ, || ()) };
    ARE_CAUGHT.store(true, SeqCst);
}

fn end(signal: c_int) {
    if !interrupt::put_off(signal) {
        if let group @ 1.. = FOLLOWERS.load(SeqCst) {
            // SAFETY: this takes two integers.
            unsafe { libc::kill(-group, SIGTERM) };
        }
        let _ = emulate_default_handler(signal);
    }
}

pub(super) fn are_caught() -> bool {
    ARE_CAUGHT.load(SeqCst)
}

/// Names the process group that a signal ends too; 0 means none.
pub(super) fn set_followers(group: u32) {
    FOLLOWERS.store(group as c_int, SeqCst);
}

pub(super) fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and a null new action changes nothing.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
