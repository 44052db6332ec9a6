//! A 200 from `POST /explore` (ARD 0.91 §5.3.3).

use std::collections::HashSet;
use std::sync::LazyLock;

use super::{Asked, Readable, elements, object};
use crate::catalogue::req;
use crate::record::{Judgement, quote};
use crate::rules::json::child;
use crate::rules::schema::Schema;

static RESPONSE: LazyLock<Schema> =
    LazyLock::new(|| Schema::load("suites/schemas/responses.json#/$defs/explore"));

/// How many repeated buckets of one facet are reported. Each copies the name, which may be long.
const MAX_REPEATS: usize = 100;

pub fn judge(asked: &Asked<'_>, body: Readable<'_>, j: &mut Judgement) {
    j.saw(req!("explore.absent-501"));
    let Some(body) = object(req!("explore.response-shape"), body, j) else {
        return;
    };
    RESPONSE.judge(body, "", j);
    let Some(facets) = body["facets"].as_object() else {
        return;
    };
    let requested = elements(&asked.body["resultType"], "facets");
    for field in requested.filter_map(|(_, facet)| facet["field"].as_str()) {
        j.saw(req!("explore.facet-per-field"));
        if !facets.contains_key(field) {
            let message = format!("there is no facet {}", quote(field));
            let hint = "answer every requested field, with empty `buckets` if need be";
            let at = child("/facets", field);
            j.report(req!("explore.facet-per-field"), at, message, hint);
        }
    }
    for (field, facet) in facets {
        let (mut seen, mut repeats) = (HashSet::new(), 0);
        for (at, bucket) in elements(facet, "buckets") {
            let Some(value) = bucket["value"].as_str() else {
                continue;
            };
            j.saw(req!("explore.bucket-distinct"));
            if !seen.insert(value) && repeats < MAX_REPEATS {
                repeats += 1;
                let at = format!("{}{at}/value", child("/facets", field));
                let message = format!("{} has a second bucket", quote(value));
                let hint = "add the counts of equal values into one bucket";
                j.report(req!("explore.bucket-distinct"), at, message, hint);
            }
        }
    }
}
