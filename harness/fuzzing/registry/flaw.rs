//! The way in which a request was broken, read from its content so that shrinking can keep it.

use crate::catalogue::{Req, req};
use crate::generate::Kind;
use crate::generate::tree::Tree;

const QUERY: Req = req!("search.query-required");
const TEXT: Req = req!("search.text-required");
const TYPES: Req = req!("search.member-types");
const VALUES: Req = req!("filter.value-types");
const RESULT_TYPE: Req = req!("explore.result-type-required");
const FIELD: Req = req!("explore.field-required");
const NONSENSE: Req = req!("list.filter-invalid");
pub const REQUIREMENTS: [Req; 7] = [QUERY, TEXT, TYPES, VALUES, RESULT_TYPE, FIELD, NONSENSE];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flaw {
    /// The requirement under which the request has to be refused.
    pub requirement: Req,
    /// What is wrong or missing, as a find's id names it. A registry validates each separately.
    pub member: &'static str,
}

/// The first flaw of a request that was generated as broken, and has at most lost parts since.
///
/// Missing members are looked for first, so that removing a required one gives another flaw.
pub fn of(kind: Kind, tree: &Tree) -> Option<Flaw> {
    let (requirement, member) = match kind {
        Kind::Explore => explore(tree),
        Kind::List => tree.get("filter").map(|_| (NONSENSE, "filter")),
        _ => search(tree),
    }?;
    Some(Flaw {
        requirement,
        member,
    })
}

fn search(tree: &Tree) -> Option<(Req, &'static str)> {
    let is_text = |tree: &Tree| matches!(tree, Tree::Text(_));
    let query = match tree.get("query") {
        None => return Some((QUERY, "query")),
        Some(query @ Tree::Object(_)) => query,
        Some(_) => return Some((TYPES, "query")),
    };
    match query.get("text") {
        None => return Some((TEXT, "text")),
        Some(Tree::Text(_)) => {}
        Some(_) => return Some((TYPES, "text")),
    }
    let filter = match query.get("filter") {
        None => &[][..],
        Some(Tree::Object(filter)) => filter,
        Some(_) => return Some((TYPES, "filter")),
    };
    for (_, value) in filter {
        match value {
            Tree::Array(items) if items.iter().all(is_text) => {}
            Tree::Array(_) => return Some((VALUES, "element")),
            Tree::Text(_) => {}
            _ => return Some((VALUES, "value")),
        }
    }
    match (tree.get("pageSize"), tree.get("pageToken")) {
        (Some(size), _) if !matches!(size, Tree::Raw(_)) => Some((TYPES, "page-size")),
        (_, Some(token)) if !is_text(token) => Some((TYPES, "page-token")),
        _ => None,
    }
}

fn explore(tree: &Tree) -> Option<(Req, &'static str)> {
    let facets = tree.get("resultType").and_then(|it| it.get("facets"));
    let Some(Tree::Array(facets)) = facets else {
        return Some((RESULT_TYPE, "facets"));
    };
    let is_bare = |facet: &Tree| facet.get("field").is_none();
    facets.iter().any(is_bare).then_some((FIELD, "field"))
}

#[cfg(test)]
mod tests {
    use arbitrary::Unstructured;

    use super::*;
    use crate::catalogue::Edition;
    use crate::fuzzing::entropy;
    use crate::generate::Intent;
    use crate::generate::request::{Vocabulary, draft};

    #[test]
    fn the_flaw_is_the_one_that_the_generator_meant() {
        let kinds = [Kind::Search, Kind::Explore, Kind::List];
        let mut unseen = REQUIREMENTS.to_vec();
        for (index, kind) in (0..1500).zip(kinds.into_iter().cycle()) {
            let bytes = entropy(1, index);
            let u = &mut Unstructured::new(&bytes);
            let made = draft(u, kind, Edition::V091, &Vocabulary::default()).unwrap();
            if let Intent::Broken(id) = made.intent {
                assert_eq!(of(kind, &made.tree).unwrap().requirement.id(), id);
                unseen.retain(|rule| rule.id() != id);
            }
        }
        assert_eq!(unseen, []);
    }
}
