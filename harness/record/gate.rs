//! What decides the exit code: the verdict, and the user's baseline, `--deny` and `--require`.
//!
//! The two flags are read from the record's settings, so a stored record gives the same answer.

use wildmatch::WildMatch;

use super::{CaseResult, FeatureName, FeatureState, Finding, Record, Setting, Verdict};
use crate::catalogue::Severity;

impl Record {
    pub fn exit_code(&self) -> u8 {
        match self.unmet(self.required()).is_empty() {
            true => self.exit_code_of_cases(),
            false => 1,
        }
    }

    /// The exit code, were no feature required.
    pub fn exit_code_of_cases(&self) -> u8 {
        if let Some(baseline) = &self.baseline {
            return baseline.exit_code;
        }
        match self.verdict {
            Verdict::NotConformant => 1,
            _ if self.results.iter().any(|it| self.case_fails_gate(it)) => 1,
            Verdict::Conformant => 0,
            Verdict::Incomplete if self.passed_added_cases_only() => 0,
            Verdict::Incomplete => 3,
        }
    }

    /// Whether the finding makes the run exit 1, unless a baseline lists it.
    pub fn fails_gate(&self, finding: &Finding) -> bool {
        self.fails(finding) || self.denies(finding)
    }

    /// The same for a case.
    pub fn case_fails_gate(&self, case: &CaseResult) -> bool {
        self.is_failure(case.outcome) || case.findings.iter().any(|it| self.denies(it))
    }

    /// Whether it is a warning of a requirement that `--deny` names.
    pub fn denies(&self, finding: &Finding) -> bool {
        let mut globs = self.setting(Setting::Deny).iter();
        finding.severity == Severity::Warn
            && globs.any(|glob| WildMatch::new(glob).matches(&finding.requirement))
    }

    /// Whether the run had `--require` or `--deny`.
    pub fn has_gate(&self) -> bool {
        self.has(Setting::Require) || self.has(Setting::Deny)
    }

    /// The features that `--require` named.
    pub fn required(&self) -> Vec<FeatureName> {
        let names = self.setting(Setting::Require);
        let all = FeatureName::ALL.iter().copied();
        all.filter(|it| names.contains(&it.to_string())).collect()
    }

    /// Those of these features that the run did not show, each with its state.
    pub fn unmet(
        &self,
        required: impl IntoIterator<Item = FeatureName>,
    ) -> Vec<(FeatureName, FeatureState)> {
        let state = |name| {
            let feature = self.features.iter().find(|it| it.name == name);
            (name, feature.map_or(FeatureState::NotShown, |it| it.state))
        };
        let states = required.into_iter().map(state);
        states.filter(|it| it.1 != FeatureState::Shown).collect()
    }
}
