//! The targets that need the feature `suite`.

mod artifact;
mod checkout;
mod coding;
mod discovery;
mod filter;
mod holders;
mod list;
mod record;
mod reply;
mod stored;
mod trust;

use super::seeds::with_entropies;
use super::target::{Target, either, targets};

targets! {
    FILTER = "filter", |it| either(it, filter::generated, filter::raw), || with_entropies(filter::seeds());
    LIST = "list", |it| either(it, list::generated, list::raw), || with_entropies(list::seeds());
    TRUST = "trust", |it| either(it, trust::generated, trust::raw), || with_entropies(trust::seeds());
    HOLDERS = "holders", holders::raw, holders::seeds;
    ROBOTS = "robots", discovery::robots, discovery::seeds;
    LINK = "link", discovery::header, discovery::seeds;
    HTML = "html", |it| either(it, discovery::generated, discovery::html), || with_entropies(discovery::seeds());
    REPLY = "reply", |it| either(it, reply::generated, reply::raw), || with_entropies(reply::seeds());
    RECORD = "record", |it| either(it, record::generated, record::raw), || with_entropies(record::seeds());
    CERTIFICATE = "certificate", stored::certificate, stored::certificates;
    BASELINE = "baseline", stored::baseline, stored::baselines;
    ARTIFACT = "artifact", artifact::served, artifact::seeds;
    ARCHIVE = "archive", artifact::archive, artifact::archives;
    CODING = "coding", coding::raw, coding::seeds;
    CDDL = "cddl", |it| checkout::check(checkout::CDDL, it), || checkout::seeds(checkout::CDDL);
    OPENAPI = "openapi", |it| checkout::check(checkout::OPENAPI, it), || checkout::seeds(checkout::OPENAPI);
    PROSE = "prose", |it| checkout::check(checkout::PROSE, it), || checkout::seeds(checkout::PROSE);
}
