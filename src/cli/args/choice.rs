//! Options that take one of the library's fixed sets of names, in every spelling that Python and C take too.

use std::ffi::OsStr;
use std::marker::PhantomData;
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::{EnumMessage, ParseError, VariantNames};

/// An enum that derives strum's `VariantNames` and `EnumString`.
pub trait Named: VariantNames + FromStr<Err = ParseError> + Copy + Send + Sync + 'static {}

impl<T: VariantNames + FromStr<Err = ParseError> + Copy + Send + Sync + 'static> Named for T {}

/// The `value_parser` of such an enum.
pub fn choice<T: Named>() -> impl TypedValueParser<Value = T> {
    Choice(PossibleValuesParser::new(T::VARIANTS), PhantomData)
}

/// As [`choice`], with each variant's documentation as its help.
pub fn described_choice<T: Named + EnumMessage>() -> impl TypedValueParser<Value = T> {
    let help = |name: &str| name.parse::<T>().ok()?.get_documentation();
    let values = T::VARIANTS.iter().map(|name| PossibleValue::new(name).help(help(name).unwrap_or_default()));
    Choice(PossibleValuesParser::new(values), PhantomData)
}

/// The enum reads the name. The list of its main spellings serves help, completions and errors.
#[derive(Clone)]
struct Choice<T>(PossibleValuesParser, PhantomData<T>);

impl<T: Named> TypedValueParser for Choice<T> {
    type Value = T;

    fn parse_ref(&self, command: &clap::Command, arg: Option<&clap::Arg>, name: &OsStr) -> Result<T, clap::Error> {
        let listed = || self.0.clone().try_map(|name| name.parse()).parse_ref(command, arg, name);
        name.to_string_lossy().parse().or_else(|_| listed())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        self.0.possible_values()
    }
}
