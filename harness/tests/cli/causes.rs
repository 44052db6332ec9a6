//! One bug is one item of a report, and two bugs are two.

use crate::folder::Folder;
use crate::stub::{Stub, response};
use crate::support::{Ran, Reference, judge};

fn judged(faults: &[&str]) -> Ran {
    let served = Vec::from_iter(faults.iter().flat_map(|name| ["--fault", name]));
    let reference = Reference::start(&served);
    judge(&["registry", &reference.url, "--rng-seed=0"])
}

/// The lines of the closing list.
fn ranked(ran: &Ran) -> Vec<&str> {
    let lines = ran.stdout.lines().skip_while(|it| *it != "What to fix");
    lines.skip(1).take_while(|it| !it.is_empty()).collect()
}

#[test]
fn ignored_filter_keys_are_one_item_that_names_them() {
    let ran = judged(&["filter-only-type"]);
    let heading = "Search ignores the filter keys tags, capabilities, version and publisher";
    assert_eq!(
        ranked(&ran),
        [format!("  1. FAIL {heading} (filter.and-with-text)")]
    );
    assert!(ran.stdout.lines().count() <= 60, "{}", ran.stdout);
    ran.assert_says("filter.absent-term");
    ran.assert_says("ruling  A");
    ran.assert_says("https://github.com/ards-project/ard-spec/blob/03063a3");
}

#[test]
fn a_second_bug_is_not_folded_into_the_first() {
    for (faults, requirements) in [
        (
            ["filter-ignores-version", "filter-first-element-only"],
            ["filter.and-with-text", "filter.array-any"],
        ),
        (
            ["pages-skip", "filter-ignores-version"],
            ["paging.no-repeat-or-gap", "filter.and-with-text"],
        ),
        (
            ["token-never-given", "filter-ignores-version"],
            ["paging.token-when-more", "filter.and-with-text"],
        ),
    ] {
        let ran = judged(&faults);
        for requirement in requirements {
            let heads = |it: &&str| it.ends_with(&format!("({requirement})"));
            assert!(ranked(&ran).iter().any(heads), "{}", ran.stdout);
        }
    }
}

#[test]
fn entries_are_counted_once_however_often_they_are_seen() {
    let registry = Stub::answering(|_| {
        let result = |name: &str| {
            format!(r#"{{"identifier": "{name}", "score": 1, "source": "https://r.example"}}"#)
        };
        let results = ["a", "b", "c", "urn:air:a.example:d"].map(result).join(",");
        response(200, "", format!(r#"{{"results": [{results}]}}"#))
    });
    let only = "--only=response/search.result-identifier-valid";
    let ran = judge(&["registry", &registry.url, only, "--skip=exchange"]);
    assert_eq!(ranked(&ran).len(), 1, "{}", ran.stdout);
    ran.assert_says("seen    3 entries, in 1 case");
}

#[test]
fn a_fault_at_both_paths_of_a_site_is_one_item() {
    let site = Stub::answering(|seen| match seen.path().starts_with("/.well-known/a") {
        true => {
            let entry = r#"{"identifier": "urn:aid:acme.com:x", "displayName": "X", "type": "application/mcp-server-card+json",
                "url": "https://acme.com/x", "representativeQueries": ["a", "b"]}"#;
            response(
                200,
                "",
                format!(r#"{{"specVersion": "1.0", "entries": [{entry}]}}"#),
            )
        }
        false => response(404, "", ""),
    });
    let ran = judge(&["publisher", &site.url, "--only=manifest"]);
    assert_eq!(ranked(&ran).len(), 1, "{}", ran.stdout);
    ran.assert_says("1 entry, in 2 files");
}

#[test]
fn the_demo_is_short_and_shows_a_failure() {
    let folder = Folder::new();
    let ran = folder.expect(0, "demo");
    assert!(ran.stdout.lines().count() <= 40, "{}", ran.stdout);
    let heading = "Search ignores the filter key version";
    ran.assert_says(heading);
    assert!(folder.read("ard-reports/faulty.html").contains(heading));
}
