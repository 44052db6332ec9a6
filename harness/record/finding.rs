//! A fault as the record keeps it: once, with a count and a few examples.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::catalogue::Severity;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub requirement: String,
    pub severity: Severity,
    /// Where it was first seen.
    #[serde(flatten)]
    pub place: Place,
    /// What to change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// How often it was seen in all.
    pub count: usize,
    /// A few of the other places.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Place>,
    /// What has the fault: each entry or kind of response, with the member. No subject depends on
    /// an order or a seed, so a baseline can list them. A record drops a long list of them, unless it
    /// fails the gate.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub subjects: BTreeSet<String>,
}

/// One place at which a fault was seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// A JSON pointer into the document or the response body. Empty for the whole of it.
    pub pointer: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// The id of the exchange whose response shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exchange: Option<String>,
}

/// A position in a file, with enough of the text to show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// That line, cut down round the position when it is long.
    pub snippet: String,
    /// The bytes of `snippet` to underline, as start and end.
    pub underline: (usize, usize),
}

impl Finding {
    /// The name in a subject that stands for all the entries of a page.
    pub const EVERY_ENTRY: &str = "every entry";
    /// A finding with more subjects than this keeps none.
    pub const MAX_SUBJECTS: usize = 10_000;

    /// The pointer with which a subject ends.
    pub fn member_of(subject: &str) -> &str {
        subject.rfind(" /").map_or("", |at| &subject[at + 1..])
    }

    pub fn places(&self) -> impl Iterator<Item = &Place> {
        std::iter::once(&self.place).chain(&self.also)
    }

    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        std::iter::once(&mut self.place).chain(&mut self.also)
    }
}

impl Source {
    pub fn file_and_line(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}

impl Place {
    pub fn file(&self) -> Option<&str> {
        self.source.as_ref().map(|source| source.file.as_str())
    }
}
