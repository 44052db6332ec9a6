//! Faults against the proposal that results are whole entries (ADR-0013).

use super::*;

faults! {
    "whole-result-no-type" breaks ("results.search-whole"), "Results have no type":
        Each(SEARCH, |result| take(result, &["type"]));
    "whole-result-no-artifact" breaks ("results.search-whole"), "Results have neither url nor data":
        Each(SEARCH, |result| take(result, &["url", "data"]));
    "whole-item-no-type" breaks ("results.list-whole"), "List items have no type":
        Each(LIST, |item| take(item, &["type"]));
    "whole-item-no-artifact" breaks ("results.list-whole"), "List items have neither url nor data":
        Each(LIST, |item| take(item, &["url", "data"]));
    "whole-item-with-score" breaks ("results.list-plain"), "List items have a score":
        Each(LIST, |item| set(item, "score", 100));
}
