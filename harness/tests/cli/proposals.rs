//! The proposals for entry versions and whole results, which are data alone.

use std::collections::BTreeSet;

use crate::support::{Ran, Reference, judge_line};

fn play(proposal: &str, served: &str) -> Ran {
    let reference = Reference::start(&Vec::from_iter(served.split_whitespace()));
    let url = &reference.url;
    judge_line(&format!(
        "registry {url} --suite suites/proposals/{proposal} --only {proposal}"
    ))
}

fn with(ran: &Ran, outcomes: &[&str]) -> BTreeSet<String> {
    let cases = ran.results().iter();
    let cases = cases.filter(|case| outcomes.iter().any(|one| case["outcome"] == *one));
    let ids = cases.filter_map(|case| case["id"].as_str()?.split_once('/'));
    ids.map(|(_, name)| name.to_owned()).collect()
}

/// Each fault trips exactly its cases, and together they trip them all.
fn assert_all_bite(proposal: &str, clean: &str, faults: &[(&str, &str)]) {
    let clean = play(proposal, clean);
    let mut untripped = with(&clean, &["pass"]);
    assert_eq!(
        (clean.code, untripped.len()),
        (0, clean.results().len()),
        "{}",
        clean.stdout
    );
    for (fault, cases) in faults {
        let ran = play(proposal, &format!("--fault {fault}"));
        let tripped = with(&ran, &["fail", "warn"]);
        assert_eq!(
            Vec::from_iter(tripped.clone()).join(" "),
            *cases,
            "{fault}: {}",
            ran.stdout
        );
        ran.assert_says("not an ARD rule");
        untripped.retain(|case| !tripped.contains(case));
    }
    assert!(untripped.is_empty(), "{untripped:?}");
}

#[test]
fn each_case_of_entry_versions_has_a_fault_that_trips_it() {
    let faults = [
        (
            "versions-all-returned",
            "search/by-date search/latest-only search/pre-release",
        ),
        (
            "versions-ordered-as-text",
            "search/by-date search/filter-first search/pre-release",
        ),
        (
            "versions-chosen-before-filter",
            "search/filter-first search/version-filter",
        ),
        ("versions-no-updated-at", "search/fields"),
        ("versions-each-counted", "explore/once"),
        ("versions-latest-counted", "explore/version-filter"),
        ("versions-latest-listed", "list/every-version"),
        ("versions-unnamed-in-list", "list/version-named"),
    ];
    let clean = "--variation entry-versions --variation short-pages --variation no-cutoff";
    assert_all_bite("versions", clean, &faults);
}

#[test]
fn entry_versions_need_their_entries_and_fail_todays_registry() {
    let ran = play("versions", "");
    assert_eq!(
        (ran.code, with(&ran, &["inconclusive"]).len()),
        (3, ran.results().len())
    );
    ran.assert_says("has to hold the entries");
    let ran = play("versions", "--holds suites/proposals/versions/ard.json");
    assert_eq!(
        ran.breached(&["fail"]),
        ["versions.explore-once", "versions.search-latest"]
    );
}

#[test]
fn each_case_of_whole_results_has_a_fault_that_trips_it() {
    let faults = [
        ("whole-result-no-type", "search/type"),
        ("whole-result-no-artifact", "search/artifact"),
        ("whole-item-no-type", "list/type"),
        ("whole-item-no-artifact", "list/artifact"),
        ("whole-item-with-score", "list/no-score"),
    ];
    assert_all_bite("whole-results", "", &faults);
}

#[test]
fn an_empty_registry_passes_no_case_of_whole_results() {
    let empty = crate::support::temp_file(r#"{"entries": []}"#);
    let ran = play(
        "whole-results",
        &format!("--holds {}", empty.path().display()),
    );
    assert_eq!((ran.code, with(&ran, &["pass"])), (3, BTreeSet::new()));
}
