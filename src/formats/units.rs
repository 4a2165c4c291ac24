//! Quantities with units, such as `100 Gbit/s`, `1.5 us` and `64 GiB`.

use crate::{Error, Result};

/// What a quantity measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dimension {
    /// A size, in bytes.
    Bytes,
    /// Bytes per second.
    Bandwidth,
    /// Seconds.
    Time,
    /// Watts.
    Power,
}

impl Dimension {
    /// The value of `text` in this dimension's base unit. Errors name `key`.
    ///
    /// ```
    /// use rhomap::formats::units::Dimension;
    /// assert_eq!(Dimension::Bandwidth.parse("nic_bandwidth", "100 Gbit/s")?, 12.5e9);
    /// # Ok::<(), rhomap::Error>(())
    /// ```
    pub fn parse(self, key: &str, text: &str) -> Result<f64> {
        let fail = |why| Error::invalid(format!("{key} is {text:?}, which {why}; write it like {}", self.examples()));
        let text = text.trim();
        let (number, length) = fast_float2::parse_partial::<f64, _>(text).map_err(|_| fail("has no number"))?;
        let unit = text[length..].trim_start();
        if unit.is_empty() {
            return Err(fail("has no unit"));
        }
        let value = number * self.factor(unit).ok_or_else(|| fail("has a wrong or unclear unit"))?;
        match value {
            0.0 if self == Self::Bandwidth => Err(fail("is zero")),
            0.0..=1e19 => Ok(value),
            _ => Err(fail("is negative or out of range")),
        }
    }

    fn examples(self) -> &'static str {
        match self {
            Self::Bytes => r#""64 GiB" or "500 MB""#,
            Self::Bandwidth => r#""100 Gbit/s" or "12.5 GB/s""#,
            Self::Time => r#""1.5 us", "20 ms" or "2 h""#,
            Self::Power => r#""350 W" or "1.2 kW""#,
        }
    }

    fn factor(self, unit: &str) -> Option<f64> {
        let lower = unit.to_lowercase();
        let with_prefix = |bases: &[&str]| bases.iter().find_map(|base| prefix(lower.strip_suffix(base)?));
        match self {
            Self::Bytes => with_prefix(&["b", "byte", "bytes"]),
            Self::Power => with_prefix(&["w"]).filter(|_| unit != "mW"),
            Self::Bandwidth => {
                let in_bits = |bases| with_prefix(bases).map(|factor| factor / 8.0);
                let spelled = in_bits(&["bit/s", "bits/s"]).or_else(|| with_prefix(&["byte/s", "bytes/s"]));
                // Only the letter's case tells bits from bytes, so a unit typed all in one case is unclear.
                spelled.or_else(|| match unit {
                    _ if unit.ends_with("B/s") || unit.ends_with("Bps") => with_prefix(&["b/s", "bps"]),
                    _ if unit.ends_with("bps") || (unit.ends_with("b/s") && unit != lower) => in_bits(&["b/s", "bps"]),
                    _ => None,
                })
            }
            Self::Time => Some(match lower.as_str() {
                "ns" | "nsec" => 1e-9,
                "us" | "µs" | "μs" | "usec" => 1e-6,
                "ms" | "msec" => 1e-3,
                "s" | "sec" | "second" | "seconds" => 1.0,
                "min" | "minute" | "minutes" => 60.0,
                "h" | "hour" | "hours" => 3600.0,
                "d" | "day" | "days" => 86400.0,
                _ => return None,
            }),
        }
    }
}

fn prefix(text: &str) -> Option<f64> {
    let (letter, base) = text.strip_suffix('i').filter(|rest| !rest.is_empty()).map_or((text, 1e3), |it| (it, 1024f64));
    ["", "k", "m", "g", "t", "p"].iter().position(|&known| known == letter).map(|power| base.powi(power as i32))
}
