//! How a call ends: a code for the caller, messages for its thread, and never a panic.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::ptr;
use std::sync::OnceLock;

use rhomap::{Error, Result};

use crate::arguments::{c_string, required};

/// How a call ended.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace for them")]
pub enum RhomapStatus {
    /// Done.
    RhomapOk = 0,
    /// It is proven that no valid placement exists.
    RhomapInfeasible = 1,
    /// An argument is wrong, or past a limit.
    RhomapInvalid = 2,
    /// The search found no valid placement, though one may exist.
    RhomapNoneFound = 3,
    /// The content of a file or text is wrong.
    RhomapParse = 4,
    /// A file could not be read or written.
    RhomapIo = 5,
    /// A bug in rhomap. The call's arguments are still usable.
    RhomapInternal = 6,
}

/// Where a call leaves its result.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

thread_local! {
    static ERROR: RefCell<CString> = RefCell::default();
    static NOTES: RefCell<Vec<CString>> = RefCell::default();
    static IN_CALL: Cell<bool> = const { Cell::new(false) };
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Why this thread's last call that returns a status failed, or "". The text lasts until its next such call.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_last_error() -> *const c_char {
    ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// What that call assumed or left out, one sentence for each index; NULL past the last. The text lasts as long.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_last_note(index: usize) -> *const c_char {
    NOTES.try_with(|notes| notes.borrow().get(index).map(|note| note.as_ptr())).ok().flatten().unwrap_or(ptr::null())
}

/// Keeps notes for `rhomap_last_note`.
pub fn note(notes: Vec<String>) {
    // A thread's own storage is gone while its exit handlers run.
    let _ = NOTES.try_with(|kept| kept.borrow_mut().extend(notes.into_iter().map(c_string)));
}

/// Runs the body of a call that returns a status.
pub fn guard(body: impl FnOnce() -> Result<()>) -> RhomapStatus {
    silence_panics();
    // An argument may be one of these notes, so they outlive the body.
    let _former_notes = NOTES.try_with(RefCell::take);
    IN_CALL.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    IN_CALL.set(false);
    let (status, message) = match outcome {
        Ok(Ok(())) => (RhomapStatus::RhomapOk, String::new()),
        Ok(Err(error)) => (status_of(&error), error.to_string()),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
            (RhomapStatus::RhomapInternal, format!("a bug in rhomap: {}", text.unwrap_or("a panic")))
        }
    };
    let _ = ERROR.try_with(|error| error.replace(c_string(message)));
    status
}

/// As [`guard`], for a call that hands over a new object.
pub fn create<T>(out: Out<*mut T>, make: impl FnOnce() -> Result<T>) -> RhomapStatus {
    hand_over(out, || Ok(Box::into_raw(Box::new(make()?))))
}

/// As [`guard`], for a call whose result is a pointer, and null on failure.
pub fn hand_over<T>(out: Out<*mut T>, make: impl FnOnce() -> Result<*mut T>) -> RhomapStatus {
    guard(|| {
        let out = required("out", out)?.write(ptr::null_mut());
        make().map(|made| *out = made)
    })
}

/// Runs a library call on `threads` threads, and keeps its notes.
pub fn noting<T: Send>(threads: usize, call: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let (result, notes) = rhomap::with_threads(threads, || Ok(rhomap::with_notes(call)))?;
    note(notes);
    result
}

fn status_of(error: &Error) -> RhomapStatus {
    match error {
        Error::Infeasible(_) => RhomapStatus::RhomapInfeasible,
        Error::NoneFound(_) => RhomapStatus::RhomapNoneFound,
        Error::Parse { .. } => RhomapStatus::RhomapParse,
        Error::Io { .. } => RhomapStatus::RhomapIo,
        _ => RhomapStatus::RhomapInvalid,
    }
}

/// Rust prints each panic. Ours go to `rhomap_last_error` instead; those of the program's other Rust code do not.
fn silence_panics() {
    type Hook = Box<dyn Fn(&PanicHookInfo) + Send + Sync>;
    static FORMER: OnceLock<Hook> = OnceLock::new();
    FORMER.get_or_init(|| {
        let former = panic::take_hook();
        panic::set_hook(Box::new(|panic| FORMER.get().filter(|_| !IN_CALL.get()).map_or((), |former| former(panic))));
        former
    });
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        let mut out = MaybeUninit::new(ptr::dangling_mut::<u8>());
        for threads in [1, 2] {
            let status = create(Some(&mut out), || noting(threads, || panic!("on {threads} threads")));
            // SAFETY: both were just written.
            let (made, message) = unsafe { (out.assume_init(), CStr::from_ptr(rhomap_last_error())) };
            assert_eq!((status, made), (RhomapStatus::RhomapInternal, ptr::null_mut()));
            assert_eq!(message.to_str().unwrap(), format!("a bug in rhomap: on {threads} threads"));
        }
        assert_eq!(guard(|| Ok(())), RhomapStatus::RhomapOk);
    }
}
