//! Faults that show only on some class of odd input, by which `fuzz registry` is measured.
//!
//! Each imitates a way in which real servers break. The 500s all have the same body, as behind a
//! web framework, so only the request tells one from another.

use super::*;
use crate::reference::registry::list;

faults! {
    // PostgreSQL refuses the character in a text value.
    "nul-in-text-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "Text with U+0000 gets 500":
        Refuse(SEARCH, 500, |request| asked(request).contains('\0'));
    // The text goes into a full-text query as it is.
    "open-quote-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "Text with an unclosed double quote gets 500":
        Refuse(SEARCH, 500, |request| asked(request).matches('"').count() % 2 == 1);
    // MySQL's `utf8` column type holds at most three bytes for a character.
    "astral-value-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A filter value with a character past U+FFFF gets 500":
        Refuse(SEARCH, 500, |request| filter(request).flat_map(strings).flat_map(str::chars).any(|one| one > '\u{ffff}'));
    "size-past-32-bits-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A page size that fits 64 bits but not 32 gets 500":
        Refuse(SEARCH, 500, |request| request.body["pageSize"].as_i64().is_some_and(|size| size > i32::MAX.into()));
    "empty-segment-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A dot path with an empty segment gets 500":
        Refuse(SEARCH, 500, |request| request.filter_keys().any(|key| key.contains('.') && key.split('.').any(str::is_empty)));
    // SQL has no `IN ()`.
    "no-alternatives-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A filter key with an empty array gets 500":
        Refuse(SEARCH, 500, |request| filter(request).any(|value| *value == json!([])));
    "deep-body-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A body nested past 64 levels gets 500":
        Refuse(SEARCH, 500, |request| depth(&request.body) > 64 || request.malformed.as_ref().is_some_and(|why| why.contains("nested past")));
    "fractional-limit-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A facet limit with a fraction gets 500":
        Refuse(EXPLORE, 500, |request| facets(request).iter().any(|facet| facet["limit"].as_f64().is_some_and(|limit| limit.fract() != 0.0)));
    "list-bad-date-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A time filter whose value is no date gets 500":
        Refuse(LIST, 500, |request| list::conditions(text(&request.body["filter"])).into_iter().flatten().any(|condition| {
            condition.field.ends_with("After") && list::instant(&condition.value).is_none()
        }));

    // Each of these needs two conditions, and either is harmless alone.
    "filtered-next-page-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A filter together with an issued page token gets 500":
        Refuse(SEARCH, 500, |request| filter(request).next().is_some() && matches!(offset(request), Ok(1..)));
    "referrals-no-match-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "Under referrals, a search with no match gets 500":
        Reply(SEARCH, |request, response| if request.body["federation"] == "referrals" && response.body["results"] == json!([]) {
            *response = Response::error(500, "this registry does not serve that request");
        });
    "context-and-path-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A query with both @context and a dot path gets 500":
        Refuse(SEARCH, 500, |request| request.has("/query/@context") && request.filter_keys().any(|key| key.contains('.')));
    // Several values are joined into one regular expression.
    "bracket-among-values-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A key with several values, one with an unclosed bracket, gets 500":
        Refuse(SEARCH, 500, |request| filter(request).any(|value| elements(value).len() > 1 && strings(value).any(has_open_bracket)));
    "facet-on-filtered-key-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A facet on a key that the filter has too gets 500":
        Refuse(EXPLORE, 500, |request| request.filter_keys().any(|key| facets(request).iter().any(|facet| facet["field"] == key)));
    "list-filtered-desc-500" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A List filter together with a descending order gets 500":
        Refuse(LIST, 500, |request| request.has("/filter") && text(&request.body["orderBy"]).ends_with(" DESC"));

    "bad-utf8-drops-connection" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "A body that is not UTF-8 drops the connection":
        Reply(SEARCH, |request, response| if str::from_utf8(&request.raw).is_err() { response.wire = Wire::Cut });
    // A regular expression backtracks.
    "long-word-hangs" breaks "error.no-5xx-on-bad-input" needs Fuzzing, "Text with a word of over 1,000 bytes is never answered":
        Around(SEARCH, |request, next| Box::pin(async move {
            if asked(&request).split_whitespace().any(|word| word.len() > 1000) {
                std::future::pending::<()>().await;
            }
            next.run(request).await
        }));

    // These never give a 5xx, so only a relation or a response rule shows them.
    "quote-drops-filter" breaks "filter.and-with-text" needs Fuzzing, "A filter is ignored when a value has a quote":
        Before(SEARCH, |request| if filter(request).flat_map(strings).any(|value| value.contains(['"', '\''])) {
            unfilter(request);
        });
    "non-ascii-scalar-ignored" breaks "filter.scalar" needs Fuzzing, "A key with a bare string is ignored unless that is ASCII":
        Before(SEARCH, |request| request.edit("/query/filter", |filter| retain(filter, |_, value| text(value).is_ascii())));
    "wordless-text-null-score" breaks "search.score-range" needs Fuzzing, "Text of punctuation alone matches everything, with a score of null":
        Around(SEARCH, |request, next| Box::pin(score_without_words(request, next)));
    "error-echo-unescaped" breaks "error.envelope" needs Fuzzing, "An error quotes the filter keys without escaping them":
        Reply(SEARCH, |request, response| if response.status == 400 {
            let keys = Vec::from_iter(request.filter_keys()).join(", ");
            response.wire = Wire::Text(format!(r#"{{"errorCode":"INVALID_ARGUMENT","message":"bad request: {keys}"}}"#));
        });
}

fn asked(request: &Request) -> &str {
    text(&request.body["query"]["text"])
}

/// What each key of the filter is given.
fn filter(request: &Request) -> impl Iterator<Item = &Value> {
    let filter = request.body["query"]["filter"].as_object();
    filter.into_iter().flat_map(|filter| filter.values())
}

/// A bare string, or the strings of an array.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let all = elements(value).iter().chain([value]);
    all.filter_map(Value::as_str)
}

fn facets(request: &Request) -> &[Value] {
    elements(&request.body["resultType"]["facets"])
}

fn has_open_bracket(value: &str) -> bool {
    let unclosed = |(open, close)| value.matches(open).count() > value.matches(close).count();
    [('(', ')'), ('[', ']')].into_iter().any(unclosed)
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Divides by the number of words, and writes the NaN as JavaScript does.
async fn score_without_words(mut request: Request, next: Next<'_>) -> Response {
    let words = asked(&request).trim();
    if words.is_empty() || !words.chars().all(|one| one.is_ascii_punctuation()) {
        return next.run(request).await;
    }
    request.edit("/query", |query| set(query, "text", ""));
    let mut response = next.run(request).await;
    each(&mut response.body, "results", |result| {
        set(result, "score", Value::Null)
    });
    response
}
