//! How a run's failures compare with the user's baseline.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The failures of one requirement in one case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waiver {
    pub case: String,
    pub requirement: String,
    #[serde(default)]
    pub reason: String,
    /// How many there are. Without it, any number is covered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// The [subjects](super::Finding::subjects) that have them. Without any, all are covered.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub subjects: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Waivers {
    /// Listed, and still failing.
    pub waived: Vec<Waiver>,
    /// Failing, and not listed. Of a listed requirement, only the count and subjects that are new.
    pub new: Vec<Waiver>,
    /// Listed, but no longer failing.
    pub stale: Vec<Waiver>,
    /// What the run exits with, unless a required feature was not shown.
    pub exit_code: u8,
}

impl Waiver {
    pub fn key(&self) -> (&str, &str) {
        (&self.case, &self.requirement)
    }
}

impl Waivers {
    /// The waivers that cover every failure of their requirement in their case.
    pub fn sufficient(&self) -> impl Iterator<Item = &Waiver> {
        let exceeded = BTreeSet::from_iter(self.new.iter().map(Waiver::key));
        (self.waived.iter()).filter(move |waiver| !exceeded.contains(&waiver.key()))
    }

    /// The waivers of a case, if they cover every one of its failures.
    pub fn covering(&self, case: &str) -> Vec<&Waiver> {
        let whole = self.new.iter().all(|failure| failure.case != case);
        self.waived
            .iter()
            .filter(|waiver| whole && waiver.case == case)
            .collect()
    }
}
