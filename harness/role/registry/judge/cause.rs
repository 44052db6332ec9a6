//! The requirement for a breach that can have several causes.
//!
//! It is that of the most unusual thing in the request. That is right once the request has been
//! cut down to what the breach needs.

use super::asked::Mode;
use super::evidence::Evidence;
use super::facets::Facet;
use super::filter::obeyed;
use super::rule::Rule;
use crate::catalogue::{Req, req};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::terms::{COMMON, unprefixed};
use crate::rules::filter::{Constraint, Fit, Key};
use crate::rules::response::Endpoint::{Explore, List, Search};

pub const EVERY_CLIENT: Req = req!("search.same-for-every-client");
pub const EVERY_CLIENT_HINT: &str =
    "ARD clients are programs; let common HTTP libraries reach the same registry as any other";
const BY_IRI: &str = "expand both the filter key and the entry's terms, and compare the IRIs";
const CORE_BY_IRI: &str =
    "resolve a filter key through the base context, which binds `ard`, and the query's own";
const SCALAR: &str = "wrap a bare string in an array before matching";
const AND: &str = "join the keys of a filter with AND";
const OR: &str = "join the values of one key with OR";
pub const NEXT_PAGE: &str =
    "give entries that tie a fixed order, and start each page just after the last";
pub const MERGED_PAGES: &str = "merge all the results first, then cut them into pages";
const LIST_FILTER: &str = "apply the filter to every page, or refuse it with 400";

pub const EXACT: Blame = (
    req!("filter.exact-values"),
    "compare whole values for equality, with no wildcard, splitting or stemming",
);

