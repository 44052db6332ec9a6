//! Faults in the paging of Search.

use super::*;

faults! {
    "page-size-ignored" breaks "paging.size-honoured", "Every page has the default size":
        Before(SEARCH, |request| if size(request).is_ok() { take(&mut request.body, &["pageSize"]) });
    "page-one-too-many" breaks "paging.size-honoured", "A page has one result more than was asked for":
        Before(SEARCH, one_too_many);
    "page-size-1-refused" breaks "paging.size-range-accepted", "A page size of 1 gets 400":
        Refuse(SEARCH, 400, |request| size(request) == Ok(1));
    "page-size-100-refused" breaks "paging.size-range-accepted", "A page size of 100 gets 400":
        Refuse(SEARCH, 400, |request| size(request).is_ok_and(|size| size >= 100));
    "page-default-11" breaks "paging.size-default", "The default page has 11 results":
        Before(SEARCH, |request| if !request.has("/pageSize") { request.set("pageSize", 11) });
    "page-size-unbounded" breaks "paging.size-max", "A page may have more than 100 results":
        Around(SEARCH, |request, next| Box::pin(overfill(request, next)));
    "page-size-first-page-only" breaks "paging.size-honoured", "Every page but the first has the default size":
        Before(SEARCH, |request| if request.has("/pageToken") { take(&mut request.body, &["pageSize"]) });
    "no-token-before-short-page" breaks "paging.token-when-more" needs Seeding, "There is no token when the next page would not be full":
        Around(SEARCH, |request, next| Box::pin(async move {
            let mut response = next.run(request.clone()).await;
            let end = offset(&request).unwrap_or(0) + 2 * size(&request).unwrap_or(0).min(MAX_SIZE);
            if request.has("/pageToken") && every_result(&request, next).await.len() < end {
                take(&mut response.body, &["pageToken"]);
            }
            response
        }));
    "result-twice" breaks "paging.once-per-page", "Under a filter, the first result stands in the second's place too":
        After(SEARCH, |request, body| array(body, "results", |results| if let [first, second, ..] = results.as_mut_slice() && request.has("/query/filter") {
            *second = first.clone();
        }));
    "token-number" breaks "paging.token-string", "The token is a number":
        After(SEARCH, |_, body| map(body, "pageToken", |_| json!(2)));
    "token-null-at-end" breaks "paging.token-string", "The last page has a null token":
        After(SEARCH, |_, body| if body.get("pageToken").is_none() { set(body, "pageToken", Value::Null) });
    "token-empty-at-end" breaks "paging.token-string", "The last page has an empty token":
        After(SEARCH, |_, body| if body.get("pageToken").is_none() { set(body, "pageToken", "") });
    "token-never-given" breaks "paging.token-when-more", "No page has a token":
        After(SEARCH, |_, body| take(body, &["pageToken"]));
    "token-ignored" breaks "paging.token-advances", "A token gives the first page again":
        Before(SEARCH, |request| if offset(request).is_ok() { take(&mut request.body, &["pageToken"]) });
    "token-refused" breaks "paging.token-advances", "The registry refuses its own token":
        Refuse(SEARCH, 400, |request| request.has("/pageToken"));
    "pages-overlap" breaks "paging.no-repeat-or-gap", "A page begins with the last result of the one before":
        Before(SEARCH, |request| if size(request) != Ok(1) { shift(request, -1) });
    "pages-skip" breaks "paging.no-repeat-or-gap", "One result is lost between pages":
        Before(SEARCH, |request| shift(request, 1));
    "pages-wrap-round" breaks "paging.ends", "The last page leads back to the first":
        After(SEARCH, wrap_round);
    "later-pages-unfiltered" breaks "paging.filter-kept", "The filter applies to the first page only":
        Before(SEARCH, |request| if request.has("/pageToken") { unfilter(request) });
    "junk-token-500" breaks "paging.bad-token", "A made-up token gets 500":
        Refuse(SEARCH, 500, junk_token);
}
