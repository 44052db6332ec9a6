//! Faults in List.

use super::*;
use crate::reference::registry::list::{ListClause, conditions, written};

faults! {
    "list-items-renamed" breaks "list.items", "The items are under entries":
        After(LIST, |_, body| rename(body, "items", "entries"));
    "list-body-array" breaks "list.items", "The body is the bare array of items":
        After(LIST, |_, body| *body = body["items"].clone());
    "list-identifier-missing" breaks "list.item-identifier", "Some items have no identifier":
        Each(LIST, |item| if is_affected(item) { take(item, &["identifier"]) });
    "list-identifier-junk" breaks "list.item-identifier", "Some identifiers are not URNs":
        Each(LIST, |item| if is_affected(item) { map(item, "identifier", |urn| text(urn).replace(':', "/").into()) });
    "list-description-number" breaks "list.item-identifier", "description is a number":
        Each(LIST, |item| set(item, "description", 7));
    "list-item-without-artifact" breaks "list.item-complete" in V09, "Items have neither url nor data":
        Each(LIST, |item| take(item, &["url", "data"]));
    "list-total-string" breaks "list.total-type", "total is a string":
        After(LIST, |_, body| map(body, "total", |total| total.to_string().into()));
    "list-total-of-page" breaks "list.total-correct", "total counts the page alone":
        After(LIST, |_, body| {
            let count = elements(&body["items"]).len();
            set(body, "total", count);
        });
    "list-total-one-over" breaks "list.total-correct", "total is one too high":
        After(LIST, |_, body| map(body, "total", |total| json!(total.as_u64().map(|total| total + 1))));
    "list-order-varies" breaks "list.deterministic", "Each answer has its page in another order":
        After(LIST, |request, body| array(body, "items", |items| if !request.has("/orderBy") {
            items.sort_by_cached_key(|item| {
                let salted = format!("{}{}", request.turn, item["identifier"]);
                ring::digest::digest(&ring::digest::SHA256, salted.as_bytes()).as_ref().to_vec()
            });
        }));
    "list-size-ignored" breaks "list.size-honoured", "Every page has the default size":
        Before(LIST, |request| if size(request).is_ok() { take(&mut request.body, &["pageSize"]) });
    "list-one-too-many" breaks "list.size-honoured", "A page has one item more than was asked for":
        Before(LIST, one_too_many);
    "list-default-21" breaks "list.size-default", "The default page has 21 items":
        Before(LIST, |request| if !request.has("/pageSize") { request.set("pageSize", 21) });
    "list-size-unbounded" breaks "list.size-max", "A page may have more than 100 items":
        Around(LIST, |request, next| Box::pin(overfill(request, next)));
    "list-bad-size-ignored" breaks "list.size-integer", "A page size that is not a number is ignored":
        Before(LIST, |request| if size(request).is_err() { take(&mut request.body, &["pageSize"]) });
    "list-empty-size-ignored" breaks "list.size-integer", "An empty page size is ignored":
        Before(LIST, |request| if request.body["pageSize"] == "" { take(&mut request.body, &["pageSize"]) });
    "list-bad-size-422" breaks "error.status-400", "A page size that is not a number gets 422":
        Refuse(LIST, 422, |request| request.body["pageSize"].is_string());
    "list-pages-overlap" breaks "list.paging", "A page begins with the last item of the one before":
        Before(LIST, |request| if size(request) != Ok(1) { shift(request, -1) });
    "list-pages-skip" breaks "list.paging", "One item is lost between pages":
        Before(LIST, |request| shift(request, 1));
    "list-late-item-dropped" breaks "list.paging" needs Seeding, "Past the first 100 items, each page silently loses its last":
        After(LIST, |request, body| if offset(request).is_ok_and(|offset| offset >= 100) {
            array(body, "items", |items| drop(items.pop()));
            take(body, &["total"]);
        });
    "list-pages-wrap-round" breaks "list.paging", "The last page leads back to the first":
        After(LIST, wrap_round);
    "list-token-refused" breaks "list.paging", "List refuses its own token":
        Refuse(LIST, 400, |request| request.has("/pageToken"));
    "list-name-case-sensitive" breaks "list.filter-display-name", "The displayName filter minds letter case":
        After(LIST, |request, body| for condition in conditions(text(&request.body["filter"])).unwrap_or_default() {
            if condition.field == "displayName" {
                array(body, "items", |items| items.retain(|item| item["displayName"] == condition.value));
                take(body, &["total"]);
            }
        });
    "list-name-ignored" breaks "list.filter-display-name", "The displayName filter is ignored":
        Before(LIST, |request| refilter(request, |all| all.retain(|one| one.field != "displayName")));
    "list-type-ignored" breaks "list.filter-type", "The type filter is ignored":
        Before(LIST, |request| refilter(request, |all| all.retain(|one| one.field != "type")));
    "list-type-first-only" breaks "list.filter-type", "Only the first of several types counts":
        Before(LIST, |request| refilter(request, |all| for one in all.iter_mut().filter(|one| one.field == "type") {
            one.value = one.value.split(',').take(1).collect();
        }));
    "list-publisher-ignored" breaks "list.filter-publisher", "The publisherId filter is ignored":
        Before(LIST, |request| refilter(request, |all| all.retain(|one| one.field != "publisherId")));
    "list-time-ignored" breaks "list.filter-time", "The time filters are ignored":
        Before(LIST, |request| refilter(request, |all| all.retain(|one| !one.field.ends_with("After"))));
    "list-first-condition-only" breaks "list.filter-and", "Only the first condition counts":
        Before(LIST, |request| refilter(request, |all| all.truncate(1)));
    "list-bad-filter-ignored" breaks "list.filter-invalid", "A filter that makes no sense is ignored":
        Around(LIST, |mut request, next| Box::pin(async move {
            if next.run(request.clone()).await.status == 400 {
                take(&mut request.body, &["filter"]);
            }
            next.run(request).await
        }));
    "list-desc-ignored" breaks "list.order-by", "DESC sorts upwards too":
        Before(LIST, |request| request.edit("/orderBy", |order| *order = text(order).replace("DESC", "ASC").into()));
}

/// Edits the conditions of a well-formed filter.
fn refilter(request: &mut Request, edit: fn(&mut Vec<ListClause>)) {
    if let Some(mut all) = conditions(text(&request.body["filter"])) {
        edit(&mut all);
        request.set("filter", written(&all));
    }
}
