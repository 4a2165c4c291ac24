//! A full disk, a closed pipe or a signal leaves no partial file, no hidden one, no panic and no process.

use std::fs::File;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use assert_cmd::assert::OutputAssertExt;
use libc::{SIGHUP, SIGINT, SIGTERM};
use serde_json::json;

use crate::stand_ins::{Folder, says};

/// Commands that write to standard output, or to `--output`.
const PRINTERS: [&str; 7] = [
    "plan --pattern ring:2 --machine m.toml",
    "plan --pattern ring:2 --machine m.toml --format rankfile",
    "select --pattern ring:2 --machine m.toml",
    "machine m.toml",
    "centrality --pattern ring:4",
    "completions bash",
    "probe",
];
/// Says that it has started, with the id of a process of its own, and then waits for that.
const STUCK: &str = "sleep 600 & echo $! >started; wait";

fn folder() -> Folder {
    let folder = Folder::new(json!({}));
    folder.write("m.toml", "[[nodes]]\nhosts = 'a'\ncores_per_socket = 2\n");
    folder.write("host.xml", include_str!("../machines/files/hybrid.xml"));
    folder.install("lstopo-no-graphics", "cat host.xml");
    folder.write("out", "old");
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder, words: &str) {
    let is_new = |name| folder.0.path().join(name).exists();
    assert_eq!((folder.read("out"), folder.leftovers(), is_new("new")), ("old".into(), 0, false), "{words}");
}

/// With the signals as in a terminal, even if the tests run in the background, and with files held to a size.
fn started_plainly(mut command: Command, most_bytes: Option<u64>) -> Command {
    let prepare = move || {
        let limit = most_bytes.map(|bytes| libc::rlimit { rlim_cur: bytes, rlim_max: bytes });
        // SAFETY: these calls take integers and a live value.
        unsafe {
            limit.map(|limit| libc::setrlimit(libc::RLIMIT_FSIZE, &limit));
            libc::signal(SIGINT, libc::SIG_DFL);
            libc::signal(SIGHUP, libc::SIG_DFL);
        }
        Ok(())
    };
    // SAFETY: the closure makes only system calls.
    unsafe { command.pre_exec(prepare) };
    command
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(100), "it never came true");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn interrupt(command: Command, signal: i32, is_ready: impl FnMut() -> bool) -> i32 {
    let mut child = started_plainly(command, None).stderr(Stdio::null()).spawn().unwrap();
    wait_until(is_ready);
    // SAFETY: the child has not been waited for, so its id is still its own.
    unsafe { libc::kill(child.id() as i32, signal) };
    let status = child.wait().unwrap();
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap())
}

#[test]
fn a_write_that_fails_leaves_nothing() {
    let folder = folder();
    let record = "echo '# POINT TO POINT' >$OMPI_MCA_pml_monitoring_filename.0.prof";
    folder.install("record", record);
    let to_files = PRINTERS.map(|words| format!("{words} --output out"));
    let others = ["run plan.json -- true", "run plan.json --dry-run -- true", "verify plan.json -o out"];
    let folders = ["capture -o out -- record", "init new/inner", "man new"];
    for words in to_files.iter().map(String::as_str).chain(others).chain(folders) {
        let most_bytes = if words.contains("record") { 20 } else { 8 };
        says(started_plainly(folder.process(words), Some(most_bytes)).assert().code(2), "File too large");
        assert_untouched(&folder, words);
    }
}

#[test]
fn no_page_is_written_unless_all_fit() {
    let folder = folder();
    folder.rhomap("man whole").assert().success();
    let pages = folder.0.path().join("whole").read_dir().unwrap();
    let largest = pages.map(|page| page.unwrap().metadata().unwrap().len()).max().unwrap();
    started_plainly(folder.process("man new"), Some(largest - 1)).assert().code(2);
    assert_untouched(&folder, "man");
}

#[test]
fn a_full_stream_is_an_error_and_a_closed_one_is_not() {
    let folder = folder();
    let closed = || std::io::pipe().unwrap().1;
    let full = || File::options().write(true).open("/dev/full").unwrap();
    for words in PRINTERS.into_iter().chain(["man"]) {
        folder.process(words).arg("-vv").stdout(closed()).stderr(closed()).assert().success();
        folder.process(words).arg("-vv").stderr(full()).assert().success();
        says(folder.process(words).stdout(full()).assert().code(2), "standard output: No space left");
    }
    folder.process("machine absent").stderr(closed()).assert().code(2);
}

#[test]
fn a_signal_ends_whatever_was_started() {
    let cases = [
        ("lstopo-no-graphics", "probe -o out", SIGINT),
        ("scontrol", "machine slurm -o out", SIGTERM),
        ("mpirun", "run plan.json -- true", SIGHUP),
        ("srun", "run plan.json --launcher slurm -- true", SIGINT),
        ("srun", "verify plan.json --launcher slurm -o out", SIGINT),
        ("mpirun", "capture -o out -- mpirun", SIGTERM),
    ];
    // With libhwloc, `probe` starts nothing.
    for (program, words, signal) in cases.into_iter().skip(cfg!(feature = "hwloc").into()) {
        let folder = folder();
        folder.install(program, STUCK);
        let status = interrupt(folder.process(words), signal, || folder.read("started").ends_with('\n'));
        assert_eq!(status, 128 + signal, "{words}");
        assert_untouched(&folder, words);
        // A process that has ended has no command line, even before it has been waited for.
        let sleeper = format!("/proc/{}/cmdline", folder.read("started").trim());
        wait_until(|| std::fs::read(&sleeper).unwrap_or_default().is_empty());
    }
}

#[test]
fn a_signal_removes_the_folder_in_which_probes_meet() {
    let folder = folder();
    let mut first = folder.process("probe -o out");
    first.envs([("PMI_RANK", "0"), ("PMI_SIZE", "2"), ("MPI_LOCALRANKID", "0")]);
    assert_eq!(interrupt(first, SIGINT, || folder.leftovers() > 0), 128 + SIGINT);
    assert_untouched(&folder, "probe");
}

#[test]
fn a_signal_during_a_write_leaves_all_files_or_none() {
    let folder = folder();
    let count = |name| folder.0.path().join(name).read_dir().map_or(0, Iterator::count);
    folder.rhomap("man whole").assert().success();
    // The signal may come at any point of the writing, or after it.
    interrupt(folder.process("man new"), SIGTERM, || count("new") > 0);
    assert!([0, count("whole")].contains(&count("new")));
}
