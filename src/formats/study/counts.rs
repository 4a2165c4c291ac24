//! The counts that a study tries: one, a list, or a range.

use itertools::Itertools;
use serde::Deserialize;

use crate::planning::study::MAX_CANDIDATES;
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a whole number, a list of them, or a range such as { from = 4, to = 32, step = 4 }"
)]
pub(super) enum Counts {
    One(u32),
    List(Vec<u32>),
    Range(Range),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Range {
    #[serde(alias = "min")]
    from: u32,
    #[serde(alias = "max")]
    to: u32,
    step: Option<u32>,
}

impl Counts {
    /// Ascending, and at least one. None is below `least`.
    pub fn all(&self, key: &str, least: u32) -> Result<Vec<u32>> {
        let counts = match *self {
            Self::One(count) => vec![count],
            Self::List(ref counts) => counts.iter().copied().sorted().dedup().collect(),
            Self::Range(Range { step: Some(0), .. }) => return Err(Error::invalid(format!("{key} has a step of 0"))),
            Self::Range(Range { from, to, step }) => {
                (from..=to).step_by(step.unwrap_or(1) as usize).take(MAX_CANDIDATES + 1).collect()
            }
        };
        match counts.first() {
            None => Err(Error::invalid(format!("{key} is an empty list or range"))),
            Some(&first) if first < least => Err(Error::invalid(format!("{key} must be at least {least}"))),
            _ if counts.len() > MAX_CANDIDATES => {
                Err(Error::invalid(format!("{key} has more values than the limit of {MAX_CANDIDATES} candidates")))
            }
            _ => Ok(counts),
        }
    }
}
