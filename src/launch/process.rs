//! Running a launcher in the foreground, as if the user had started it.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, pid_t};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::signals::is_ignored;
use crate::{Error, Result, interrupt};

/// How long an orphan has to end by itself.
const GRACE: Duration = Duration::from_secs(10);

/// Runs `command` to its end, and returns its exit status as a shell would.
///
/// Signals are passed on, so that the caller outlives the command and can remove its files.
pub(super) fn supervise(command: &mut Command) -> Result<u8> {
    let status = wait_for(command).map_err(|error| Error::io(command.get_program().display(), error))?;
    Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()) as u8)
}

/// Starts a command that is told to end if the calling thread is killed.
pub(super) fn spawn(command: &mut Command) -> io::Result<Child> {
    let end_with_parent = || {
        // SAFETY: this request takes one integer.
        unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, SIGTERM) };
        Ok(())
    };
    // SAFETY: between fork and exec the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(end_with_parent) }.spawn()
}

fn wait_for(command: &mut Command) -> io::Result<ExitStatus> {
    // A handler for SIGHUP would undo `nohup` for the command.
    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    let handled = [SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2].into_iter().chain(hangup);
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(handled)?;
    let (others, mut signalled) = (children(), false);
    // SAFETY: this request takes one integer.
    unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
    interrupt::check()?;
    let mut child = spawn(command)?;
    loop {
        if let Some(status) = child.try_wait()? {
            if signalled || signals.pending().any(|signal| signal.si_signo != SIGCHLD) {
                end_orphans(&others);
            }
            return Ok(status);
        }
        for signal in signals.wait().filter(|signal| signal.si_signo != SIGCHLD) {
            // The terminal signals the command too, and launchers take a second Ctrl-C to mean "do not clean up".
            if signal.si_code != libc::SI_KERNEL {
                // SAFETY: the child has not been waited for, so its id is still its own.
                unsafe { libc::kill(child.id() as pid_t, signal.si_signo) };
            }
            signalled = true;
        }
    }
}

/// A launcher that is a script dies of a signal and leaves the real one running, which is then our child.
fn end_orphans(others: &[pid_t]) {
    let (start, mut told) = (Instant::now(), Vec::new());
    while start.elapsed() < 2 * GRACE {
        let orphans: Vec<pid_t> = children().into_iter().filter(|child| !others.contains(child)).collect();
        if orphans.is_empty() {
            return;
        }
        for &orphan in &orphans {
            let signal =
                if start.elapsed() > GRACE { Some(SIGKILL) } else { (!told.contains(&orphan)).then_some(SIGTERM) };
            // SAFETY: a child's id is its own until it has been waited for, and no status is asked for.
            unsafe {
                signal.map(|signal| libc::kill(orphan, signal));
                libc::waitpid(orphan, std::ptr::null_mut(), libc::WNOHANG);
            }
        }
        told = orphans;
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn children() -> Vec<pid_t> {
    let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let lists: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|id| id.parse().ok()).collect()
}
