//! The run record. Users store it, so a member is only ever added, and with a default.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Against, CaseResult, Chain, Change, Exchange, Feature, Finding, Lead, Outcome, Reader, Traffic,
    Waivers,
};
use crate::catalogue::{Basis, Definitions, Edition, Level, Severity, named, req};

/// The version of the record's format.
pub const FORMAT: u32 = 1;
/// The `target` of every demo record.
pub const DEMO_TARGET: &str = "the built-in reference";
/// What reports call an edition that is not ARD's.
pub const OWN_EDITION: &str = "the tester's own edition";
/// How many subjects a finding keeps that no baseline will list.
const COUNTED_SUBJECTS: usize = 200;
/// The one gap that a baseline can close, by listing the cases that ended so.
pub const ERROR_GAP: &str = "at least one case ended in an error";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub format: u32,
    pub verdict: Verdict,
    /// What was tested: a URL, file names or a command.
    pub target: String,
    pub profile: Profile,
    pub edition: Edition,
    pub upstream_commit: String,
    /// The tester's own editions and requirements, so that the record opens without their files.
    #[serde(default, skip_serializing_if = "Definitions::is_empty")]
    pub definitions: Definitions,
    pub tool: Tool,
    /// RFC 3339, in UTC.
    pub started_at: String,
    pub millis: u64,
    /// A decimal number. It is a string because JSON readers round large numbers.
    pub seed: String,
    /// Whether warnings fail.
    pub strict: bool,
    /// Whether `--only` or `--skip` left cases out.
    pub partial: bool,
    /// The flags that shaped the run, by name without dashes. Secrets are redacted.
    pub settings: BTreeMap<String, Vec<String>>,
    /// What kept the run from seeing enough. Without a failure, any gap makes it incomplete.
    pub gaps: Vec<String>,
    /// What we learned about the target on the way, a sentence each.
    pub observations: Vec<String>,
    /// What a registry was seen to do. Empty for other targets.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<Feature>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Waivers>,
    /// Figures that follow from `exchanges`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub traffic: Option<Traffic>,
    /// The entries whose trust data was looked at. A run keeps a bounded number, gravest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trust: Vec<Chain>,
    /// Where a site's entries were looked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Lead>,
    /// Who would find them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readers: Vec<Reader>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub against: Option<Against>,
    /// The lists of a `spec` run, by kind.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    pub results: Vec<CaseResult>,
    /// Every requirement that binds this kind of target or that a result names, in spec order.
    pub requirements: Vec<RequirementInfo>,
    pub exchanges: Vec<Exchange>,
    /// What the judgement used beside the exchanges.
    #[serde(
        rename = "witnessed",
        default,
        skip_serializing_if = "BTreeMap::is_empty"
    )]
    pub logged: Logged,
}

/// The replay log: values by name, in order. Each is a JSON text, so that no reader rounds a number in it.
pub type Logged = BTreeMap<String, Vec<String>>;

named! {
    /// The settings that a replay or a report reads back. A run records others too.
    Setting { CheckUrls = "check-urls", Deny = "deny", Document = "document", Domain = "domain", Fetch = "fetch", Follow = "follow", Header = "header", Holds = "holds", Now = "now", Only = "only", PeerListen = "peer-listen", PublishUrl = "publish-url", Query = "query", Registries = "registries", Require = "require", Root = "root", Scheme = "scheme", Seed = "seed", SeedTimeout = "seed-timeout", Skip = "skip", Suite = "suite", Svid = "svid", Untrusted = "untrusted", Verifies = "verifies", Wrapper = "wrapper" }
}

named! {
    Verdict { Conformant = "conformant", NotConformant = "not-conformant", Incomplete = "incomplete" }
}

named! {
    /// What the verdict is about.
    Profile { Manifest = "manifest", Publisher = "publisher", BlackBox = "black-box", Seeded = "seeded", Federated = "federated", Parser = "parser", Client = "client", Demo = "demo", FuzzRegistry = "fuzz-registry", FuzzParser = "fuzz-parser", Spec = "spec" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: String,
    pub version: String,
    pub suite_digest: String,
}

/// A requirement as it stood in the run's edition, so that a report needs no catalogue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequirementInfo {
    pub id: String,
    pub area: String,
    pub summary: String,
    pub level: Level,
    pub basis: Basis,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rulings: Vec<String>,
    /// Why no built-in case exercised it, and what would bring it in. Absent when one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untested: Option<String>,
    /// Whether it is listed only because an added case names it. It is then in no count.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub added: bool,
    /// Whether the tester defined it, or graded it in an edition of their own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub own: bool,
    /// The heading of a finding, if the tester defined the requirement and gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breach: Option<String>,
}

impl Record {
    /// The verdict that the cases and the gaps give.
    pub fn due_verdict(&self) -> Verdict {
        if self.results.iter().any(|it| self.is_failure(it.outcome)) {
            Verdict::NotConformant
        } else if self.gaps.is_empty() && self.built_in_cases().any(|it| it.outcome.is_judged()) {
            Verdict::Conformant
        } else {
            Verdict::Incomplete
        }
    }

