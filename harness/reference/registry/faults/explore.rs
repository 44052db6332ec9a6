//! Faults in Explore.

use super::*;

faults! {
    "explore-absent-404" breaks "explore.absent-501", "Explore answers 404":
        Refuse(EXPLORE, 404, |_| true);
    "explore-absent-405" breaks "explore.absent-501", "Explore answers 405":
        Refuse(EXPLORE, 405, |_| true);
    "explore-needs-query" breaks "explore.query-optional", "A request without query gets 400":
        Refuse(EXPLORE, 400, |request| !request.has("/query"));
    "explore-needs-text" breaks "explore.query-optional", "A query without text gets 400":
        Refuse(EXPLORE, 400, |request| request.has("/query") && !request.has("/query/text"));
    "explore-misses-entries" breaks "explore.whole-registry", "With no text or filter, some entries are not counted":
        Before(EXPLORE, |request| if !request.has("/query/text") && !request.has("/query/filter") {
            let counted = request.held.entries.iter().filter(|held| !is_affected(&held.entry));
            let identifiers: Value = counted.map(|held| text(&held.entry["identifier"])).collect();
            request.set("query", json!({ "filter": { "identifier": identifiers } }));
        });
    "explore-default-facet" breaks "explore.result-type-required", "A request without facets gets a facet on type":
        Before(EXPLORE, |request| if !request.has("/resultType/facets") {
            request.set("resultType", json!({ "facets": [{ "field": "type" }] }));
        });
    "explore-default-field" breaks "explore.field-required", "A facet without field is read as type":
        Before(EXPLORE, |request| asked(request, |facet| supply(facet, "field", "type".into())));
    "explore-refuses-context" breaks "explore.query-shared" in V091, "A query with @context gets 400":
        Refuse(EXPLORE, 400, |request| request.has("/query/@context"));
    "explore-bad-limit-ignored" breaks "explore.member-types", "A limit that is no number is ignored":
        Before(EXPLORE, |request| asked(request, |facet| if !facet["limit"].is_number() { take(facet, &["limit"]) }));
    "facet-path-empty" breaks "explore.field-syntax", "A field with a dot path has no buckets":
        After(EXPLORE, |_, body| for (field, facet) in body.get_mut("facets").and_then(Value::as_object_mut).into_iter().flatten() {
            if field.contains('.') {
                *facet = json!({"buckets": []});
            }
        });
    "facet-empty-bucket" breaks "explore.min-count-default", "Without minCount, a facet with room has a bucket with a count of 0":
        After(EXPLORE, |request, body| if request.body["resultType"]["facets"] == json!([{"field": "type"}]) && let Some(facet) = body.pointer_mut("/facets/type") {
            array(facet, "buckets", |all| all.push(json!({"value": "text/plain", "count": 0})));
        });
    "min-count-ignored-text-needed" breaks "explore.min-count", "minCount is ignored, and a query without text gets 400":
        Around(EXPLORE, |mut request, next| Box::pin(async move {
            if !request.has("/query/text") {
                return Response::error(400, "query.text is required");
            }
            asked(&mut request, |facet| take(facet, &["minCount"]));
            next.run(request).await
        }));
    "explore-result-type-object" breaks "explore.response-shape", "resultType echoes the request's object":
        After(EXPLORE, |request, body| set(body, "resultType", request.body["resultType"].clone()));
    "explore-facets-array" breaks "explore.response-shape", "facets is an array":
        After(EXPLORE, |_, body| map(body, "facets", |facets| {
            facets.as_object().into_iter().flatten().map(|(_, facet)| facet.clone()).collect()
        }));
    "explore-first-facet-only" breaks "explore.facet-per-field", "Only the first facet is answered":
        Before(EXPLORE, |request| request.edit("/resultType", |kind| array(kind, "facets", |facets| facets.truncate(1))));
    "buckets-renamed" breaks "explore.buckets-array", "The buckets are under values":
        Facet(|facet| rename(facet, "buckets", "values"));
    "buckets-object" breaks "explore.buckets-array", "buckets maps each value to its count":
        Facet(|facet| map(facet, "buckets", |all| {
            elements(all).iter().map(|bucket| (text(&bucket["value"]), bucket["count"].clone())).collect()
        }));
    "bucket-value-missing" breaks "explore.bucket-value", "Buckets have no value":
        Facet(|facet| each(facet, "buckets", |bucket| take(bucket, &["value"])));
    "bucket-value-array" breaks "explore.bucket-value", "A bucket's value is an array":
        Facet(|facet| each(facet, "buckets", |bucket| map(bucket, "value", |value| json!([value]))));
    "bucket-repeated" breaks "explore.bucket-distinct", "The last bucket has the value of the first":
        Facet(|facet| array(facet, "buckets", |all| if let [first, .., last] = all.as_mut_slice() {
            set(last, "value", first["value"].clone());
        }));
    "bucket-count-missing" breaks "explore.bucket-count", "Buckets have no count":
        Facet(|facet| each(facet, "buckets", |bucket| take(bucket, &["count"])));
    "bucket-count-string" breaks "explore.count-type", "Counts are strings":
        Facet(|facet| each(facet, "buckets", |bucket| map(bucket, "count", |count| count.to_string().into())));
    "other-count-negative" breaks "explore.count-type", "otherCount is -1":
        Facet(|facet| set(facet, "otherCount", -1));
    "counts-stop-at-ten" breaks "explore.count-full-set", "No count goes past one page of results":
        Facet(|facet| each(facet, "buckets", |bucket| map(bucket, "count", |count| json!(count.as_u64().min(Some(10))))));
    "counts-one-over" breaks "explore.count-full-set" needs Seeding, "Every count of tags is one too high":
        After(EXPLORE, |_, body| if let Some(facet) = body.pointer_mut("/facets/tags") {
            each(facet, "buckets", |bucket| map(bucket, "count", |count| json!(count.as_u64().map(|count| count + 1))));
        });
    "facet-limit-ignored" breaks "explore.limit", "limit is ignored":
        Before(EXPLORE, |request| asked(request, |facet| take(facet, &["limit"])));
    "facet-default-limit-21" breaks "explore.limit-default", "The default limit is 21":
        Before(EXPLORE, |request| asked(request, |facet| supply(facet, "limit", 21.into())));
    "facet-min-count-ignored" breaks "explore.min-count", "minCount is ignored":
        Before(EXPLORE, |request| asked(request, |facet| take(facet, &["minCount"])));
    "other-count-zero" breaks "explore.other-count", "otherCount is always 0":
        Facet(|facet| set(facet, "otherCount", 0));
    "explore-filter-ignored" breaks "explore.filter-applies", "Explore ignores the filter":
        Before(EXPLORE, unfilter);
    "explore-text-ignored" breaks "explore.same-cutoff", "Explore counts entries that Search cuts off":
        Before(EXPLORE, |request| request.edit("/query", |query| take(query, &["text"])));
    "explore-extra-member" breaks "explore.response-closed", "The response also has tookMs":
        After(EXPLORE, |_, body| set(body, "tookMs", 1));
    "facet-extra-member" breaks "explore.response-closed", "Each facet also has kind":
        Facet(|facet| set(facet, "kind", "terms"));
    "bucket-extra-member" breaks "explore.response-closed", "Each bucket also has label":
        Facet(|facet| each(facet, "buckets", |bucket| set(bucket, "label", "a bucket")));
}

/// Edits each facet that the request asks for.
fn asked(request: &mut Request, edit: fn(&mut Value)) {
    request.edit("/resultType", |kind| each(kind, "facets", edit));
}

fn supply(facet: &mut Value, key: &str, value: Value) {
    if facet.get(key).is_none() {
        set(facet, key, value);
    }
}
