//! How a run stood to the user's baseline.

use serde::{Deserialize, Serialize};

/// One known failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiver {
    pub case: String,
    pub requirement: String,
    #[serde(default)]
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Waivers {
    /// Listed, and still failing.
    pub waived: Vec<Waiver>,
    /// Failing, and not listed.
    pub new: Vec<Waiver>,
    /// Listed, but no longer failing.
    pub stale: Vec<Waiver>,
    pub exit_code: u8,
}

impl Waiver {
    pub fn key(&self) -> (&str, &str) {
        (&self.case, &self.requirement)
    }
}

impl Waivers {
    /// The waivers of a case, if they cover every one of its failures.
    pub fn covering(&self, case: &str) -> Vec<&Waiver> {
        let whole = self.new.iter().all(|failure| failure.case != case);
        self.waived
            .iter()
            .filter(|waiver| whole && waiver.case == case)
            .collect()
    }
}
