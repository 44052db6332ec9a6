//! Edits that ignore, alter or forget a member of the request.

use serde_json::{Map, Value, json};

use super::edit::How::{Ask, Forget};
use super::edit::{Edit, edits};
use crate::reference::registry::change::{EXPLORE, LIST, PAGED, QUERIES, SEARCH};
use crate::reference::registry::list::{self, ListClause};
use crate::reference::registry::message::{Request, Route};
use crate::reference::registry::paging;
use crate::reference::registry::value::{each, map, retain, set, take, text};

edits! {
    "ignore-text" in QUERIES: Ask(no_text);
    "forget-text" in QUERIES: Forget(no_text);
    // Search may read a text as it likes, but Explore has to read it in the same way.
    "first-word-only" in EXPLORE: Ask(|request| request.edit("/query/text", |words| {
        *words = text(words).split_whitespace().next().unwrap_or_default().into();
    }));
    "ignore-context" in QUERIES: Ask(no_context);
    "forget-context" in QUERIES: Forget(no_context);

    "ignore-filter" in ALL: Ask(no_filter);
    "forget-filter" in ALL: Forget(no_filter);
    "first-key-only" in ALL: Ask(first_key);
    "last-key-only" in ALL: Ask(|request| keep_key(request, |count| count - 1));
    "forget-later-keys" in ALL: Forget(first_key);
    "first-value-only" in ALL: Ask(first_value);
    "last-value-only" in ALL: Ask(|request| values(request, |all| *all = Vec::from_iter(all.pop())));
    "forget-later-values" in ALL: Forget(first_value);
    "lower-case-values" in QUERIES: Ask(|request| each_value(request, str::to_lowercase));
    "truncate-values" in ALL: Ask(|request| each_value(request, |one| one.chars().take(24).collect()));
    "plus-as-space" in ALL: Ask(|request| each_value(request, |one| one.replace('+', " ")));
    "strip-non-ascii" in ALL: Ask(|request| each_value(request, |one| one.replace(|c: char| !c.is_ascii(), "")));
    "split-values-at-comma" in QUERIES: Ask(|request| values(request, |all| {
        *all = all.iter().flat_map(|one| one.split(',')).map(str::to_owned).collect();
    }));

    "ignore-page-size" in PAGED: Ask(no_size);
    "forget-page-size" in PAGED: Forget(no_size);
    "page-size-plus-one" in PAGED: Ask(|request| if let Ok(size) = paging::size(request) {
        request.set("pageSize", size.saturating_add(1));
    });
    "ignore-token" in PAGED: Ask(no_token);
    "forget-token" in PAGED: Forget(no_token);
    "offset-plus-one" in PAGED: Ask(|request| shift(request, 1));
    "offset-minus-one" in PAGED: Ask(|request| shift(request, -1));

    "ignore-federation" in SEARCH: Ask(no_mode);
    "forget-federation" in SEARCH: Forget(no_mode);
    "auto-as-none" in SEARCH: Ask(|request| swap_mode(request, "auto", "none"));
    "none-as-referrals" in SEARCH: Ask(|request| swap_mode(request, "none", "referrals"));

    "first-facet-only" in EXPLORE: Ask(first_facet);
    "last-facet-only" in EXPLORE: Ask(|request| facets(request, |all| *all = Vec::from_iter(all.pop())));
    "forget-later-facets" in EXPLORE: Forget(first_facet);
    "forget-field" in EXPLORE: Forget(|request| each_facet(request, |facet| set(facet, "field", "type")));
    "lower-case-field" in EXPLORE: Ask(|request| each_facet(request, |facet| {
        map(facet, "field", |field| text(field).to_lowercase().into());
    }));
    "cut-field-at-dot" in EXPLORE: Ask(|request| each_facet(request, |facet| {
        map(facet, "field", |field| text(field).split('.').next().into());
    }));
    "ignore-limit" in EXPLORE: Ask(no_limit);
    "forget-limit" in EXPLORE: Forget(no_limit);
    "limit-plus-one" in EXPLORE: Ask(|request| each_facet(request, |facet| {
        set(facet, "limit", facet["limit"].as_f64().unwrap_or(20.0) + 1.0);
    }));
    "ignore-min-count" in EXPLORE: Ask(no_min_count);
    "forget-min-count" in EXPLORE: Forget(no_min_count);
    "min-count-plus-one" in EXPLORE: Ask(|request| move_min_count(request, 1.0));
    "min-count-minus-one" in EXPLORE: Ask(|request| move_min_count(request, -1.0));

    "ignore-order" in LIST: Ask(no_order);
    "forget-order" in LIST: Forget(no_order);
    "ignore-direction" in LIST: Ask(no_direction);
    "forget-direction" in LIST: Forget(no_direction);
    "always-descending" in LIST: Ask(|request| order(request, " DESC"));
}

const ALL: &[Route] = &[Route::Search, Route::Explore, Route::List];

