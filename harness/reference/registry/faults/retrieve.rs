//! Faults in the proposed Retrieve endpoint. Planting one also turns the endpoint on.

use super::*;
use crate::reference::registry::federation::PeerRequest;
use crate::reference::registry::retrieve::{SEGMENT, identifier};

faults! {
    "retrieve-not-decoded" breaks "retrieve.endpoint", "Retrieve finds no identifier that is percent-encoded":
        Refuse(RETRIEVE, 404, |request| segment(request).contains('%'));
    "retrieve-other-entry" breaks "retrieve.endpoint", "Retrieve gives an entry with another identifier":
        After(RETRIEVE, |request, entry| set(entry, "identifier", identifier(request) + "-2"));
    "retrieve-sparse" breaks "retrieve.endpoint", "Retrieve leaves out displayName":
        After(RETRIEVE, |_, entry| take(entry, &["displayName"]));
    "retrieve-no-artifact" breaks "retrieve.endpoint", "Retrieve leaves out url and data":
        After(RETRIEVE, |_, entry| take(entry, &["url", "data"]));
    "retrieve-with-score" breaks "retrieve.endpoint", "A retrieved entry has a score":
        After(RETRIEVE, |_, entry| set(entry, "score", 100));
    "retrieve-decodes-twice" breaks "retrieve.decode-once", "Retrieve decodes the identifier twice":
        Before(RETRIEVE, |request| request.set(SEGMENT, identifier(request)));
    "retrieve-invalid-404" breaks "retrieve.invalid-400", "What is no identifier gets 404":
        Reply(RETRIEVE, |_, response| if response.status == 400 {
            *response = Response::error(404, "this registry holds no such entry");
        });
    "retrieve-invalid-code" breaks "retrieve.invalid-400", "What is no identifier gets BAD_REQUEST":
        Reply(RETRIEVE, |_, response| recode(response, 400, "BAD_REQUEST"));
    "retrieve-any-case" breaks "retrieve.exact-404", "Retrieve matches in any letter case":
        Before(RETRIEVE, |request| {
            let (asked, held) = (identifier(request), request.held.clone());
            let mut known = held.entries.iter().map(|held| text(&held.entry["identifier"]));
            if let Some(found) = known.find(|known| known.eq_ignore_ascii_case(&asked)) {
                request.set(SEGMENT, found.replace('%', "%25"));
            }
        });
    "retrieve-miss-200" breaks "retrieve.exact-404", "An unknown identifier gets 200 and null":
        Reply(RETRIEVE, |_, response| if response.status == 404 { *response = Response::ok(json!(null)) });
    "retrieve-miss-code" breaks "retrieve.exact-404", "An unknown identifier gets NO_SUCH_AGENT":
        Reply(RETRIEVE, |_, response| recode(response, 404, "NO_SUCH_AGENT"));
    "retrieve-asks-peers" breaks "retrieve.local" needs Peer, "The peers are searched for an unknown identifier":
        Around(RETRIEVE, |mut request, next| Box::pin(async move {
            let response = next.run(request.clone()).await;
            if response.status == 404 {
                request.set("query", json!({ "text": identifier(&request) }));
                PeerRequest::of(&request).ask(next.registry).await;
            }
            response
        }));
    "retrieve-no-freshness" breaks "retrieve.caching", "A retrieved entry has no Cache-Control":
        Reply(RETRIEVE, |_, response| if response.status == 200 { response.headers.clear() });
    "retrieve-no-validator" breaks "retrieve.caching", "A retrieved entry has no ETag":
        Reply(RETRIEVE, |_, response| response.etag = None);
    "retrieve-miss-cached" breaks "retrieve.caching", "A miss may be cached for a day":
        Reply(RETRIEVE, |_, response| if response.status == 404 {
            response.headers = vec![("cache-control", "max-age=86400")];
        });
}

fn segment(request: &Request) -> &str {
    text(&request.body[SEGMENT])
}

fn recode(response: &mut Response, status: u16, code: &str) {
    if response.status == status {
        set(&mut response.body, "errorCode", code);
    }
}
