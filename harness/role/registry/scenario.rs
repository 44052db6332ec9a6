//! A scenario as it is written in `suites/registry/`. `docs/scenarios.md` describes the format.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json_path::JsonPath;

use crate::catalogue::{Editions, Req, req};
use crate::rules::response::Endpoint;
use crate::runner::Case;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub id: String,
    pub description: String,
    pub editions: Option<Editions>,
    #[serde(default)]
    pub needs: Vec<Need>,
    /// The term that `${key}`, `${value}` and their like speak of.
    pub term: Option<String>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Need {
    /// Some search got a 200.
    Search,
    Results,
    /// A search with a small page size gave a token.
    Pages,
    Explore,
    List,
    TermWorks,
    TermSometimesAbsent,
    Credentials,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Step {
    /// What later checks call this step.
    pub name: Option<String>,
    /// A body. A string is sent as it is.
    pub search: Option<Value>,
    pub explore: Option<Value>,
    /// Query parameters. A string is the query string.
    pub list: Option<Value>,
    /// A path below the base URL.
    pub get: Option<Value>,
    /// Sent in place of the body, for bytes that YAML cannot hold.
    pub base64: Option<String>,
    pub content_type: Option<String>,
    /// Request headers, by name.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    #[serde(default)]
    pub anonymous: bool,
    /// A timeout, 503 or 504 is blamed on this request, if a plain search is answered after it.
    #[serde(default)]
    pub must_answer: bool,
    /// Leaves `federation` out, so that the registry's default applies.
    #[serde(default)]
    pub default_federation: bool,
    /// Follows tokens for at most this many pages.
    pub pages: Option<usize>,
    pub expect: Option<Expect>,
    #[serde(default)]
    pub checks: Vec<Check>,
}

/// What the status has to be.
#[derive(Clone, Deserialize)]
#[serde(
    rename_all = "kebab-case",
    rename_all_fields = "kebab-case",
    deny_unknown_fields
)]
pub enum Expect {
    /// 200.
    Accepted(Req),
    /// A 4xx.
    Refused(Req),
    /// Anything but a 5xx or a broken connection.
    Survives(Req),
    /// 200, or a 400 that ends the case: as a breach of this requirement, or else as skipped.
    Optional(Option<Req>),
    Status {
        requirement: Req,
        any_of: Vec<u16>,
        /// Statuses which show that the case does not apply.
        #[serde(default)]
        skip_on: Vec<u16>,
        hint: Option<String>,
    },
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Check {
    pub requirement: Req,
    pub hint: Option<String>,
    /// The case has other evidence, so it may pass where this check proves nothing.
    #[serde(default)]
    pub spare: bool,
    /// A refusal of the request meets the requirement too.
    #[serde(default)]
    pub when_refused: bool,
    /// It is a precondition: unless it holds, the case ends as inconclusive.
    #[serde(default)]
    pub given: bool,
    #[serde(flatten)]
    pub kind: CheckKind,
}

#[derive(Clone, Deserialize)]
#[serde(tag = "check", rename_all = "kebab-case", deny_unknown_fields)]
pub enum CheckKind {
    /// No page has more than `max` nodes at `at`. That only counts where step `of` had more.
    AtMost {
        at: JsonPath,
        max: usize,
        of: Option<String>,
    },
    /// Every node at `at` fits a JSON Schema.
    Each {
        at: JsonPath,
        schema: Value,
    },
    /// The answer has one of these headers, with a value in which the pattern is found.
    Header {
        names: Vec<String>,
        #[serde(default)]
        pattern: String,
    },
    /// Nothing returned contradicts the request's filter, or the one given here.
    ObeysFilter {
        filter: Option<Value>,
        #[serde(default)]
        exactly: bool,
        #[serde(default)]
        later: bool,
    },
    /// Every entry that fits the filter, and that the survey or step `of` found without it, is
    /// returned. With `some`, one is enough.
    Finds {
        of: Option<String>,
        #[serde(default)]
        some: bool,
    },
    /// The answer has the same entries as step `of`.
    Same {
        of: String,
    },
    /// The filter picks nothing out, though that of step `of` does; `plain` is the unfiltered answer.
    Differs {
        of: String,
        plain: String,
    },
    /// One of these texts, put in place of the request's, finds the identifier.
    FoundBy {
        texts: Value,
        identifier: Value,
    },
    /// The identifier is among the first `k` entries.
    AmongFirst {
        identifier: Value,
        k: std::num::NonZeroUsize,
    },
    /// There is a token, since the survey or step `of` has shown more entries than this page has.
    HasToken {
        of: Option<String>,
    },
    FitsPage {},
    FitsLimit {},
    FitsMinCount {},
    Advances {},
    NoRepeats {},
    Ends {},
    RankedAcrossPages {},
    /// The order is that of the steps `of`.
    Steady {
        of: Vec<String>,
    },
    Reversed {
        of: String,
    },
    TotalIsRight {},
    /// The facet's counts add up to at least the entries of step `of`, or to exactly them.
    Covers {
        of: String,
        #[serde(default)]
        exactly: bool,
    },
    OtherCount {
        of: String,
    },
}

impl Scenario {
    pub fn case(&self) -> Case {
        Case {
            id: self.id.clone(),
            description: self.description.clone(),
            requirements: self.requirements(),
            editions: self.editions.as_deref().map(<[_]>::to_vec),
        }
    }

