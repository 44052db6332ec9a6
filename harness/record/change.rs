//! What a `spec` run lists: how two checkouts differ, and where the sources of one disagree.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::catalogue::named;

named! {
    /// In the order in which reports show them.
    ChangeKind {
        Disagreement = "disagreement",
        Fixed = "fixed",
        Broken = "broken",
        Interface = "interface",
        Added = "added",
        Removed = "removed",
        Relevelled = "relevelled",
        Reworded = "reworded",
        Tightening = "tightening",
        Loosening = "loosening",
        Traffic = "traffic",
        NewSection = "new-section",
        Vanished = "vanished",
        Changed = "changed",
        Renumbered = "renumbered",
    }
}

named! {
    Party { Publishers = "publishers", Registries = "registries", Clients = "clients" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub kind: ChangeKind,
    /// A path in a message, a section, a manifest or an implementation. It may be empty.
    pub subject: String,
    /// The requirements that it bears on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<String>,
    /// What became of the subject, or an example.
    pub detail: String,
    /// A file and a line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// How many vectors or exchanges the example stands for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// Only a change to a schema, the API or the context has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breaks: Option<BTreeSet<Party>>,
    /// The cases of a sentence's requirements.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<String>,
}

/// A record that has this judges a change: its findings are only those that are new.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Against {
    pub checkout: String,
    /// How many failures and warnings both checkouts have.
    pub old_faults: usize,
    pub changed_files: Vec<String>,
}

impl Change {
    pub fn new(kind: ChangeKind, subject: &str, detail: String) -> Self {
        Self {
            kind,
            subject: subject.to_owned(),
            requirements: Vec::new(),
            detail,
            place: None,
            count: None,
            breaks: None,
            cases: Vec::new(),
        }
    }

    /// The detail, with how many there are like it.
    pub fn example(&self) -> String {
        match self.count {
            Some(count @ 2..) => format!("{} (and {} more like it)", self.detail, count - 1),
            _ => self.detail.clone(),
        }
    }

    /// As the message of a finding, which stands under no heading.
    pub fn sentence(&self) -> String {
        let parts = [self.kind.title(), &self.subject, &self.example()];
        Vec::from_iter(parts.into_iter().filter(|it| !it.is_empty())).join(": ")
    }
}

impl ChangeKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Disagreement => "Where the sources disagree",
            Self::Fixed => "Fixed",
            Self::Broken => "Whom it breaks",
            Self::Interface => "Schemas, API and context",
            Self::Added => "Normative sentences added",
            Self::Removed => "Normative sentences removed",
            Self::Relevelled => "Normative sentences changed in level",
            Self::Reworded => "Normative sentences reworded",
            Self::Tightening => "Vectors accepted before, and refused now",
            Self::Loosening => "Vectors refused before, and accepted now",
            Self::Traffic => "Our recorded requests and answers",
            Self::NewSection => "New sections",
            Self::Vanished => "Cited sections that vanished",
            Self::Changed => "Cited sections that changed",
            Self::Renumbered => "Cited sections with a new number and the same text",
        }
    }

    pub fn is_of_sentence(self) -> bool {
        (Self::Added..=Self::Reworded).contains(&self)
    }
}
