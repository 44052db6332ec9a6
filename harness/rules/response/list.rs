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
    let mut odd_token = |at, message, hint| {
        let breach = Breach::new(req!("list.items"), at, message);
        j.breach(breach.hint(hint).when(Condition::OddToken));
    };
    match body.get("pageToken") {
        None if body.get("nextPageToken").is_some() => {
            let hint = "ARD clients read `pageToken`";
            odd_token("/nextPageToken", "the token is named `nextPageToken`", hint);
        }
        Some(token) if token.is_null() || token == "" => {
            let hint = "leave `pageToken` out of the last page";
            odd_token("/pageToken", "the token is null or empty", hint);
        }
        _ => {}
    }
    j.saw(req!("list.cacheable"));
    let is_sent = |name| response.header(name).is_some();
    if !CACHING_HEADERS.into_iter().any(is_sent) {
        let message = "the response has no caching header";
        let hint = "a `Cache-Control` or `ETag` header lets portals cache the list";
        j.report(req!("list.cacheable"), "", message, hint);
    }
}
