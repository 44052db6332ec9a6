//! A 200 from `GET /agents` (ARD 0.91 §5.3.4).

use std::sync::LazyLock;

use super::items::{self, ItemRules};
use super::{Readable, object};
use crate::catalogue::{Condition, req};
use crate::record::{Breach, Judgement, Response};
use crate::rules::schema::Schema;

static RESPONSE: LazyLock<Schema> =
    LazyLock::new(|| Schema::load("suites/schemas/responses.json#/$defs/list"));

const ITEMS: ItemRules = ItemRules {
    has_identifier: req!("list.item-identifier"),
    identifier_valid: req!("list.item-identifier"),
    term_types: req!("list.item-identifier"),
    complete: req!("list.item-complete"),
};

const CACHING_HEADERS: [&str; 4] = ["cache-control", "etag", "expires", "last-modified"];

pub fn judge(response: &Response, body: Readable<'_>, j: &mut Judgement) {
    let Some(body) = object(req!("list.items"), body, j) else {
        return;
    };
    RESPONSE.judge(body, "", j);
    items::each(body, "items", j, |item, pointer, j| {
        ITEMS.judge(item, pointer, j)
    });
    if body.get("nextPageToken").is_some() && body.get("pageToken").is_none() {
        let message = "the token is named `nextPageToken`";
        let breach = Breach::new(req!("list.items"), "/nextPageToken", message);
        j.breach(
            breach
                .hint("ARD clients read `pageToken`")
                .when(Condition::OddToken),
        );
    }
    if body
        .get("pageToken")
        .is_some_and(|token| token.is_null() || token == "")
    {
        let breach = Breach::new(
            req!("list.items"),
            "/pageToken",
            "the token is null or empty",
        );
        j.breach(
            breach
                .hint("leave `pageToken` out of the last page")
                .when(Condition::OddToken),
        );
    }
    j.saw(req!("list.cacheable"));
    if !CACHING_HEADERS
        .iter()
        .any(|name| response.header(name).is_some())
    {
        let breach = Breach::new(
            req!("list.cacheable"),
            "",
            "the response has no caching header",
        );
        j.breach(breach.hint("a `Cache-Control` or `ETag` header lets portals cache the list"));
    }
}
