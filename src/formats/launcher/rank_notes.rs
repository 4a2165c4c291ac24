//! What `rhomap bind` reads: a comment for each rank, such as `# rank=0 host=n2 cpus=1,9`, at the end of a file.
//!
//! Launchers skip comments, so that one file serves them and the helper.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use super::ranks::{Ranks, append, append_ranges};
use crate::formats::hostlist::expand_numbers;
use crate::formats::plan::StoredPlan;
use crate::{Error, Result};

const START: &str = "# rank=";
/// Slurm reads the rest of a longer line as a host.
const MAX_LINE: usize = 1000;

/// What one rank is to be given.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// Its host.
    pub host: String,
    /// What `numbers` count.
    pub target: Target,
    /// Its CPUs, cores or threads.
    pub numbers: Vec<u32>,
    /// Its GPUs, if any rank has some.
    pub gpus: Option<Vec<u32>>,
}

/// How a [`Binding`] names CPUs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Target {
    /// By their OS numbers.
    Cpus,
    /// By logical cores, because the OS numbers are not known before the rank is on its host.
    Cores,
    /// Likewise, by logical hardware threads.
    Threads,
}

fn target(plan: &StoredPlan, rank: usize) -> (Target, &[u32]) {
    let seat = plan.seat(rank);
    match (plan.hosts()[seat.host].assumed_cpus, seat.threads) {
        (false, _) => (Target::Cpus, seat.cpus),
        (true, []) => (Target::Cores, seat.cores),
        (true, threads) => (Target::Threads, threads),
    }
}

impl Ranks<'_> {
    /// The comments that tell `rhomap bind` each rank's [`Binding`].
    pub fn notes(&self) -> Result<String> {
        let (has_gpus, mut notes) = (self.has_gpus, String::new());
        for (rank, seat) in self.plan.seats().enumerate() {
            let (start, (target, numbers)) = (notes.len(), target(self.plan, rank));
            append(&mut notes, format_args!("{START}{rank} host={} {}=", self.host(seat), <&str>::from(target)));
            append_ranges(&mut notes, numbers);
            if has_gpus {
                notes += " gpus=";
                append_ranges(&mut notes, seat.gpus);
            }
            if notes.len() - start > MAX_LINE {
                return Err(Error::invalid(format!("the CPUs of rank {rank} take more than {MAX_LINE} characters")));
            }
            notes.push('\n');
        }
        Ok(notes)
    }

    /// The binding of a rank.
    pub fn binding(&self, rank: usize) -> Binding {
        let (seat, (target, numbers)) = (self.plan.seat(rank), target(self.plan, rank));
        let gpus = self.has_gpus.then(|| seat.gpus.to_vec());
        Binding { host: self.host(seat).into(), target, numbers: numbers.to_vec(), gpus }
    }
}

impl Binding {
    /// Looks a rank up in a file that ends with [`Ranks::notes`].
    pub fn find(path: &Path, rank: usize) -> Result<Self> {
        let line = find_line(path, rank).map_err(|error| Error::io(path.display(), error))?;
        let binding = line.as_deref().and_then(Self::parse);
        binding.ok_or_else(|| Error::invalid(format!("{} has no binding for rank {rank}", path.display())))
    }

    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace().skip(2);
        let host = words.next()?.strip_prefix("host=")?.into();
        let (target, numbers) = words.next()?.split_once('=')?;
        let gpus = match words.next() {
            Some("gpus=") => Some(Vec::new()),
            Some(word) => Some(expand_numbers(word.strip_prefix("gpus=")?).ok()?),
            None => None,
        };
        Some(Self { host, target: target.parse().ok()?, numbers: expand_numbers(numbers).ok()?, gpus })
    }
}

/// Bisects the file, since every rank reads it at once, and from a shared file system.
fn find_line(path: &Path, rank: usize) -> io::Result<Option<String>> {
    let mut file = BufReader::new(File::open(path)?);
    let (mut low, mut high) = (0, file.get_ref().metadata()?.len());
    let mut line = String::new();
    while low < high {
        let middle = low.midpoint(high);
        // The first line that starts at `middle` or later.
        file.seek(SeekFrom::Start(middle.saturating_sub(1)))?;
        if middle > 0 {
            file.skip_until(b'\n')?;
        }
        line.clear();
        file.read_line(&mut line)?;
        let found = line.strip_prefix(START).and_then(|rest| rest.split(' ').next()?.parse::<usize>().ok());
        if found == Some(rank) {
            return Ok(Some(line));
        }
        if line.is_empty() || found > Some(rank) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    Ok(None)
}
