//! Search, Explore and List requests. A List request is an object of its query parameters.
//!
//! Every search names `federation` once, as `none` or `referrals`. A lenient registry reads
//! anything else as the default, `auto`, and would pass the request on to other people's servers.

mod edges;
mod odd;
mod sweep;
mod valid;

use arbitrary::{Result, Unstructured};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

pub use self::sweep::{refusable, sweep};
use super::tree::Tree;
use super::{Draft, Intent, Kind};
use crate::catalogue::{Edition, req};

/// What requests are made of. A request gets far into a registry only if it names what is there.
pub struct Vocabulary {
    pub texts: Vec<String>,
    pub terms: Vec<Term>,
    /// The display names of entries.
    pub names: Vec<String>,
    /// Requests for a second page, each with the token that the registry issued for it.
    pub second_pages: Vec<(Kind, Tree)>,
}

/// A filter key, and values for it.
pub struct Term {
    pub key: String,
    pub values: Vec<String>,
    /// The prefix and the namespace that the key needs.
    pub binding: Option<(String, String)>,
}

impl Default for Vocabulary {
    fn default() -> Self {
        let owned = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect();
        let term = |key: &str, values: &[&str]| Term {
            key: key.to_owned(),
            values: owned(values),
            binding: None,
        };
        let types = [
            "application/mcp-server-card+json",
            "application/a2a-agent-card+json",
        ];
        Self {
            texts: owned(&["agent", "tool", "when is high tide"]),
            terms: vec![
                term("type", &types),
                term("tags", &["tides", "weather"]),
                term("capabilities", &["TideTool"]),
                term("version", &["1.0.0"]),
                term("publisher", &["harbour.example"]),
                term("metadata.region", &["north"]),
                term("trustManifest.attestations.type", &["SOC2-Type2"]),
            ],
            names: owned(&["Tide tables"]),
            second_pages: Vec::new(),
        }
    }
}

/// A request of this kind. Any kind but Explore and List gives a search.
pub fn draft(
    u: &mut Unstructured<'_>,
    kind: Kind,
    edition: Edition,
    words: &Vocabulary,
) -> Result<Draft> {
    let mut tree = valid::request(u, kind, edition, words)?;
    let intent = match (u.int_in_range(0..=9)?, kind) {
        (0..=2, _) => Intent::Valid,
        (3, Kind::Explore) => break_explore(u, &mut tree)?,
        (3, Kind::List) => {
            let filter = format!("(({} === '", u.choose(&valid::LIST_FIELDS)?);
            tree.set("filter", filter);
            Intent::Broken(req!("list.filter-invalid").id())
        }
        (3, _) => break_search(u, &mut tree)?,
        _ => {
            odd::make_hostile(u, kind, words, &mut tree)?;
            Intent::Hostile
        }
    };
    let tree = confined(kind, tree);
    Ok(Draft { tree, intent })
}

/// The request with `federation` set so that no registry can read it as `auto`.
pub fn confined(kind: Kind, tree: Tree) -> Tree {
    if matches!(kind, Kind::Explore | Kind::List) {
        return tree;
    }
    let referrals = tree.get("federation") == Some(&"referrals".into());
    let mode = if referrals { "referrals" } else { "none" };
    // It comes first, for a reader that gives up half way.
    let mut members = vec![("federation".to_owned(), mode.into())];
    if let Tree::Object(others) = tree {
        // Some JSON libraries match names in any letter case.
        let is_mode = |key: &str| key.to_lowercase().contains("federation");
        members.extend(others.into_iter().filter(|(key, _)| !is_mode(key)));
    }
    Tree::Object(members)
}

/// A List request as a query string. An array repeats its parameter.
pub fn query_string(tree: &Tree) -> String {
    let Tree::Object(members) = tree else {
        return String::new();
    };
    let encode = |bytes: &[u8]| percent_encode(bytes, NON_ALPHANUMERIC).to_string();
    let mut pairs = Vec::new();
    for (name, value) in members {
        let values = match value {
            Tree::Array(items) => items.as_slice(),
            one => std::slice::from_ref(one),
        };
        for value in values {
            let bytes = value.bytes();
            let bare = match (value, bytes.as_slice()) {
                (Tree::Text(text), _) => text.as_bytes(),
                (_, [b'"', bare @ .., b'"'] | bare) => bare,
            };
            pairs.push(format!("{}={}", encode(name.as_bytes()), encode(bare)));
        }
    }
    pairs.join("&")
}

fn break_search(u: &mut Unstructured<'_>, tree: &mut Tree) -> Result<Intent> {
    let mistyped = req!("search.member-types");
    let mut query = tree.get("query").cloned().unwrap_or(Tree::Null);
    let wrong = [Tree::Bool(true), Tree::Array(vec![Tree::raw(1)])];
    let wrong = u.choose(&wrong)?.clone();
    let broken = match u.int_in_range(0..=5)? {
        0 => {
            tree.remove("query");
            return Ok(Intent::Broken(req!("search.query-required").id()));
        }
        1 => {
            tree.set(u.choose(&["query", "pageSize", "pageToken"])?, wrong);
            return Ok(Intent::Broken(mistyped.id()));
        }
        2 => {
            query.remove("text");
            req!("search.text-required")
        }
        3 => {
            query.set("filter", Tree::object([("type", wrong)]));
            req!("filter.value-types")
        }
        _ => {
            query.set(u.choose(&["text", "filter"])?, wrong);
            mistyped
        }
    };
    tree.set("query", query);
    Ok(Intent::Broken(broken.id()))
}

fn break_explore(u: &mut Unstructured<'_>, tree: &mut Tree) -> Result<Intent> {
    tree.remove("resultType");
    match u.int_in_range(0..=2)? {
        0 => {}
        1 => tree.set("resultType", Tree::object([])),
        _ => {
            let facets = Tree::Array(vec![Tree::object([("limit", Tree::raw(5))])]);
            tree.set("resultType", Tree::object([("facets", facets)]));
            return Ok(Intent::Broken(req!("explore.field-required").id()));
        }
    }
    Ok(Intent::Broken(req!("explore.result-type-required").id()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_search_can_mean_auto() {
        let words = Vocabulary::default();
        for seed in 0..3000 {
            let mut bytes = [0; 1024];
            fastrand::Rng::with_seed(seed).fill(&mut bytes);
            let u = &mut Unstructured::new(&bytes);
            let made = draft(u, Kind::Search, Edition::V091, &words).unwrap();
            let text = String::from_utf8_lossy(&made.tree.bytes()).into_owned();
            let starts = [r#"{"federation":"none""#, r#"{"federation":"referrals""#];
            assert!(starts.iter().any(|start| text.starts_with(start)), "{text}");
            assert_eq!(text.matches("federation").count(), 1, "{text}");
        }
    }

    #[test]
    fn every_other_mode_becomes_none() {
        for tree in [
            json!([]),
            json!({}),
            json!({"federation": "auto"}),
            json!({"federation": "referral"}),
            json!({"federation": ["none"]}),
            json!({"federation": "none", "Federation": "auto"}),
        ] {
            let bytes = confined(Kind::Search, tree.into()).bytes();
            assert_eq!(bytes, br#"{"federation":"none"}"#);
        }
    }

    #[test]
    fn a_query_string_holds_any_bytes() {
        let mut tree = Tree::from(json!({"a&": ["x y", 1]}));
        tree.set("b", Tree::Raw(b"\"\xff\"".to_vec()));
        assert_eq!(query_string(&tree), "a%26=x%20y&a%26=1&b=%FF");
    }
}
