//! The targets that need only the core.

mod context;
mod generators;
mod json;
mod manifest;
mod response;
mod urn;

use super::seeds::{entropies, inputs};
use super::target::{Target, targets};

targets! {
    URN = "urn", urn::raw, || inputs("vectors/urn");
    JSON = "json", json::raw, || inputs("vectors/manifest");
    MANIFEST = "manifest", manifest::raw, || inputs("vectors/manifest");
    LAYOUT = "layout", manifest::relaid, || inputs("vectors/manifest");
    CONTEXT = "context", context::raw, || inputs("vectors/json-ld");
    RESPONSE = "response", response::search, response::search_seeds;
    FACETS = "facets", response::explore, response::explore_seeds;
    LISTING = "listing", response::list, response::list_seeds;
    REFUSAL = "refusal", response::error, response::error_seeds;
    GENERATORS = "generators", generators::check, || entropies(128);
}
