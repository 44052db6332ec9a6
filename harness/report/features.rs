//! A run's features in words.

use super::summary;
use crate::record::{Feature, FeatureName, FeatureState, Record};

pub const STATES: [FeatureState; 4] = [
    FeatureState::Shown,
    FeatureState::Declined,
    FeatureState::Failed,
    FeatureState::NotShown,
];

pub fn label(state: FeatureState) -> String {
    state.to_string().replace('-', " ")
}

pub fn with_state(record: &Record, state: FeatureState) -> impl Iterator<Item = &Feature> {
    record.features.iter().filter(move |it| it.state == state)
}

/// Each state that occurs, with the names of its features.
pub fn by_state(record: &Record) -> Vec<(String, String)> {
    let of = |state| (label(state), names(with_state(record, state)));
    let states = STATES.into_iter().map(of);
    states.filter(|(_, names)| !names.is_empty()).collect()
}

/// The features that were not shown, by reason.
pub fn not_shown(record: &Record) -> Vec<(&str, Vec<&Feature>)> {
    let unseen = with_state(record, FeatureState::NotShown);
    summary::by_reason(unseen.map(|it| (it.reason.as_deref().unwrap_or(summary::NO_REASON), it)))
}

/// "9 of 15 features shown", if the run has any.
pub fn tally(record: &Record) -> Option<String> {
    let shown = with_state(record, FeatureState::Shown).count();
    let all = record.features.len();
    (all > 0).then(|| format!("{shown} of {all} features shown"))
}

/// With the filter keys folded: "search, filters (type, tags), list".
pub fn names<'a>(features: impl IntoIterator<Item = &'a Feature>) -> String {
    let mut sorted: Vec<FeatureName> = features.into_iter().map(|it| it.name).collect();
    sorted.sort();
    sorted.dedup();
    let names = Vec::from_iter(sorted.iter().map(FeatureName::to_string));
    let runs = names.chunk_by(|a, b| key(a).is_some() && key(b).is_some());
    let words = runs.map(
        |run| match Vec::from_iter(run.iter().filter_map(|it| key(it))) {
            keys if keys.is_empty() => run.concat(),
            keys => format!("filters ({})", keys.join(", ")),
        },
    );
    Vec::from_iter(words).join(", ")
}

fn key(name: &str) -> Option<&str> {
    name.strip_prefix("filter-")
}
