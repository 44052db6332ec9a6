//! Faults in Search requests, responses and results.

use super::*;

faults! {
    "search-missing" breaks "search.endpoint", "Search answers 404":
        Refuse(SEARCH, 404, |_| true);
    "wrapper-only" breaks "wrapper.rest-still-there" needs Wrapper, "There is no REST search beside the wrapper":
        Refuse(SEARCH, 404, |_| true);
    "search-refuses-post" breaks "search.endpoint", "Search answers 405 to POST":
        Refuse(SEARCH, 405, |_| true);
    "search-answers-201" breaks "search.endpoint", "A successful search has status 201":
        Reply(SEARCH, |_, response| if response.status == 200 { response.status = 201 });
    "search-needs-page-size" breaks "search.minimal-request", "A search without pageSize gets 400":
        Refuse(SEARCH, 400, |request| !request.has("/pageSize"));
    "search-accepts-no-query" breaks "search.query-required", "A body without query matches everything":
        Before(SEARCH, |request| if !request.has("/query") { request.set("query", json!({ "text": "" })) });
    "search-crashes-on-no-query" breaks "search.query-required", "A body without query gets 500":
        Refuse(SEARCH, 500, |request| request.body.is_object() && !request.has("/query"));
    "search-accepts-no-text" breaks "search.text-required", "A query without text matches everything":
        Before(SEARCH, supply_text);
    "search-accepts-filter-alone" breaks "search.text-required", "A filter stands in for the missing text":
        Before(SEARCH, |request| if request.has("/query/filter") { supply_text(request) });
    "search-accepts-string-query" breaks "search.member-types", "A query that is a string is read as its text":
        Before(SEARCH, |request| request.edit("/query", |query| if query.is_string() {
            *query = json!({ "text": query });
        }));
    "search-accepts-number-text" breaks "search.member-types", "Text that is a number is read as a string":
        Before(SEARCH, |request| request.edit("/query/text", |text| if text.is_number() {
            *text = text.to_string().into();
        }));
    "search-accepts-string-filter" breaks "search.member-types", "A filter that is not an object is ignored":
        Before(SEARCH, |request| request.edit("/query/filter", |filter| if !filter.is_object() {
            *filter = json!({});
        }));
    "search-accepts-string-size" breaks "search.member-types", "A pageSize that is a string is ignored":
        Before(SEARCH, |request| if request.body["pageSize"].is_string() {
            take(&mut request.body, &["pageSize"]);
        });
    "search-accepts-number-token" breaks "search.member-types", "A pageToken that is not a string is ignored":
        Before(SEARCH, |request| if !request.body["pageToken"].is_string() {
            take(&mut request.body, &["pageToken"]);
        });
    "search-refuses-context" breaks "search.context-accepted" in V091, "A query with @context gets 400":
        Refuse(SEARCH, 400, |request| request.has("/query/@context"));
    "search-refuses-string-context" breaks "search.context-accepted" in V091, "The base context's address as @context gets 400":
        Refuse(SEARCH, 400, |request| request.body["query"]["@context"].is_string());
    "search-refuses-persian" breaks "search.endpoint", "A text with a zero-width non-joiner gets 400":
        Refuse(SEARCH, 400, |request| text(&request.body["query"]["text"]).contains('\u{200c}'));
    "search-refuses-line-break" breaks "search.endpoint", "A text with a line break gets 400":
        Refuse(SEARCH, 400, |request| text(&request.body["query"]["text"]).contains('\n'));
    "names-in-any-case" breaks "search.query-required", "QUERY and TEXT are read as query and text":
        Before(SEARCH, |request| {
            rename(&mut request.body, "QUERY", "query");
            request.edit("/query", |query| rename(query, "TEXT", "text"));
        });
    "libraries-refused" breaks "search.same-for-every-client", "Any User-Agent but the suite's gets 403":
        Refuse(SEARCH, 403, is_from_library);
    "libraries-unfiltered" breaks "search.same-for-every-client", "For any User-Agent but the suite's, the filter is ignored":
        Before(SEARCH, |request| if is_from_library(request) { unfilter(request) });
    "identifiers-lower-cased" breaks "ingest.faithful" needs Seeding, "Results have their identifiers in lower case":
        Each(SEARCH, |result| map(result, "identifier", |urn| text(urn).to_lowercase().into()));
    "late-queries-unindexed" breaks "search.finds-own-query" needs Seeding, "An entry is not found by its fourth or fifth query":
        After(SEARCH, |request, body| array(body, "results", |results| {
            results.retain(|result| !elements(&result["representativeQueries"]).iter().skip(3).any(|it| *it == request.body["query"]["text"]));
        }));
    "ascii-words-only" breaks "search.finds-own-query" needs Seeding, "A text without an ASCII letter finds nothing":
        After(SEARCH, |request, body| if !text(&request.body["query"]["text"]).contains(|it: char| it.is_ascii()) { *body = json!({"results": []}) });
    "text-ignored" breaks "search.finds-own-query", "Every text finds every entry, in one order":
        Before(SEARCH, |request| request.edit("/query/text", |text| if text.is_string() { *text = json!("") }));
    "worst-first" breaks "search.finds-own-query" needs Seeding, "The least relevant results come first, with the best scores":
        Around(SEARCH, |request, next| Box::pin(worst_first(request, next)));
    "search-body-array" breaks "search.response-json", "The body is the bare array of results":
        After(SEARCH, |_, body| *body = body["results"].clone());
    "search-body-truncated" breaks "search.response-json", "The body lacks its last brace":
        Reply(SEARCH, |_, response| if response.status == 200 {
            let mut body = response.body.to_string();
            body.pop();
            response.wire = Wire::Text(body);
        });
    "search-text-plain" breaks "search.response-content-type", "Results are labelled text/plain":
        Reply(SEARCH, |_, response| if response.status == 200 { response.content_type = "text/plain" });
    "results-renamed" breaks "search.results-array", "The results are under entries":
        After(SEARCH, |_, body| rename(body, "results", "entries"));
    "results-are-strings" breaks "search.results-array", "Some results are bare identifiers":
        Each(SEARCH, |result| if is_affected(result) { *result = result["identifier"].clone() });
    "results-null-when-empty" breaks "search.results-array", "With no match, results is null":
        After(SEARCH, |_, body| if body["results"] == json!([]) { set(body, "results", Value::Null) });
    "no-match-404" breaks "search.no-match-is-200", "A search with no match gets 404":
        Reply(SEARCH, |_, response| if response.body["results"] == json!([]) {
            *response = Response::error(404, "nothing matches");
        });
    "search-extra-members" breaks "search.response-closed", "The response also has query and totalResults":
        After(SEARCH, |request, body| {
            let count = elements(&body["results"]).len();
            set(body, "query", request.body["query"].clone());
            set(body, "totalResults", count);
        });
    "next-page-token" breaks "search.response-closed", "The token is named nextPageToken":
        After(SEARCH, |_, body| rename(body, "pageToken", "nextPageToken"));
    "result-identifier-missing" breaks "search.result-identifier", "Some results have no identifier":
        Each(SEARCH, |result| if is_affected(result) { take(result, &["identifier"]) });
    "result-url-private" breaks "search.result-usable", "Some results point to the registry's own back end":
        Each(SEARCH, |result| if is_affected(result) && result.get("url").is_some() {
            map(result, "url", |_| "https://10.0.0.7/card.json".into());
        });
    "result-identifier-junk" breaks "search.result-identifier-valid", "Some identifiers are not URNs":
        Each(SEARCH, |result| if is_affected(result) {
            map(result, "identifier", |urn| text(urn).replace(':', "/").into());
        });
    "result-identifier-old-prefix" breaks "search.result-identifier-valid" in V091, "Some identifiers begin urn:ai:":
        Each(SEARCH, |result| if is_affected(result) {
            map(result, "identifier", |urn| text(urn).replace("urn:air:", "urn:ai:").into());
        });
    "result-without-name" breaks "search.result-complete" in V09, "Results have no displayName":
        Each(SEARCH, |result| take(result, &["displayName"]));
    "result-without-artifact" breaks "search.result-complete" in V09, "Results have neither url nor data":
        Each(SEARCH, |result| take(result, &["url", "data"]));
    "result-queries-string" breaks "search.result-term-types", "representativeQueries is one string":
        Each(SEARCH, |result| map(result, "representativeQueries", |queries| queries[0].clone()));
    "result-null-description" breaks "search.result-term-types", "description is null":
        Each(SEARCH, |result| set(result, "description", Value::Null));
    "result-url-and-data" breaks "search.result-url-xor-data", "A result with url has data too":
        Each(SEARCH, |result| if result["url"].is_string() { set(result, "data", json!({})) });
    "score-missing" breaks "search.score-present", "Results have no score":
        Each(SEARCH, |result| take(result, &["score"]));
    "score-over-100" breaks "search.score-range", "Scores run from 101 to 201":
        Each(SEARCH, |result| rescore(result, |score| json!(score + 101)));
    "score-negative" breaks "search.score-range", "Scores run from -101 to -1":
        Each(SEARCH, |result| rescore(result, |score| json!(score - 101)));
    "score-string" breaks "search.score-range", "Scores are strings":
        Each(SEARCH, |result| rescore(result, |score| score.to_string().into()));
    "score-fraction" breaks "search.score-integer", "Scores are fractions of 1":
        Each(SEARCH, |result| rescore(result, |score| json!(score as f64 / 101.0)));
    "source-missing" breaks "search.source-present", "Results have no source":
        Each(SEARCH, |result| take(result, &["source"]));
    "source-object" breaks "search.source-present", "source is an object":
        Each(SEARCH, |result| map(result, "source", |source| json!({ "url": source })));
    "source-name" breaks "search.source-uri", "source is a name, not a URI":
        Each(SEARCH, |result| set(result, "source", "local index"));
    "scores-rise-within-page" breaks "search.ranked", "Scores rise down each page":
        After(SEARCH, |_, body| array(body, "results", |results| {
            results.iter_mut().zip(1..).for_each(|(result, score)| set(result, "score", score));
        }));
    "scores-rise-across-pages" breaks "search.ranked", "Later pages score higher than the first":
        After(SEARCH, |request, body| array(body, "results", |results| {
            let score = if offset(request) == Ok(0) { 40 } else { 60 };
            results.iter_mut().for_each(|result| set(result, "score", score));
        }));
    "own-query-misses" breaks "search.finds-own-query", "An entry is not found by its own queries":
        After(SEARCH, |request, body| array(body, "results", |results| {
            let asked = &request.body["query"]["text"];
            results.retain(|result| !elements(&result["representativeQueries"]).contains(asked));
        }));
}

fn supply_text(request: &mut Request) {
    if !request.has("/query/text") {
        request.edit("/query", |query| set(query, "text", ""));
    }
}

fn rescore(result: &mut Value, with: fn(i64) -> Value) {
    map(result, "score", |score| with(score.as_i64().unwrap_or(0)));
}

fn is_from_library(request: &Request) -> bool {
    !request.user_agent.starts_with(env!("CARGO_PKG_NAME"))
}

async fn worst_first(request: Request, next: Next<'_>) -> Response {
    let mut response = next.run(request.clone()).await;
    if response.status == 200 {
        let mut all = every_result(&request, next).await;
        let scores = Vec::from_iter(all.iter().map(|result| result["score"].clone()));
        all.reverse();
        all.iter_mut()
            .zip(scores)
            .for_each(|(result, score)| set(result, "score", score));
        response.body = page(&request, &all, Value::clone).unwrap_or_default();
    }
    response
}
