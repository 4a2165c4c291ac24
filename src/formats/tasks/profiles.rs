//! The `NAME.RANK.prof` files of Open MPI's monitoring.
//!
//! E lines are the program's own messages and I lines those inside collectives. S and R lines are one-sided transfers.
//! C lines describe the collectives again, so they are left out.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::cursor::Cursor;
use super::flows;
use crate::formats::numbers::quoted;
use crate::formats::{Source, pieces};
use crate::graph::{Flow, MAX_TASKS, Measure};
use crate::{Error, Result, TaskGraph};

pub(super) const FIRST_LINE: &str = "# point to point";

/// Reads a folder that holds the profile of every rank of one run. Each pair of ranks gets one flow each way.
pub fn read_profiles(folder: &Path, measure: Measure) -> Result<TaskGraph> {
    let fault = |message: String| Error::Parse { file: folder.display().to_string(), line: None, message };
    let paths = std::fs::read_dir(folder).and_then(|entries| entries.map_ok(|entry| entry.path()).try_collect());
    let paths: Vec<PathBuf> = paths.map_err(|error| Error::io(folder.display(), error))?;
    let files = paths.iter().filter_map(|path| Some((run_and_rank(path)?, path))).sorted().collect_vec();
    if files.is_empty() {
        return Err(fault("there are no Open MPI monitoring files (NAME.RANK.prof) in this folder".into()));
    }
    if let Some((a, b)) = files.iter().tuple_windows().find(|(a, b)| a.0.0 != b.0.0 || a.0.1 == b.0.1) {
        return Err(fault(format!("{} and {} are not of one run", a.1.display(), b.1.display())));
    }
    let missing = |rank| fault(format!("the profile of rank {rank} is missing"));
    if let Some(rank) = (0..files.len()).find(|&rank| files[rank].0.1 != rank) {
        return Err(missing(rank));
    }
    let profiles = pieces::parse(&files, |&((_, rank), path)| Profile::read(&Source::read(path)?, Some(rank)))?;
    let is_cut_short = |profile: &Profile| !profile.is_complete && !profile.flows.is_empty();
    if let Some(rank) = profiles.iter().position(is_cut_short).filter(|_| profiles.iter().any(|it| it.is_complete)) {
        return Err(fault(format!("{} is cut short: it ends before `# COLLECTIVES`", files[rank].1.display())));
    }
    if profiles.iter().any(|profile| profile.tasks > files.len()) {
        return Err(missing(files.len()));
    }
    if let Some(size) = profiles.iter().filter_map(|profile| profile.world).find(|&size| size < files.len()) {
        return Err(fault(format!("there are {} profiles, but some are of a run with {size} ranks", files.len())));
    }
    TaskGraph::from_flows(
        files.len(),
        profiles.iter().map(|profile| &profile.flows[..]).collect_vec().concat(),
        measure,
    )
}

/// Reads the profiles of all ranks, joined into one file.
pub(super) fn read_joined(source: &Source, measure: Measure) -> Result<TaskGraph> {
    let Profile { flows, tasks, world, .. } = Profile::read(source, None)?;
    let profiles = source.text()?.lines().filter(|line| line.trim().eq_ignore_ascii_case(FIRST_LINE)).count();
    if profiles < tasks {
        return Err(source.error(format!("this holds the profiles of {profiles} of {tasks} ranks; give their folder")));
    }
    if let Some(size) = world.filter(|&size| size < profiles) {
        return Err(source.error(format!("this holds {profiles} profiles of a run with {size} ranks")));
    }
    TaskGraph::from_flows(profiles, flows, measure)
}

fn run_and_rank<'a>(path: &'a Path) -> Option<(&'a str, usize)> {
    let name = path.file_name()?.to_str().filter(|name| !name.starts_with("._"))?;
    let before = |name: &'a str, end: &str| Some(name.rsplit_once('.').filter(|it| it.1.eq_ignore_ascii_case(end))?.0);
    let stem = before(before(name, "gz").unwrap_or(name), "prof")?;
    let (run, rank) = stem.rsplit_once('.').unwrap_or(("", stem));
    Some((run, rank.parse().ok()?))
}

struct Profile {
    flows: Vec<Flow>,
    /// The fewest ranks that the run can have had.
    tasks: usize,
    /// The size of `MPI_COMM_WORLD`, if it is listed.
    world: Option<usize>,
    /// Whether it reaches its last section.
    is_complete: bool,
}

impl Profile {
    /// The profile of one `rank`, or of any.
    fn read(source: &Source, rank: Option<usize>) -> Result<Self> {
        let (mut flows, mut world, mut is_complete) = (Vec::new(), None, false);
        let mut cursor = Cursor::new(source, 0);
        if !source
            .text()?
            .trim_start()
            .get(..FIRST_LINE.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(FIRST_LINE))
        {
            return Err(source.error_on(1, "an Open MPI profile starts with `# POINT TO POINT`"));
        }
        while cursor.file_goes_on() {
            match cursor.word() {
                kind @ (b"E" | b"I" | b"S" | b"R") => {
                    let (own, other) = (cursor.whole("the rank")?, cursor.whole("the other rank")?);
                    let (bytes, unit) = (cursor.amount("the byte count")?, cursor.word());
                    let (messages, noun) = (cursor.amount("the message count")?, cursor.word());
                    if unit != b"bytes" || noun != b"msgs" || own.max(other) >= MAX_TASKS {
                        return Err(source.error_at(cursor.at, "expected `RANK RANK N bytes N msgs sent`"));
                    }
                    if let Some(rank) = rank.filter(|&rank| rank != own) {
                        return Err(
                            source.error_at(cursor.at, format!("this is rank {own}, in the file of rank {rank}"))
                        );
                    }
                    // An R line counts what this rank fetched from the other.
                    let (source, target) = if kind == b"R" { (other, own) } else { (own, other) };
                    flows.push(Flow { source: source as u32, target: target as u32, bytes, messages });
                }
                b"D" if cursor.word() == b"MPI_COMM_WORLD" && cursor.word() == b"procs:" => {
                    world = Some(cursor.word().split(|&byte| byte == b',').filter(|rank| !rank.is_empty()).count());
                }
                b"#" => is_complete |= cursor.word() == b"COLLECTIVES",
                b"C" | b"D" | b"O2A" | b"A2O" | b"A2A" | [b'#', ..] => {}
                kind => {
                    return Err(
                        source.error_at(cursor.at, format!("no line of a profile starts with {}", quoted(kind)))
                    );
                }
            }
            cursor.skip_line();
        }
        let tasks = flows::task_count(&flows).max(world.unwrap_or(0));
        flows.sort_by_key(|flow| (flow.source, flow.target));
        Flow::merge_repeats(&mut flows);
        Ok(Self { flows, tasks, world, is_complete })
    }
}
