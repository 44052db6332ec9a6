//! The search vectors, against a reference registry that is known to hold the fixtures.

use crate::support::{Reference, judge};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/vectors/fixtures/ard.json");

#[test]
fn known_content_shows_a_count_that_is_one_too_high() {
    let reference = Reference::start(&["--fault", "counts-one-over"]);
    let only = "seeded/explore/count/*";
    let ran = judge(&[
        "registry",
        &reference.url,
        "--holds",
        FIXTURES,
        "--only",
        only,
    ]);
    assert_eq!(ran.breached(&["fail", "warn"]), ["explore.count-full-set"]);
    for case in ran.results() {
        let on_tags = case["id"] == "seeded/explore/count/array-term";
        assert_eq!(case["outcome"] == "pass", !on_tags, "{case}");
    }
}
