//! Faults in the filter of Search.
//!
//! One that matches wrongly picks the entries itself, and asks the clean registry for those.

use super::*;
use crate::reference::registry::filter::{Clause, Query};
use crate::reference::registry::index::{Held, leaves};
use crate::rules::context::BASE_URL;
use crate::rules::filter::context_of;

faults! {
    "filter-ignored" breaks "filter.and-with-text", "The filter is ignored":
        Before(SEARCH, unfilter);
    "filter-only-type" breaks "filter.and-with-text", "Every filter key but type is ignored":
        Before(SEARCH, |request| keep(request, |key, _| key == "type"));
    "filter-ignores-version" breaks "filter.and-with-text", "The version key is ignored":
        Before(SEARCH, |request| keep(request, |key, _| key != "version"));
    "filter-scalar-refused" breaks "filter.scalar", "A bare string gets 400":
        Refuse(SEARCH, 400, |request| request.filter_keys().any(|key| request.body["query"]["filter"][key].is_string()));
    "filter-scalar-ignored" breaks "filter.scalar", "A key with a bare string is ignored":
        Before(SEARCH, |request| keep(request, |_, value| !value.is_string()));
    "filter-scalar-split" breaks "filter.scalar", "A bare string is read as an array of its characters":
        Before(SEARCH, |request| values(request, |value| if let Some(string) = value.as_str() {
            *value = string.chars().map(String::from).collect();
        }));
    "filter-first-value-only" breaks "filter.or-within-key", "Only the first value of a key counts":
        Before(SEARCH, |request| values(request, |value| if let Some(values) = value.as_array_mut() {
            values.truncate(1);
        }));
    "filter-values-all-needed" breaks "filter.or-within-key", "The values of a key combine with AND":
        Before(SEARCH, |request| each_key(request, |clause, _, found| {
            clause.wanted.iter().all(|wanted| found.iter().any(|value| value == wanted))
        }));
    "filter-keys-or" breaks "filter.and-across-keys", "Keys combine with OR":
        Before(SEARCH, |request| rematch(request, |clauses, held| {
            clauses.iter().any(|clause| clause.accepts(&clause.path.values(held)))
        }));
    "filter-one-key-only" breaks "filter.and-across-keys", "Only one key of several counts":
        Before(SEARCH, |request| {
            let mut first = true;
            keep(request, |_, _| std::mem::take(&mut first));
        });
    "filter-first-element-only" breaks "filter.array-any", "Only the first element of an array term counts":
        Before(SEARCH, |request| each_key(request, |clause, _, found| {
            clause.accepts(if clause.path.tail.is_empty() { first(found) } else { found })
        }));
    "filter-every-element-needed" breaks "filter.array-any", "Every element of an array term must match":
        Before(SEARCH, |request| each_key(request, |clause, _, found| {
            clause.accepts(found) && found.iter().all(|value| clause.wanted.contains(value.as_str()))
        }));
    "filter-absent-term-matches" breaks "filter.absent-term", "An entry that lacks a common term matches on it":
        Before(SEARCH, |request| each_key(request, |clause, _, found| {
            clause.accepts(found) || (found.is_empty() && ["tags", "capabilities", "version"].contains(&clause.key))
        }));
    "filter-tags-refused" breaks "filter.common-terms", "The tags key gets 400":
        Refuse(SEARCH, 400, |request| request.has("/query/filter/tags"));
    "filter-version-never-matches" breaks "filter.common-terms", "The version key matches nothing":
        Before(SEARCH, |request| each_key(request, |clause, _, found| clause.key != "version" && clause.accepts(found)));
    "filter-capability-substring" breaks "filter.capabilities-tokens", "Part of a capability matches":
        Before(SEARCH, |request| each_key(request, |clause, _, found| match clause.key {
            "capabilities" => found.iter().any(|value| clause.wanted.iter().any(|part| value.contains(part))),
            _ => clause.accepts(found),
        }));
    "filter-wildcards" breaks "filter.exact-values" needs Seeding, "_ and % in a value are wildcards":
        Before(SEARCH, |request| each_key(request, |clause, _, found| clause.wanted.iter().any(|wanted| {
            let pattern = wildmatch::WildMatchPattern::<'%', '_'>::new(wanted);
            found.iter().any(|value| pattern.matches(value))
        })));
    "filter-publisher-suffix" breaks "filter.exact-values" needs Seeding, "publisher matches the end of a domain":
        Before(SEARCH, |request| each_key(request, |clause, held, found| match clause.key {
            "publisher" => clause.wanted.iter().any(|wanted| held.publisher.ends_with(wanted)),
            _ => clause.accepts(found),
        }));
    "filter-scalar-substring" breaks "filter.exact-values" needs Seeding, "A bare string matches any tag that holds it":
        Before(SEARCH, |request| if request.body["query"]["filter"]["tags"].is_string() {
            each_key(request, |clause, _, found| found.iter().any(|value| clause.wanted.iter().any(|part| value.contains(part))));
        });
    "filter-value-lower-cased" breaks "filter.finds-matches" needs Seeding, "A wanted tag is put in lower case, and a held one is not":
        Before(SEARCH, |request| each_key(request, |clause, _, found| match clause.key {
            "tags" => clause.wanted.iter().any(|wanted| found.contains(&wanted.to_lowercase())),
            _ => clause.accepts(found),
        }));
    "filter-path-matches-nothing" breaks "filter.finds-matches", "A dot path gets 200 and no results":
        Before(SEARCH, |request| each_key(request, |clause, _, found| clause.path.tail.is_empty() && clause.accepts(found)));
    "filter-replaces-text" breaks "filter.only-narrows" needs Seeding, "Under a filter, the text is ignored":
        Before(SEARCH, |request| if request.has("/query/filter") {
            request.edit("/query/text", |text| if text.is_string() { *text = json!("") });
        });
    "filter-publisher-from-url" breaks "filter.publisher-derived", "publisher matches the host of url":
        Before(SEARCH, |request| each_key(request, |clause, held, found| match clause.key {
            "publisher" => text(&held.entry["url"]).split('/').nth(2).is_some_and(|host| clause.wanted.contains(host)),
            _ => clause.accepts(found),
        }));
    "filter-path-first-element" breaks "filter.dot-path", "A dot path sees only the first element of an array":
        Before(SEARCH, |request| each_key(request, |clause, _, found| {
            clause.accepts(if clause.path.tail.is_empty() { found } else { first(found) })
        }));
    "filter-unknown-key-ignored" breaks "filter.unsupported-not-ignored", "A key that no entry has is ignored":
        Before(SEARCH, |request| {
            let asked = request.clone();
            if let Ok(query) = Query::parse(asked.body.get("query")) {
                keep(request, |key, _| {
                    let path = query.path(key);
                    asked.held.entries.iter().any(|held| !path.values(held).is_empty())
                });
            }
        });
    "filter-prefix-must-agree" breaks "filter.iri-match" in V091, "A namespaced term matches only under its entry's prefix":
        Before(SEARCH, |request| each_key(request, |clause, held, found| {
            clause.accepts(found) && (!is_extension(clause) || held.entry.get(clause.key).is_some())
        }));
    "filter-prefix-is-enough" breaks "filter.iri-no-false-match" in V091, "The same prefix matches whatever its namespace":
        Before(SEARCH, |request| each_key(request, |clause, held, found| {
            clause.accepts(found) || clause.accepts(&leaves(&held.entry[clause.key], &[]))
        }));
    "filter-iri-never-matches" breaks "filter.full-iri" in V091, "A key that is a whole IRI matches nothing":
        Before(SEARCH, |request| each_key(request, |clause, _, found| !clause.key.contains("://") && clause.accepts(found)));
    "filter-ard-prefix-never-matches" breaks "filter.core-by-iri" in V091, "ard:tags and ard:mediaType match nothing":
        Before(SEARCH, |request| each_key(request, |clause, _, found| {
            !clause.key.starts_with("ard:") && clause.accepts(found)
        }));
    "filter-path-tail-expanded" breaks "filter.path-tail-literal" in V091, "The query context rewrites later segments of a path":
        Before(SEARCH, |request| request.edit("/query", expand_tails));
    "filter-needs-entry-context" breaks "jsonld.context-optional" in V091 needs Seeding, "An entry with no context has no capabilities":
        Before(SEARCH, |request| each_key(request, |clause, held, found| {
            clause.accepts(found) && (clause.key != "capabilities" || held.entry.get("@context").is_some())
        }));
    "filter-entry-context-replaces-base" breaks "jsonld.base-applied" in V091 needs Seeding, "An entry with its own context has no capabilities":
        Before(SEARCH, |request| each_key(request, |clause, held, found| {
            clause.accepts(found) && (clause.key != "capabilities" || held.entry.get("@context").is_none())
        }));
    "filter-base-url-unknown" breaks "jsonld.base-url-understood" in V091 needs Seeding, "Under a context that names the base address, no key matches":
        Before(SEARCH, |request| {
            let context = &request.body["query"]["@context"];
            if *context == BASE_URL || context[0] == BASE_URL {
                rematch(request, |_, _| false);
            }
        });
    "filter-first-binding-wins" breaks "jsonld.entry-context-layered" in V091 needs Seeding, "A prefix means in every entry what it means in the first":
        Before(SEARCH, |request| {
            let index = request.held.clone();
            let first = index.entries.iter().find_map(|held| context_of(&held.entry));
            rematch(request, |clauses, held| clauses.iter().all(|clause| {
                let mut members = held.entry.as_object().into_iter().flatten();
                clause.accepts(&clause.path.values(held)) || members.any(|(key, value)| {
                    first.as_ref().and_then(|first| first.expand(key)).as_ref() == Some(&clause.path.iri)
                        && clause.accepts(&leaves(value, &clause.path.tail))
                })
            }));
        });
    "filter-opaque-members-expanded" breaks "jsonld.opaque-members" in V091 needs Seeding, "Keys inside metadata and data also answer to the prefix ard":
        Before(SEARCH, |request| request.edit("/query/filter", |filter| if let Some(members) = filter.as_object() {
            *filter = members.iter().map(|(key, value)| (key.replace(".ard:", "."), value.clone())).collect();
        }));
    "filter-kinds-merged" breaks "urn.kind.not-stripped" in V091Kind needs Seeding, "A server matches whatever the skill of the same name does, and the reverse":
        Before(SEARCH, |request| {
            let index = request.held.clone();
            rematch(request, |clauses, held| index.entries.iter().any(|twin| {
                kindless(twin) == kindless(held) && clauses.iter().all(|clause| clause.accepts(&clause.path.values(twin)))
            }));
        });
    "filter-values-coerced" breaks "filter.value-types", "A value of the wrong type is read as a string":
        Before(SEARCH, |request| values(request, |value| if !value.is_string() && !value.is_array() {
            *value = value.to_string().into();
        }));
    "filter-elements-coerced" breaks "filter.value-types", "An array element of the wrong type is dropped":
        Before(SEARCH, |request| values(request, |value| if value.is_array() {
            *value = elements(value).iter().filter(|element| element.is_string()).cloned().collect();
        }));
}

