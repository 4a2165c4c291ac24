//! Putting off the end that Ctrl-C brings, while there are temporary files to remove.
//!
//! Nothing here has an effect until a program calls [`catch_interrupts`](crate::launch::catch_interrupts).

use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicUsize};

static HOLDS: AtomicUsize = AtomicUsize::new(0);
/// The signal that has been put off, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);

/// While one exists, a signal is only noted. It takes effect when the last is dropped.
#[derive(Debug)]
pub(crate) struct Hold(());

impl Hold {
    /// Fails after a signal, which may be ending the process on another thread.
    pub fn new() -> io::Result<Self> {
        HOLDS.fetch_add(1, SeqCst);
        let hold = Self(());
        check().map(|()| hold)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if HOLDS.fetch_sub(1, SeqCst) == 1 && check().is_err() {
            let _ = signal_hook::low_level::raise(PENDING.load(SeqCst));
        }
    }
}

/// Fails after a signal, so that work under a [`Hold`] can end early.
pub(crate) fn check() -> io::Result<()> {
    if PENDING.load(SeqCst) == 0 { Ok(()) } else { Err(io::Error::other("interrupted")) }
}

/// For a signal's handler: notes it, and returns whether it must wait.
pub(crate) fn put_off(signal: i32) -> bool {
    PENDING.store(signal, SeqCst);
    HOLDS.load(SeqCst) > 0
}

/// Forgets a signal that was meant for another program, and has been passed on to it.
pub(crate) fn dismiss() {
    PENDING.store(0, SeqCst);
}
