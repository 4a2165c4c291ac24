//! Traffic as it was recorded: directed, in bytes and messages.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// What one task sends to another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Flow {
    /// The sender.
    pub source: u32,
    /// The receiver.
    pub target: u32,
    /// Bytes sent.
    pub bytes: f64,
    /// Messages sent; 0 if they were not counted.
    pub messages: f64,
}

/// Which side of a [`Flow`] is the weight.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// For jobs bound by bandwidth.
    #[default]
    Bytes,
    /// For jobs bound by latency.
    Messages,
}

impl Flow {
    /// Fills a list until threads write their own parts of it.
    pub(crate) const NONE: Self = Self { source: 0, target: 0, bytes: 0.0, messages: 0.0 };

    /// Adds up consecutive flows that have the same ends.
    pub(crate) fn merge_repeats(flows: &mut Vec<Self>) {
        flows.dedup_by(|next, kept| {
            let repeats = (next.source, next.target) == (kept.source, kept.target);
            if repeats {
                (kept.bytes, kept.messages) = (kept.bytes + next.bytes, kept.messages + next.messages);
            }
            repeats
        });
    }

    /// The bytes or the messages.
    pub fn weight(&self, measure: Measure) -> f64 {
        match measure {
            Measure::Bytes => self.bytes,
            Measure::Messages => self.messages,
        }
    }
}