    pub fn built_in_cases(&self) -> impl Iterator<Item = &CaseResult> {
        self.results.iter().filter(|case| !case.added)
    }

    pub fn added_cases(&self) -> impl Iterator<Item = &CaseResult> {
        self.results.iter().filter(|case| case.added)
    }

    /// The records of earlier releases show this only in their settings.
    pub fn has_added_cases(&self) -> bool {
        self.has(Setting::Suite) || self.added_cases().next().is_some()
    }

    /// Such a run is the user's own gate. It exits 0, and is incomplete as a verdict on ARD.
    pub fn passed_added_cases_only(&self) -> bool {
        self.verdict == Verdict::Incomplete
            && self.gaps.is_empty()
            && self.built_in_cases().next().is_none()
            && self.added_cases().any(|case| case.outcome.is_judged())
    }

    /// Whether a case that ended so fails this run. A broken adapter is a gap, except to a fuzzer,
    /// which is run to break it.
    pub fn is_failure(&self, outcome: Outcome) -> bool {
        outcome == Outcome::Fail
            || (outcome == Outcome::Error && self.profile == Profile::FuzzParser)
    }

    /// Whether the finding makes the verdict `not-conformant`.
    pub fn fails(&self, finding: &Finding) -> bool {
        self.severity(finding) == Severity::Fail
    }

    /// How grave the finding is in this run. A 5xx only warns, but is what a fuzzer is run to find.
    pub fn severity(&self, finding: &Finding) -> Severity {
        let crash = self.profile == Profile::FuzzRegistry
            && finding.requirement == req!("error.no-5xx-on-bad-input").id();
        match finding.severity {
            Severity::Warn if self.strict || crash => Severity::Fail,
            severity => severity,
        }
    }

    /// Whether its verdict is on less than its profile names: on some cases, a change or a build folder.
    pub fn is_partial(&self) -> bool {
        self.partial || self.against.is_some() || self.has(Setting::Root)
    }

    pub fn is_fuzzing(&self) -> bool {
        matches!(self.profile, Profile::FuzzRegistry | Profile::FuzzParser)
    }

    /// Makes the crashes that a fuzzer found fail their cases and the run.
    pub fn count_crashes(&mut self) {
        if !self.is_fuzzing() {
            return;
        }
        let mut results = std::mem::take(&mut self.results);
        for case in results.iter_mut().filter(|it| it.outcome == Outcome::Warn) {
            if case.findings.iter().any(|finding| self.fails(finding)) {
                case.outcome = Outcome::Fail;
            }
        }
        self.results = results;
        if self.due_verdict() == Verdict::NotConformant {
            self.verdict = Verdict::NotConformant;
        }
    }

    /// A baseline needs the whole list of a failure's subjects. A report counts a short one.
    pub fn drop_needless_subjects(&mut self) {
        let mut results = std::mem::take(&mut self.results);
        for finding in results.iter_mut().flat_map(|case| &mut case.findings) {
            let most = match self.fails_gate(finding) {
                true => Finding::MAX_SUBJECTS,
                false => COUNTED_SUBJECTS,
            };
            if finding.subjects.len() > most {
                finding.subjects.clear();
            }
        }
        self.results = results;
    }

    /// Whether the run has a gap that no baseline can close. The cases in error share one that it can.
    pub fn is_blocked(&self) -> bool {
        let has_error = self.results.iter().any(|it| it.outcome == Outcome::Error);
        self.gaps.len() > usize::from(has_error)
    }

    /// The edition as a report names it: "ARD 0.91 at 03063a3".
    pub fn edition_title(&self) -> String {
        let commit = self.upstream_commit.chars().filter(char::is_ascii_hexdigit);
        let commit: String = commit.take(7).collect();
        self.edition_named(&format!(" at {commit}"))
    }

    /// The same, with `commit` as the words that follow ARD's version.
    pub fn edition_named(&self, commit: &str) -> String {
        let (name, version) = (self.edition.name(), &self.edition.traits().version);
        match self.edition.is_own() {
            true => format!("{OWN_EDITION} {name}, changed from ARD {version}{commit}"),
            false => format!("ARD {version}{commit}"),
        }
    }

    /// The values of a flag. Empty when it was not given.
    pub fn setting(&self, flag: Setting) -> &[String] {
        self.settings
            .get(&flag.to_string())
            .map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, flag: Setting) -> bool {
        !self.setting(flag).is_empty()
    }

    pub fn requirement(&self, id: &str) -> Option<&RequirementInfo> {
        self.requirements.iter().find(|info| info.id == id)
    }

    pub fn exchange(&self, id: &str) -> Option<&Exchange> {
        self.exchanges.iter().find(|exchange| exchange.id == id)
    }
}