fn keep(request: &mut Request, test: impl FnMut(&str, &Value) -> bool) {
    request.edit("/query/filter", |filter| retain(filter, test));
}

fn values(request: &mut Request, edit: fn(&mut Value)) {
    if let Some(Value::Object(filter)) = request.body.pointer_mut("/query/filter") {
        filter.values_mut().for_each(edit);
    }
}

/// Replaces a valid filter by the identifiers of the entries that `test` accepts.
fn rematch(request: &mut Request, test: impl Fn(&[Clause], &Held) -> bool) {
    let clauses = match Query::parse(request.body.get("query")) {
        Ok(query) if !query.clauses.is_empty() => query.clauses,
        _ => return,
    };
    let entries = request.held.entries.iter();
    let picked = entries.filter(|held| test(&clauses, held));
    let identifiers: Value = picked.map(|held| text(&held.entry["identifier"])).collect();
    request.edit("/query", |query| {
        take(query, &["@context"]);
        set(query, "filter", json!({ "identifier": identifiers }));
    });
}

/// Like [`rematch`], for a test of one key against the values that an entry has for it.
fn each_key(request: &mut Request, test: fn(&Clause, &Held, &[String]) -> bool) {
    rematch(request, |clauses, held| {
        clauses
            .iter()
            .all(|clause| test(clause, held, &clause.path.values(held)))
    });
}

fn first(found: &[String]) -> &[String] {
    found.get(..1).unwrap_or_default()
}

fn kindless(held: &Held) -> &str {
    let identifier = text(&held.entry["identifier"]);
    identifier
        .trim_end_matches(":server")
        .trim_end_matches(":skill")
}

fn is_extension(clause: &Clause) -> bool {
    clause.key.contains(':') && !clause.path.iri.contains("agenticresourcediscovery.org")
}

fn expand_tails(query: &mut Value) {
    let Some(filter) = query["filter"].as_object() else {
        return;
    };
    let expanded = |key: &str| {
        let segments = key.split('.').enumerate().map(|(position, segment)| {
            let bound = query["@context"][segment].as_str().filter(|_| position > 0);
            bound.map_or(segment.to_owned(), |iri| iri.replace(['.', '/'], "_"))
        });
        segments.collect::<Vec<_>>().join(".")
    };
    let filter: Value = filter
        .iter()
        .map(|(key, value)| (expanded(key), value.clone()))
        .collect();
    set(query, "filter", filter);
}
