//! The judge's rules, each with its kind and the requirements that it can name.

use crate::catalogue::{Req, req};
use crate::record::EXCHANGE_CASES;
use crate::runner::Case;

/// When a breach of a rule can be believed.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Always: one answer shows it.
    Sound,
    /// When the registry, asked again, still finds the entries without the filter.
    Complete,
    /// When the same request, sent again, shows it again.
    Relative,
}

macro_rules! rules {
    ($($rule:ident $name:literal $kind:ident, $description:literal: [$($id:tt)+];)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Rule { $($rule),+ }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$rule),+];

            pub fn kind(self) -> Kind {
                match self { $(Self::$rule => Kind::$kind),+ }
            }

            pub fn case(self) -> Case {
                let (name, description, requirements): (_, _, &[Req]) = match self {
                    $(Self::$rule => ($name, $description, &[$(req!($id)),+])),+
                };
                Case {
                    id: format!("{}{name}", EXCHANGE_CASES),
                    description: description.to_owned(),
                    requirements: requirements.to_vec(),
                    editions: None,
                }
            }
        }
    };
}

rules! {
    Accepted "accepted" Relative, "Every valid request gets 200.":
        ["search.endpoint" "search.minimal-request" "search.context-accepted"
         "search.same-for-every-client" "filter.scalar" "filter.or-within-key"
         "filter.and-across-keys" "filter.common-terms" "filter.iri-match" "filter.core-by-iri"
         "paging.size-range-accepted" "federation.modes-accepted" "explore.absent-501"
         "explore.query-optional" "explore.query-shared" "list.items" "list.filter-display-name"];
    PageSize "page-size" Sound, "No page has more entries than were asked for.":
        ["paging.size-honoured" "paging.size-default" "paging.size-max" "list.size-honoured"
         "list.size-default" "list.size-max" "federation.auto-obeys-query"];
    OncePerPage "once-per-page" Sound, "No page has an entry twice.":
        ["paging.once-per-page"];
    Filter "obeys-filter" Sound, "No entry or bucket contradicts the filter.":
        ["filter.and-with-text" "filter.scalar" "filter.and-across-keys" "filter.core-by-iri"
         "filter.unsupported-not-ignored" "paging.filter-kept" "federation.auto-obeys-query"
         "explore.filter-applies" "list.filter-type" "list.filter-publisher"
         "list.filter-display-name" "list.filter-time" "list.filter-and"];
    AbsentTerm "absent-term" Sound, "No entry matches on a term that it lacks.":
        ["filter.absent-term" "filter.iri-no-false-match"];
    ExactValues "exact-values" Sound, "No entry matches a value that it only resembles.":
        ["filter.exact-values" "filter.capabilities-tokens"];
    Faithful "faithful" Sound, "Every known entry comes back with the terms that were published.":
        ["ingest.faithful"];
    Local "stays-local" Sound, "Our peer's entries come back only under `auto`.":
        ["federation.none-local" "federation.referrals-returned"];
    Source "source" Sound, "Our peer's entries keep their `source`.":
        ["federation.source-kept"];
    Limit "facet-limit" Sound, "No facet has more buckets than its limit.":
        ["explore.limit" "explore.limit-default"];
    MinCount "min-count" Sound, "No bucket falls below `minCount`.":
        ["explore.min-count" "explore.min-count-default"];
    Referrals "referrals" Relative, "Every search in the mode `referrals` lists them.":
        ["federation.referrals-returned"];
    Advances "token-advances" Relative, "Every token leads to a new page.":
        ["paging.token-advances" "list.paging"];
    NoRepeats "no-repeats" Complete, "No entry is on two pages.":
        ["paging.no-repeat-or-gap" "list.paging" "federation.auto-pages-add-up"];
    Ends "ends" Relative, "Tokens come to an end.":
        ["paging.ends" "list.paging" "federation.auto-pages-add-up"];
    Ranked "ranked" Relative, "Scores fall from page to page.":
        ["search.ranked"];
    Order "order" Relative, "List keeps to the `orderBy` that it accepts.":
        ["list.order-by"];
    Total "total" Complete, "List's `total` is the number of matching entries.":
        ["list.total-correct"];
    FindsAll "finds-all" Complete, "Every known match comes back.":
        ["filter.finds-matches" "filter.scalar" "filter.or-within-key" "filter.and-across-keys"
         "filter.common-terms" "filter.publisher-derived" "filter.dot-path" "filter.iri-match"
         "filter.core-by-iri" "jsonld.base-applied" "jsonld.base-url-understood"
         "paging.no-repeat-or-gap" "federation.auto-merges" "federation.default-auto"
         "federation.auto-pages-add-up" "federation.referrals-returned" "list.paging"
         "list.order-by" "list.filter-type" "list.filter-publisher" "list.filter-display-name"
         "list.filter-time" "list.filter-and"];
    HasToken "has-token" Complete, "A page that leaves known matches out carries a token.":
        ["paging.token-when-more" "list.paging" "federation.auto-pages-add-up"];
    OnlyNarrows "only-narrows" Complete, "A filter or a page size adds no entry.":
        ["filter.only-narrows"];
    Counts "counts" Complete, "Every facet counts the known matches.":
        ["explore.count-full-set" "explore.whole-registry" "explore.filter-applies" "explore.same-cutoff"
         "explore.field-syntax" "explore.query-shared" "explore.limit" "explore.min-count"];
    OtherCount "other-count" Complete, "`otherCount` counts the entries in the buckets cut off.":
        ["explore.other-count"];
}

impl Rule {
    /// Whether a breach of `other` in a simpler request would account for a breach of this rule.
    pub fn follows_from(self, other: Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::HasToken, Self::FindsAll)
                    | (Self::AbsentTerm | Self::ExactValues, Self::Filter)
                    | (Self::NoRepeats | Self::Ends, Self::Advances)
                    | (Self::OtherCount, Self::Counts)
            )
    }
}
