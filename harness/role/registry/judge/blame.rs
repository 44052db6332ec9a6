//! Which requirement a breach of each rule falls under, and what to do about it.

use super::asked::Mode;
use super::cause::{
    Blame, EXACT, MERGED_PAGES, NEXT_PAGE, is_paged, key, let_through, list_filter, lost,
    miscounted, oversize, refused, unsupported,
};
use super::evidence::Evidence;
use super::rule::Rule;
use crate::catalogue::{Condition, req};
use crate::role::registry::assertion::Assertion;
use crate::role::registry::terms::COMMON;
use crate::rules::filter::Key;
use crate::rules::response::Endpoint::{Explore, List};

/// An assertion under the requirement at stake. `None` where ARD allows a breach of the rule.
pub fn assertion(rule: Rule, e: &Evidence<'_>) -> Option<Assertion> {
    let (requirement, hint) = requirement(rule, e)?;
    let (asked, context) = (&e.asked, e.asked.context);
    let is_optional = |key: &Key| !COMMON.contains(&key.text.as_str());
    let mut keys = asked.keys().iter().map(|it| &it.key);
    let conditions = [
        (context.is_string(), Condition::StringContext),
        (context.is_array(), Condition::ArrayContext),
        (
            context.is_array() && rule == Rule::FindsAll,
            Condition::Inferred,
        ),
        (unsupported(e).is_some(), Condition::Unsupported),
        (rule == Rule::Ranked && asked.is_merged(), Condition::Merged),
        (
            rule == Rule::Counts && keys.any(is_optional),
            Condition::Inferred,
        ),
    ];
    let held = conditions.into_iter().filter(|it| it.0).map(|it| it.1);
    Some(Assertion::new(requirement, Some(hint)).under(held))
}

fn requirement(rule: Rule, e: &Evidence<'_>) -> Option<Blame> {
    let asked = &e.asked;
    let has = |member| asked.facets.iter().any(|it| it.get(member).is_some());
    Some(match (rule, asked.endpoint) {
        (Rule::Accepted, _) => return refused(e),
        (Rule::ExactValues, Explore) => EXACT,
        (Rule::Filter, Explore) => (
            req!("explore.filter-applies"),
            "filter the entries first, then count them",
        ),
        (Rule::Limit, Explore) if has("limit") => {
            (req!("explore.limit"), "cut each facet to its own `limit`")
        }
        (Rule::Limit, Explore) => (req!("explore.limit-default"), "the default limit is 20"),
        (Rule::MinCount, Explore) if has("minCount") => (
            req!("explore.min-count"),
            "leave out the buckets whose count is below `minCount`",
        ),
        (Rule::MinCount, Explore) => (
            req!("explore.min-count-default"),
            "`minCount` is 1 by default, so leave out empty buckets",
        ),
        (Rule::Counts, Explore) => miscounted(e),
        (Rule::OtherCount, Explore) => (
            req!("explore.other-count"),
            "count the entries beyond the limit, not the buckets",
        ),
        (Rule::Limit | Rule::MinCount | Rule::Counts | Rule::OtherCount, _) | (_, Explore) => {
            return None;
        }
        (Rule::PageSize, _) => oversize(e),
        (Rule::OncePerPage, _) => (
            req!("paging.once-per-page"),
            "return an entry once, however many of its values or words match",
        ),
        (Rule::Faithful, _) => (
            req!("ingest.faithful"),
            "return a term as it was published, or leave it out",
        ),
        (Rule::Order, List) => (
            req!("list.order-by"),
            "sort all the entries by `orderBy` before paging, or refuse it with 400",
        ),
        (Rule::Total, List) => (
            req!("list.total-correct"),
            "count all the matching entries, not those on the page",
        ),
        (Rule::Filter | Rule::ExactValues, List) => list_filter(e)?,
        (Rule::FindsAll, List) if !is_paged(e) && asked.order.is_some() => (
            req!("list.order-by"),
            "`orderBy` sorts the entries, and leaves none out",
        ),
        (Rule::FindsAll, List) if !is_paged(e) && asked.conditions() > 0 => list_filter(e)?,
        (Rule::FindsAll | Rule::HasToken | Rule::Advances | Rule::NoRepeats | Rule::Ends, List) => {
            (
                req!("list.paging"),
                "start each page just after the last, and give a token only while more are left",
            )
        }
        (Rule::Order | Rule::Total, _) | (_, List) => return None,
        (Rule::Filter | Rule::AbsentTerm, _) => let_through(rule, e),
        (Rule::ExactValues, _) if key(e, |it| it.text == "capabilities").is_some() => (
            req!("filter.capabilities-tokens"),
            "compare capabilities as whole strings",
        ),
        (Rule::ExactValues, _) if unsupported(e).is_some() => return None,
        (Rule::ExactValues, _) => EXACT,
        (Rule::Local, _) if asked.mode == Mode::None => (
            req!("federation.none-local"),
            "under `none`, answer from the registry's own index alone",
        ),
        (Rule::Local | Rule::Referrals, _) => (
            req!("federation.referrals-returned"),
            "under `referrals`, give the registry's own results, and list its peers beside them",
        ),
        (Rule::Source, _) => (
            req!("federation.source-kept"),
            "`source` names the registry that indexed the entry, so pass it on as it is",
        ),
        (Rule::Advances, _) => (
            req!("paging.token-advances"),
            "read `pageToken` from the root of the request, and go on from where it points",
        ),
        (Rule::Ranked, _) => (
            req!("search.ranked"),
            "rank all the matches first, then cut them into pages",
        ),
        (Rule::NoRepeats | Rule::Ends | Rule::HasToken, _) if asked.is_merged() => {
            (req!("federation.auto-pages-add-up"), MERGED_PAGES)
        }
        (Rule::NoRepeats, _) => (req!("paging.no-repeat-or-gap"), NEXT_PAGE),
        (Rule::Ends, _) => (
            req!("paging.ends"),
            "leave `pageToken` out of the last page",
        ),
        (Rule::HasToken, _) => (
            req!("paging.token-when-more"),
            "without `pageToken`, a client takes the page to be the last",
        ),
        (Rule::OnlyNarrows, _) => (
            req!("filter.only-narrows"),
            "an entry has to match the text, whatever else the request says",
        ),
        (Rule::FindsAll, _) => lost(e),
    })
}
