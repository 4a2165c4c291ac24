//! The keys that say how a job spends its time, in a job file or a study.

use crate::Result;
use crate::formats::Source;
use crate::formats::keys::{Key, Quantity};
use crate::formats::units::Dimension;
use crate::objective::{Exchange, Protocol, Timing};

pub(in crate::formats) struct TimingKeys<'a> {
    pub steps: &'a Key<f64>,
    pub traffic_steps: &'a Key<f64>,
    pub time_per_load: &'a Key<Quantity>,
    pub protocol: Option<Protocol>,
    pub exchange: Option<Exchange>,
}

impl TimingKeys<'_> {
    /// `usual` stands in for the keys that are left out.
    pub fn read(&self, source: &Source, usual: Timing) -> Result<Timing> {
        let count = |key, field| source.field(field, |&count| Timing::step_count(key, count));
        let seconds_per_load = source.quantity("time_per_load", self.time_per_load, Dimension::Time)?;
        Ok(Timing {
            steps: count("steps", self.steps)?.unwrap_or(usual.steps),
            traffic_steps: count("traffic_steps", self.traffic_steps)?.unwrap_or(usual.traffic_steps),
            seconds_per_load: seconds_per_load.unwrap_or(usual.seconds_per_load),
            protocol: self.protocol.unwrap_or(usual.protocol),
            exchange: self.exchange.unwrap_or(usual.exchange),
        })
    }
}
