//! Keeps one input for each place that panics and goes on, so that a shallow fault does not hide the deeper ones.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, panic};

use libfuzzer_sys::Corpus;

/// Processor time, since a clock's would end runs on a busy host. Past it, libFuzzer saves the input and ends.
const MOST_SECONDS: i64 = 4;
/// Offspring of a slower input would take all the time.
const SLOW: Duration = Duration::from_millis(150);

/// The place and text of the current input's first panic.
static PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);

fn folder(target: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "artifacts", target].iter().collect()
}

pub fn prepare(target: &str) {
    fs::create_dir_all(folder(target)).unwrap();
    // The C interface's first call sets a hook, which ours must replace.
    crate::status::guard(|| Ok(()));
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|at| format!("{}-{}", at.file().rsplit("src/").next().unwrap(), at.line()));
        PANIC.lock().unwrap().get_or_insert((place.unwrap_or_default().replace('/', "-"), panic.to_string()));
    }));
    extern "C" fn too_slow(_: i32) {
        std::process::abort()
    }
    // SAFETY: a handler may abort.
    unsafe { libc::signal(libc::SIGPROF, too_slow as *const () as usize) };
}

pub fn watch(target: &str, bytes: &[u8], run: impl FnOnce() + panic::UnwindSafe) -> Corpus {
    set_timer(MOST_SECONDS);
    let outcome = panic::catch_unwind(run);
    let spent = Duration::from_secs(MOST_SECONDS as u64).saturating_sub(set_timer(0));
    if let Some((place, text)) = PANIC.lock().unwrap().take() {
        let path = folder(target).join(format!("panic-{place}"));
        if path.metadata().map_or(true, |kept| kept.len() >= bytes.len() as u64) {
            eprintln!("{}: {text}", path.display());
            fs::write(path, bytes).unwrap();
        }
    }
    if outcome.is_ok() && spent < SLOW { Corpus::Keep } else { Corpus::Reject }
}

/// Returns what was left of the former time.
fn set_timer(seconds: i64) -> Duration {
    let time = |tv_sec| libc::timeval { tv_sec, tv_usec: 0 };
    let new = libc::itimerval { it_interval: time(0), it_value: time(seconds) };
    let mut former = new;
    // SAFETY: both pointers are to live values.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &new, &mut former) };
    Duration::new(former.it_value.tv_sec as u64, 1000 * former.it_value.tv_usec as u32)
}
