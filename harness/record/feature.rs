//! What a run saw a registry do, feature by feature.

use serde::{Deserialize, Serialize};

use crate::catalogue::named;

named! {
    /// In the order in which reports show them.
    FeatureName {
        Search = "search",
        Paging = "paging",
        FilterType = "filter-type",
        FilterTags = "filter-tags",
        FilterCapabilities = "filter-capabilities",
        FilterVersion = "filter-version",
        FilterPublisher = "filter-publisher",
        FilterAttestation = "filter-attestation",
        FilterMetadata = "filter-metadata",
        FilterNamespaced = "filter-namespaced",
        Explore = "explore",
        List = "list",
        Ingestion = "ingestion",
        Federation = "federation",
        Wrapper = "wrapper",
    }
}

impl FeatureName {
    pub const ALL: [Self; 15] = [
        Self::Search,
        Self::Paging,
        Self::FilterType,
        Self::FilterTags,
        Self::FilterCapabilities,
        Self::FilterVersion,
        Self::FilterPublisher,
        Self::FilterAttestation,
        Self::FilterMetadata,
        Self::FilterNamespaced,
        Self::Explore,
        Self::List,
        Self::Ingestion,
        Self::Federation,
        Self::Wrapper,
    ];
}

named! {
    FeatureState {
        /// It was seen to work.
        Shown = "shown",
        /// The registry says that it does not offer it, in a way that ARD allows.
        Declined = "declined",
        Failed = "failed",
        /// The run has no evidence either way.
        NotShown = "not-shown",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub name: FeatureName,
    pub state: FeatureState,
    /// For one that was not shown: what would show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}