fn no_text(request: &mut Request) {
    match request.route {
        Route::Search => request.edit("/query/text", |words| *words = json!("")),
        _ => request.edit("/query", |query| take(query, &["text"])),
    }
}

fn no_context(request: &mut Request) {
    request.edit("/query", |query| take(query, &["@context"]));
}

fn no_filter(request: &mut Request) {
    let parent = match request.route {
        Route::List => "",
        _ => "/query",
    };
    request.edit(parent, |parent| take(parent, &["filter"]));
}

fn clauses(request: &mut Request, edit: impl FnOnce(&mut Vec<ListClause>)) {
    request.edit("/filter", |filter| {
        if let Some(mut clauses) = list::conditions(text(filter)) {
            edit(&mut clauses);
            *filter = list::written(&clauses).into();
        }
    });
}

fn first_key(request: &mut Request) {
    keep_key(request, |_| 0);
}

/// Keeps one key of the filter, whose position `which` gives from their number.
fn keep_key(request: &mut Request, which: fn(usize) -> usize) {
    let kept = |count: usize| {
        let mut positions = 0..;
        move || positions.next() == Some(which(count))
    };
    if request.route == Route::List {
        return clauses(request, |clauses| {
            let mut is_kept = kept(clauses.len());
            clauses.retain(|_| is_kept());
        });
    }
    request.edit("/query/filter", |filter| {
        let mut is_kept = kept(filter.as_object().map_or(0, Map::len));
        retain(filter, |_, _| is_kept());
    });
}

/// Edits the alternatives of each key of the filter.
fn values(request: &mut Request, edit: impl Fn(&mut Vec<String>)) {
    if request.route == Route::List {
        return clauses(request, |clauses| {
            for clause in clauses {
                let mut all = match clause.field.as_str() {
                    // A comma in a name is part of the name.
                    "displayName" => vec![clause.value.clone()],
                    "type" | "publisherId" => clause.value.split(',').map(Into::into).collect(),
                    _ => continue,
                };
                edit(&mut all);
                clause.value = all.join(",");
            }
        });
    }
    request.edit("/query/filter", |filter| {
        for wanted in filter.as_object_mut().into_iter().flat_map(Map::values_mut) {
            let mut all = match &*wanted {
                Value::Array(all) => all.iter().map(|one| text(one).to_owned()).collect(),
                one => vec![text(one).to_owned()],
            };
            edit(&mut all);
            *wanted = all.into();
        }
    });
}

fn first_value(request: &mut Request) {
    values(request, |all| all.truncate(1));
}

fn each_value(request: &mut Request, with: fn(&str) -> String) {
    values(request, |all| {
        all.iter_mut().for_each(|one| *one = with(one));
    });
}

fn no_size(request: &mut Request) {
    take(&mut request.body, &["pageSize"]);
}

fn no_token(request: &mut Request) {
    take(&mut request.body, &["pageToken"]);
}

fn shift(request: &mut Request, by: isize) {
    if let Ok(offset @ 1..) = paging::offset(request) {
        request.set("pageToken", paging::token(offset.saturating_add_signed(by)));
    }
}

fn no_mode(request: &mut Request) {
    take(&mut request.body, &["federation"]);
}

fn swap_mode(request: &mut Request, from: &str, to: &str) {
    if request.body["federation"].as_str().unwrap_or("auto") == from {
        request.set("federation", to);
    }
}

fn facets(request: &mut Request, edit: fn(&mut Vec<Value>)) {
    request.edit("/resultType/facets", |all| {
        all.as_array_mut().into_iter().for_each(edit);
    });
}

fn each_facet(request: &mut Request, edit: impl FnMut(&mut Value)) {
    request.edit("/resultType", |shape| each(shape, "facets", edit));
}

fn first_facet(request: &mut Request) {
    facets(request, |all| all.truncate(1));
}

fn no_limit(request: &mut Request) {
    each_facet(request, |facet| take(facet, &["limit"]));
}

fn no_min_count(request: &mut Request) {
    each_facet(request, |facet| take(facet, &["minCount"]));
}

fn move_min_count(request: &mut Request, by: f64) {
    let moved = |least: &Value| json!((least.as_f64().unwrap_or_default() + by).max(0.0));
    each_facet(request, |facet| map(facet, "minCount", moved));
}

fn no_order(request: &mut Request) {
    take(&mut request.body, &["orderBy"]);
}

fn no_direction(request: &mut Request) {
    order(request, "");
}

/// Gives each field of `orderBy` this direction.
fn order(request: &mut Request, direction: &str) {
    request.edit("/orderBy", |order| {
        let keys = text(order).split(',');
        let fields = keys.filter_map(|key| key.split_whitespace().next());
        let keys = Vec::from_iter(fields.map(|field| format!("{field}{direction}")));
        *order = keys.join(",").into();
    });
}
