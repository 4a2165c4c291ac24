//! The keys of TOML files, with errors that point at their lines.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::Source;
use super::units::Dimension;
use crate::{Error, Result};

/// A key that may be left out, with its place in the file.
pub(super) type Key<T> = Option<Spanned<T>>;

/// A quantity, kept as written so that a missing unit can be reported with its key.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected a number with its unit, in quotes")]
pub(super) enum Quantity {
    Text(String),
    Bare(f64),
}

impl Quantity {
    pub fn value(&self, key: &str, dimension: Dimension) -> Result<f64> {
        match self {
            Self::Text(text) => dimension.parse(key, text),
            Self::Bare(number) => dimension.parse(key, &number.to_string()),
        }
    }
}

/// A cost, a distance or a price.
pub(super) fn amount(key: &str, value: f64) -> Result<f64> {
    match value {
        0.0..=1e15 => Ok(value),
        _ => Err(Error::invalid(format!("{key} is {value}, but must be a number from 0 to 1e15"))),
    }
}

/// A message of serde's, without the names of Rust's types.
pub(super) fn in_plain_words(message: &str) -> String {
    let plain = match message.rsplit_once(", expected ") {
        Some((found, "u16" | "u32" | "u64" | "usize")) => Some((found, "a whole number from 0 up, in digits alone")),
        Some((found, "f64")) => Some((found, "a number, without quotes")),
        _ => None,
    };
    plain.map_or(message.into(), |(found, expected)| format!("{found}, expected {expected}"))
}

impl Source {
    /// The content as TOML.
    pub(super) fn toml<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text()?).map_err(|error| match (error.span(), in_plain_words(error.message())) {
            (Some(span), message) => self.error_at(span.start, message),
            (None, message) => self.error(message),
        })
    }

    /// The value of a key, if it is there.
    pub(super) fn quantity(&self, key: &str, field: &Key<Quantity>, dimension: Dimension) -> Result<Option<f64>> {
        self.field(field, |quantity| quantity.value(key, dimension))
    }

    /// The [`amount`] of a key, if it is there.
    pub(super) fn amount(&self, key: &str, field: &Key<f64>) -> Result<Option<f64>> {
        self.field(field, |&value| amount(key, value))
    }

    /// Applies `read` to a key, if it is there, and points its complaint at the key's line.
    pub(super) fn field<'a, F, T>(
        &self,
        field: &'a Key<F>,
        read: impl FnOnce(&'a F) -> Result<T>,
    ) -> Result<Option<T>> {
        field.as_ref().map(|field| self.within(field, read)).transpose()
    }

    /// Applies `read` to a part of the file, and points its complaint at the part's first line.
    pub(super) fn within<'a, F, T>(&self, part: &'a Spanned<F>, read: impl FnOnce(&'a F) -> Result<T>) -> Result<T> {
        read(part.get_ref()).map_err(|error| match error {
            Error::Invalid(_) | Error::Io { .. } => self.error_at(part.span().start, error),
            located => located,
        })
    }
}
