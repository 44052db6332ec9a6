//! The value of `--spec`. It is looked up only after `--suite`, which may define it, has been read.

use std::ffi::OsStr;
use std::fmt;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser, ValueParserFactory};
use clap::{Arg, Command};

use crate::catalogue::Edition;

#[derive(Clone)]
pub struct SpecName(String);

/// Takes any name, and offers the built-in ones for help and completion.
#[derive(Clone)]
pub struct AnyName;

/// It does not repeat the name, since a config file may have a secret in its place.
#[derive(Debug)]
pub struct NoSuchEdition;

impl SpecName {
    pub fn edition(&self) -> Result<Edition, NoSuchEdition> {
        self.0.parse().map_err(|_| NoSuchEdition)
    }
}

impl fmt::Display for NoSuchEdition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(Edition::all().map(Edition::name)).join(", ");
        write!(
            f,
            "unknown edition for `spec`: give one of {names}, or one that --suite defines"
        )
    }
}

impl std::error::Error for NoSuchEdition {}

impl Default for SpecName {
    fn default() -> Self {
        Self(Edition::default().to_string())
    }
}

impl fmt::Display for SpecName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl ValueParserFactory for SpecName {
    type Parser = AnyName;

    fn value_parser() -> AnyName {
        AnyName
    }
}

impl TypedValueParser for AnyName {
    type Value = SpecName;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<SpecName, clap::Error> {
        StringValueParser::new()
            .parse_ref(command, arg, value)
            .map(SpecName)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Edition::built_in().map(|it| it.name().into())))
    }
}
