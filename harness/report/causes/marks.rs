//! What a finding's exchange was like, as far as that can tell one bug from another.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::catalogue::req;
use crate::record::{Exchange, Finding};
use crate::rules::json;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    // Of the request.
    LibraryAgent,
    Filter,
    SeveralKeys,
    SeveralValues,
    BareString,
    Context,
    Federated,
    DefaultMode,
    // Of the answer.
    Paged,
    LaterPage,
    Crashed,
    /// The finding is about a result that is there.
    Extra,
    /// It is about one that is not.
    Lost,
}

#[derive(Default)]
pub struct Marks {
    pub all: BTreeSet<Mark>,
    /// The keys of the request's filter.
    pub keys: Vec<String>,
    /// Whether the finding was seen at least as often as its page has results.
    pub fills_page: bool,
}

impl Mark {
    pub fn is_of_request(self) -> bool {
        self <= Self::DefaultMode
    }
}

impl Marks {
    pub fn of(finding: &Finding, exchange: &Exchange) -> Self {
        let (request, response) = (&exchange.request, exchange.response.as_ref());
        let read = |bytes: &[u8]| json::parse(bytes).unwrap_or_default();
        let sent = request.body.as_ref().map_or(Value::Null, |it| read(&it.0));
        let path = request.url.split('?').next().unwrap_or_default();
        let is_search = path.ends_with("/search");
        let got = response.filter(|_| is_search);
        let got = got.map_or(Value::Null, |it| read(&it.body.0));

        let filter = sent["query"]["filter"].as_object();
        let values = || filter.into_iter().flat_map(|it| it.values());
        let keys = Vec::from_iter(filter.into_iter().flat_map(|it| it.keys().cloned()));
        let results = got["results"].as_array().map_or(0, Vec::len);
        let has_token = |body: &Value| !body["pageToken"].is_null();
        let is_full = results as u64 >= sent["pageSize"].as_u64().unwrap_or(10);
        let is_extra = finding.place.pointer.starts_with("/results/")
            || finding.requirement == req!("filter.unsupported-not-ignored").id();
        let has_agent = request.headers.iter().any(|(name, _)| name == "user-agent");
        // A count or a List can be wrong in either direction, whatever the page.
        let marks = [
            (Mark::LibraryAgent, has_agent),
            (Mark::Filter, !keys.is_empty()),
            (Mark::SeveralKeys, keys.len() > 1),
            (Mark::SeveralValues, values().any(|it| !it[1].is_null())),
            (Mark::BareString, values().any(Value::is_string)),
            (Mark::Context, !sent["query"]["@context"].is_null()),
            (Mark::Federated, is_search && sent["federation"] != "none"),
            (Mark::DefaultMode, is_search && sent["federation"].is_null()),
            (
                Mark::Paged,
                !is_search || has_token(&sent) || has_token(&got) || is_full,
            ),
            (Mark::LaterPage, !is_search || has_token(&sent)),
            (Mark::Crashed, response.is_none_or(|it| it.status == 500)),
            (Mark::Extra, !is_search || is_extra),
            (Mark::Lost, !is_search || !is_extra),
        ];
        Self {
            all: marks.iter().filter(|it| it.1).map(|it| it.0).collect(),
            keys,
            fills_page: results > 0 && finding.count >= results,
        }
    }

    /// The filter's key, if it has just one.
    pub fn only_key(&self) -> Option<&str> {
        match self.keys.as_slice() {
            [key] => Some(key),
            _ => None,
        }
    }

    /// Whether the filter names this term, under whatever prefix.
    pub fn names(&self, key: &str) -> bool {
        let term = |key: &'_ str| key.rsplit(':').next().map(str::to_owned);
        self.keys.iter().any(|it| term(it) == term(key))
    }
}
