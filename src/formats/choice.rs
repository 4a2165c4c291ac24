//! One of a fixed set of names.

use std::str::FromStr;

use strum::VariantNames;

use super::numbers::quoted;
use crate::{Error, Result};

/// The [`Preset`](crate::Preset), format or other choice with this name. An error names `key` and lists the choices.
pub fn choice<T: FromStr + VariantNames>(key: &str, name: &str) -> Result<T> {
    let unknown = |_| format!("{key} is {}, but must be one of {}", quoted(name), T::VARIANTS.join(", "));
    name.parse().map_err(unknown).map_err(Error::Invalid)
}
