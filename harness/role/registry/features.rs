//! What the run saw the registry do, and what `conformant` still needs.

use std::collections::BTreeSet;

use super::model::Model;
use super::terms::{COMMON, TERMS, Term};
use crate::catalogue::{Req, Severity, req};
use crate::record::{CaseResult, Feature, FeatureName, FeatureState, Outcome, Stop};

const FILTERS: [FeatureName; TERMS.len()] = [
    FeatureName::FilterType,
    FeatureName::FilterTags,
    FeatureName::FilterCapabilities,
    FeatureName::FilterVersion,
    FeatureName::FilterPublisher,
    FeatureName::FilterAttestation,
    FeatureName::FilterMetadata,
    FeatureName::FilterNamespaced,
];

pub struct Seen<'a> {
    pub model: &'a Model,
    /// The results of ARD's own cases.
    pub results: Vec<&'a CaseResult>,
    /// The terms on which a search filtered wrongly.
    pub failed_terms: BTreeSet<&'static str>,
    /// Whether an entry of our peer was in a merged answer. `None` if we had no peer.
    pub merged: Option<bool>,
}

type State = (FeatureState, Option<String>);

impl Seen<'_> {
    pub fn features(&self) -> Vec<Feature> {
        use FeatureName::*;
        let model = self.model;
        let searched = shown_if(
            model.index.broadest().is_some(),
            "no search found anything; see --query",
        );
        let paged = model.cuts_pages && self.met(req!("paging.token-advances"));
        let paged = shown_if(paged, "no token was seen to lead to a second page");
        let counted = [req!("explore.count-full-set"), req!("explore.same-cutoff")];
        let counted = counted.into_iter().any(|it| self.met(it));
        let listed = model.index.list().is_some_and(|it| it.count() > 0);
        let federated = match self.merged {
            Some(merged) => shown_if(merged, "no entry of our peer was in a merged answer"),
            None => shown_if(false, "it needs a peer of ours: see --peer-listen"),
        };
        let crawled = shown_if(
            self.met(req!("ingest.manifests")),
            "it needs a crawl of our publisher: see --publish-listen",
        );
        let wrapped = shown_if(
            self.met(req!("wrapper.entry-model")),
            "it needs an adapter: see --wrapper",
        );
        let by_area = [
            (Search, "search.", searched),
            (Paging, "paging.", paged),
            (
                Explore,
                "explore.",
                optional(
                    &model.explore,
                    counted,
                    "no facet counted what a search finds",
                ),
            ),
            (
                List,
                "list.",
                optional(&model.list, listed, "List had no entries"),
            ),
            (Ingestion, "ingest.", crawled),
            (Federation, "federation.", federated),
            (Wrapper, "wrapper.", wrapped),
        ];
        let by_area = by_area.map(|(name, area, state)| match self.has_failed(area) {
            true => (name, (FeatureState::Failed, None)),
            false => (name, state),
        });
        let filters = FILTERS.into_iter().zip(TERMS.map(|it| self.filter(it)));
        let feature = |(name, (state, reason))| Feature {
            name,
            state,
            reason,
        };
        let mut all = Vec::from_iter(by_area.into_iter().chain(filters).map(feature));
        all.sort_by_key(|it| it.name);
        all
    }

    /// What has to be seen to work before a run without failures is `conformant`, and was not.
    pub fn lacks(&self) -> Vec<String> {
        let (model, mut lacks) = (self.model, Vec::new());
        if model.index.broadest().is_none() {
            return lacks;
        }
        let mut need =
            |was_seen: bool, gap: &str| lacks.extend((!was_seen).then(|| gap.to_owned()));
        let has_two = model.index.searches().any(|(_, it)| it.count() > 1);
        need(
            has_two,
            "no search found two entries; load more, or name a text that finds several with --query",
        );
        need(
            model.cuts_pages || !has_two,
            "a `pageSize` of 1 was not seen to cut a longer answer to one result",
        );
        need(
            model.refuses_nonsense,
            "a request that is not JSON was not seen to be refused",
        );
        // A key for which no entry shows a value can only be seen to hold entries back.
        let is_settled = |it: &Term| it.works || it.refused || it.holds_back && !it.has_value();
        let unshown = COMMON
            .iter()
            .filter(|it| !model.terms.get(**it).is_some_and(is_settled));
        let unshown = Vec::from_iter(unshown.copied()).join(", ");
        need(
            unshown.is_empty(),
            &format!(
                "no filter on {unshown} was seen to work; apply each of these keys, or refuse it with 400"
            ),
        );
        need(
            self.merged != Some(false),
            "no entry of our peer was in an answer under `auto`; merge a peer's results, or run without --peer-listen",
        );
        lacks
    }

    fn filter(&self, name: &str) -> State {
        match self.model.terms.get(name) {
            Some(term) if term.refused => (FeatureState::Declined, None),
            _ if self.failed_terms.contains(name) => (FeatureState::Failed, None),
            Some(term) if term.has_value() => {
                shown_if(term.works, "a filter on it was not seen to work")
            }
            _ => shown_if(false, "no entry showed a value to filter on; see --seed"),
        }
    }

    fn met(&self, requirement: Req) -> bool {
        let mut passed = self.results.iter().filter(|it| it.outcome == Outcome::Pass);
        passed.any(|it| it.requirements.iter().any(|it| it == requirement.id()))
    }

    fn has_failed(&self, area: &str) -> bool {
        let mut findings = self.results.iter().flat_map(|it| &it.findings);
        findings.any(|it| it.severity == Severity::Fail && it.requirement.starts_with(area))
    }
}

fn shown_if(is_shown: bool, otherwise: &str) -> State {
    match is_shown {
        true => (FeatureState::Shown, None),
        false => (FeatureState::NotShown, Some(otherwise.to_owned())),
    }
}

fn optional(offered: &Result<(), Stop>, is_shown: bool, otherwise: &str) -> State {
    match offered {
        Err(Stop::Skipped(_)) => (FeatureState::Declined, None),
        Err(stop) => shown_if(false, stop.reason()),
        Ok(()) => shown_if(is_shown, otherwise),
    }
}