    /// The response headers that it checks.
    pub fn headers(&self) -> impl Iterator<Item = &String> {
        let checks = self.steps.iter().flat_map(|step| &step.checks);
        checks.flat_map(|check| match &check.kind {
            CheckKind::Header { names, .. } => names.as_slice(),
            _ => &[],
        })
    }

    /// Every requirement that it sets out to exercise.
    pub fn requirements(&self) -> Vec<Req> {
        let mut requirements = Vec::new();
        for step in &self.steps {
            requirements.extend(step.expect.as_ref().and_then(Expect::requirement));
            requirements.extend(step.checks.iter().map(|check| check.requirement));
        }
        requirements.sort();
        requirements.dedup();
        requirements
    }
}

impl Expect {
    pub fn is_of_bad_input(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Survives(_))
    }

    fn requirement(&self) -> Option<Req> {
        match self {
            Self::Accepted(requirement)
            | Self::Refused(requirement)
            | Self::Survives(requirement)
            | Self::Status { requirement, .. } => Some(*requirement),
            Self::Optional(requirement) => *requirement,
        }
    }

    /// The requirement that a valid request to this endpoint breaks by failing.
    pub fn baseline(endpoint: Endpoint) -> Req {
        match endpoint {
            Endpoint::Search => req!("search.endpoint"),
            Endpoint::Explore => req!("explore.absent-501"),
            Endpoint::List | Endpoint::Other => req!("error.no-5xx-on-bad-input"),
        }
    }
}

impl CheckKind {
    /// The earlier steps that it compares with.
    pub fn earlier(&self) -> Vec<&str> {
        match self {
            Self::AtMost { of, .. } | Self::Finds { of, .. } | Self::HasToken { of } => {
                Vec::from_iter(of.as_deref())
            }
            Self::Same { of }
            | Self::Reversed { of }
            | Self::Covers { of, .. }
            | Self::OtherCount { of } => vec![of],
            Self::Differs { of, plain } => vec![of, plain],
            Self::Steady { of } => of.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a change in the index between two requests could explain a breach.
    pub fn spans_requests(&self) -> bool {
        !matches!(
            self,
            Self::AtMost { .. }
                | Self::FitsPage {}
                | Self::FitsLimit {}
                | Self::FitsMinCount {}
                | Self::Each { .. }
                | Self::Header { .. }
                | Self::ObeysFilter { .. }
                | Self::FoundBy { .. }
                | Self::AmongFirst { .. }
                | Self::Steady { .. }
        )
    }
}