pub type Blame = (Req, &'static str);

pub fn is_paged(e: &Evidence<'_>) -> bool {
    e.asked.size
        != Some(if e.asked.endpoint == List {
            100
        } else {
            e.model.large
        })
}

pub fn key<'a>(e: &'a Evidence<'_>, test: impl Fn(&Key) -> bool) -> Option<&'a Key> {
    let mut keys = e.asked.keys().iter().map(|it| &it.key);
    keys.find(|it| test(it))
}

pub fn unsupported<'a>(e: &'a Evidence<'_>) -> Option<&'a Key> {
    key(e, |it| !e.model.supports(it)).filter(|_| e.asked.endpoint != List)
}

/// The requirement for the way in which the filter is written, if that is anything but plain.
fn form_of_filter(e: &Evidence<'_>) -> Option<Blame> {
    let keys = e.asked.keys();
    Some(if key(e, |it| unprefixed(&it.text).is_some()).is_some() {
        (req!("filter.core-by-iri"), CORE_BY_IRI)
    } else if e.asked.has_scalar {
        (req!("filter.scalar"), SCALAR)
    } else if keys.len() > 1 {
        (req!("filter.and-across-keys"), AND)
    } else if keys.iter().any(|it| it.values.len() > 1) {
        (req!("filter.or-within-key"), OR)
    } else if key(e, |it| it.text.contains(':')).is_some() {
        (req!("filter.iri-match"), BY_IRI)
    } else {
        return None;
    })
}

pub fn refused(e: &Evidence<'_>) -> Option<Blame> {
    let (asked, context) = (&e.asked, e.asked.context);
    let crashed = e.answer.first.status >= 500;
    let valid = "the request is valid, so it has to be answered with 200";
    let has_context = !context.is_null()
        && (!context.is_object() || key(e, |it| it.text.contains(':')).is_none());
    let is_odd_name =
        |it: &Constraint| it.key.text == "displayName" && !it.values.contains(&e.model.made_up);
    let takes_context =
        "take `@context` as an object, as the base context's address, or as an array of these";
    Some(match asked.endpoint {
        _ if e.answer.call.user_agent().is_some() => (EVERY_CLIENT, EVERY_CLIENT_HINT),
        List if crashed || asked.conditions() == 0 && asked.order.is_none() => {
            (req!("list.items"), valid)
        }
        List if asked.keys().iter().any(is_odd_name) => (
            req!("list.filter-display-name"),
            "take any name between the quotes",
        ),
        Explore if has_context => (req!("explore.query-shared"), takes_context),
        Explore if asked.has_scalar => (req!("explore.query-shared"), SCALAR),
        Explore if !crashed && asked.conditions() > 0 => (
            req!("explore.query-shared"),
            "take the filters that Search takes",
        ),
        Explore if !crashed && asked.text.is_none() => (req!("explore.query-optional"), valid),
        Explore => (req!("explore.absent-501"), valid),
        Search if asked.mode == Mode::Default => (req!("search.minimal-request"), valid),
        Search if asked.mode != Mode::None => (req!("federation.modes-accepted"), valid),
        Search if asked.size.is_none() => (req!("search.minimal-request"), valid),
        Search if is_paged(e) => (
            req!("paging.size-range-accepted"),
            "take any page size from 1 to 100",
        ),
        Search if has_context => (req!("search.context-accepted"), takes_context),
        Search => match form_of_filter(e) {
            Some(blame) => blame,
            None if crashed || asked.conditions() == 0 => (req!("search.endpoint"), valid),
            None => (
                req!("filter.common-terms"),
                "take any string as a filter value",
            ),
        },
        _ => return None,
    })
}

pub fn oversize(e: &Evidence<'_>) -> Blame {
    let clamp = "clamp the page size to 100, or refuse it with 400";
    let cut = "cut every page to `pageSize`";
    match (e.asked.endpoint, e.asked.size) {
        (List, None) => (req!("list.size-default"), "the default page size is 20"),
        (List, Some(101..)) => (req!("list.size-max"), clamp),
        (List, _) => (req!("list.size-honoured"), cut),
        (_, Some(101..)) => (req!("paging.size-max"), clamp),
        _ if e.asked.is_merged() => (
            req!("federation.auto-obeys-query"),
            "cut the merged results to `pageSize`",
        ),
        (_, None) => (req!("paging.size-default"), "the default page size is 10"),
        _ => (req!("paging.size-honoured"), cut),
    }
}

pub fn let_through(rule: Rule, e: &Evidence<'_>) -> Blame {
    let is_optional = |it: &Key| !COMMON.contains(&it.text.as_str()) && !e.model.supports(it);
    let is_broken = |from| {
        let mut trial = Assertion::new(EVERY_CLIENT, None);
        obeyed(e, &[Fit::Contradicts], from, &mut trial);
        trial.breaches()
    };
    let is_on_later_pages = || rule == Rule::Filter && is_broken(0) == is_broken(1);
    match form_of_filter(e) {
        _ if key(e, is_optional).is_some() => (
            req!("filter.unsupported-not-ignored"),
            "refuse a key that you do not index with 400; a client cannot tell that it was ignored",
        ),
        Some(blame @ (req!("filter.core-by-iri"), _)) => blame,
        _ if e.asked.is_merged() => (
            req!("federation.auto-obeys-query"),
            "pass the whole filter on to a peer, or apply it to what comes back",
        ),
        _ if !e.answer.later.is_empty() && is_on_later_pages() => (
            req!("paging.filter-kept"),
            "apply the filter to every page, before cutting it",
        ),
        Some(blame @ (req!("filter.scalar") | req!("filter.and-across-keys"), _)) => blame,
        Some((req!("filter.iri-match"), _)) if rule == Rule::AbsentTerm => {
            (req!("filter.iri-no-false-match"), BY_IRI)
        }
        _ if rule == Rule::AbsentTerm => (
            req!("filter.absent-term"),
            "an entry that lacks the term has to be left out",
        ),
        _ => (
            req!("filter.and-with-text"),
            "apply every filter key on top of the text, or refuse the key with 400",
        ),
    }
}

pub fn lost(e: &Evidence<'_>) -> Blame {
    let (asked, context) = (&e.asked, e.asked.context);
    let on_top = "apply the query's context on top of the base context, not in its place";
    let is_bound = key(e, |it| {
        it.text.contains(':') && !it.text.starts_with("ard:")
    })
    .is_some();
    match (unsupported(e), asked.mode) {
        (Some(key), _) if COMMON.contains(&key.text.as_str()) => (req!("filter.common-terms"), "index this term, so that clients can filter on it"),
        (Some(_), _) => (req!("filter.finds-matches"), "refuse a key that you do not index with 400; to a client, no results mean no match"),
        (_, Mode::Default) => (req!("federation.default-auto"), "the default mode is `auto`"),
        (_, Mode::Auto) if is_paged(e) => (req!("federation.auto-pages-add-up"), MERGED_PAGES),
        (_, Mode::Auto) => (req!("federation.auto-merges"), "pass the whole query on to a peer, and merge all its results with the registry's own"),
        (_, Mode::Referrals) => (req!("federation.referrals-returned"), "under `referrals`, give the registry's own results too"),
        _ if is_paged(e) => (req!("paging.no-repeat-or-gap"), NEXT_PAGE),
        _ if context.is_string() || context.is_array() => (req!("jsonld.base-url-understood"), on_top),
        _ if context.is_object() && !is_bound => (req!("jsonld.base-applied"), on_top),
        _ => form_of_filter(e).unwrap_or_else(|| match asked.keys().first().map(|it| it.key.text.as_str()) {
            Some("publisher") => (req!("filter.publisher-derived"), "take the publisher from the identifier, not from `url` or a stored member"),
            Some(key) if key.contains('.') => (req!("filter.dot-path"), "follow the path into every element of each array on the way"),
            _ => (req!("filter.finds-matches"), "match a value as it was published, in any element of an array, whatever its characters"),
        }),
    }
}

pub fn list_filter(e: &Evidence<'_>) -> Option<Blame> {
    let requirement = match e.asked.keys().first().map(|it| it.key.text.as_str()) {
        _ if e.asked.conditions() > 1 => req!("list.filter-and"),
        Some("type") => req!("list.filter-type"),
        Some("publisher") => req!("list.filter-publisher"),
        Some(_) => req!("list.filter-display-name"),
        None => e.asked.updated_after.and(Some(req!("list.filter-time")))?,
    };
    Some((requirement, LIST_FILTER))
}

pub fn miscounted(e: &Evidence<'_>) -> Blame {
    let (asked, facets) = (&e.asked, Facet::all(e));
    let is_empty = |it: &Facet<'_>| it.buckets.is_empty() && it.key.text != "type";
    let is_path = |it: &Facet<'_>| it.key.text.contains(['.', ':']);
    let over = |member, most| {
        asked
            .facets
            .iter()
            .any(|it| it[member].as_u64().is_some_and(|it| it > most))
    };
    let is_cut = asked
        .facets
        .iter()
        .any(|it| it["limit"].as_u64().is_none_or(|it| it < 100));
    if facets.iter().any(is_path) || asked.conditions() == 0 && facets.iter().any(is_empty) {
        (
            req!("explore.field-syntax"),
            "read `field` as a filter key is read, or refuse it with 400",
        )
    } else if over("minCount", 1) {
        (
            req!("explore.min-count"),
            "keep every bucket whose count is `minCount` or more",
        )
    } else if is_cut {
        (
            req!("explore.limit"),
            "count all the matches, then keep `limit` buckets",
        )
    } else if !asked.context.is_null() || asked.has_scalar {
        (
            req!("explore.query-shared"),
            "read `query` in Explore as in Search",
        )
    } else if asked.conditions() > 0 {
        (
            req!("explore.filter-applies"),
            "filter the entries as Search does, then count them",
        )
    } else if asked.text.is_some() {
        (
            req!("explore.same-cutoff"),
            "use one relevance cut-off for Search and Explore",
        )
    } else if !facets.iter().any(|it| it.exceeds(&it.bounds(e))) {
        (
            req!("explore.whole-registry"),
            "with neither text nor filter, count every entry",
        )
    } else {
        (
            req!("explore.count-full-set"),
            "count every matching entry once for each of its values, before paging",
        )
    }
}
