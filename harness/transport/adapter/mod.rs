//! The one trait through which a parser is tested, and the values that cross it.

mod child;
mod exit_code;
pub mod protocol;

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use child::ChildAdapter;
pub use exit_code::ExitCodeAdapter;
pub use protocol::serve;

use crate::catalogue::{Edition, Severity, named};

/// The name under which a record keeps the handshake.
pub const HELLO: &str = "hello";

/// An ARD parser under test.
///
/// An `Err` says that the parser broke. It never counts as a rejection.
pub trait Adapter {
    /// Says what this parser is and does. It is called once, before any input.
    fn hello(&mut self, edition: Edition) -> io::Result<Hello>;

    /// Handles one input of an operation that `hello` listed.
    fn answer(&mut self, operation: Operation, input: &[u8]) -> io::Result<Answer>;
}

/// Stands in for the adapter in a replay, where the record gives every answer.
pub struct Absent;

impl Adapter for Absent {
    fn hello(&mut self, _: Edition) -> io::Result<Hello> {
        Err(io::ErrorKind::NotConnected.into())
    }

    fn answer(&mut self, _: Operation, _: &[u8]) -> io::Result<Answer> {
        Err(io::ErrorKind::NotConnected.into())
    }
}

named! {
    /// What a parser can be asked to do. `vectors/README.md` gives each input and its parsed values.
    #[non_exhaustive]
    Operation {
        /// Read a whole manifest.
        Manifest = "manifest",
        /// Split an identifier.
        Urn = "urn",
        /// Expand a key to its IRI.
        Term = "term",
        /// Hold an identity against an identifier's publisher.
        Alignment = "alignment",
        /// Verify an entry's signature.
        Verify = "verify",
        /// Put an ARD search request to a registry's MCP or A2A wrapper. It has no vectors.
        Search = "search",
        /// Find the entries of a site, as a client (`docs/adapters.md`).
        Resolve = "resolve",
        /// Search a registry, as a client.
        Browse = "browse",
    }
}

named! {
    AdapterRole { Validator = "validator", Consumer = "consumer" }
}

/// A parser's name, role and operations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) role: AdapterRole,
    /// Text, so that an adapter may list an operation that only a later release knows.
    pub(crate) operations: Vec<String>,
    /// Asks to be held to each vector's `findings` too.
    #[serde(default)]
    pub(crate) exact: bool,
}

impl Hello {
    /// A parser that has to accept what is valid and reject what is not.
    pub fn validator(name: &str, version: &str, operations: &[Operation]) -> Self {
        Self {
            name: name.to_owned(),
            version: version.to_owned(),
            role: AdapterRole::Validator,
            operations: operations.iter().map(Operation::to_string).collect(),
            exact: false,
        }
    }

    /// A parser that has to read what is valid, and may be lenient with the rest.
    pub fn consumer(name: &str, version: &str, operations: &[Operation]) -> Self {
        Self {
            role: AdapterRole::Consumer,
            ..Self::validator(name, version, operations)
        }
    }

    pub(crate) fn title(&self) -> String {
        format!("{} {}", self.name, self.version).trim().to_owned()
    }

    pub(crate) fn supports(&self, operation: Operation) -> bool {
        self.operations.contains(&operation.to_string())
    }
}

named! {
    Reply { Valid = "valid", Invalid = "invalid", Unsupported = "unsupported" }
}

/// What a parser made of one input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub(crate) verdict: Reply,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) parsed: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) findings: Vec<Remark>,
}

/// A finding, as vectors list it and as an exact adapter reports it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Remark {
    pub requirement: String,
    pub severity: Severity,
    pub at: String,
}

impl Answer {
    /// Accepts the input without saying what was read. That is enough for a validator.
    pub fn valid() -> Self {
        Self {
            verdict: Reply::Valid,
            parsed: None,
            message: None,
            findings: Vec::new(),
        }
    }

    /// Accepts the input, and gives the values that were read from it.
    pub fn parsed(parsed: Value) -> Self {
        Self {
            parsed: Some(parsed),
            ..Self::valid()
        }
    }

    /// Rejects the input, and says why.
    pub fn invalid(why: impl ToString) -> Self {
        Self {
            verdict: Reply::Invalid,
            message: Some(why.to_string()),
            ..Self::valid()
        }
    }

    /// Declines an input that cannot be put to this parser. The case is skipped where
    /// `docs/adapters.md` allows that, and otherwise it is left without a verdict.
    pub fn unsupported() -> Self {
        Self {
            verdict: Reply::Unsupported,
            ..Self::valid()
        }
    }
}
