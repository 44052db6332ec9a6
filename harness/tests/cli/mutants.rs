//! The generated mutants of the reference, and the command that runs the suite against them.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{Reference, command, judge, printed, run};

fn names(flags: &[&str]) -> Vec<String> {
    let listing = printed(&[&["mutants", "--list"], flags].concat());
    let name = |row: &str| {
        let (name, witness) = row.split_once('\t').unwrap();
        assert!(witness.starts_with("POST /") || witness.starts_with("GET /"));
        name.to_owned()
    };
    listing.lines().map(name).collect()
}

#[test]
fn the_standard_set_is_large_and_has_each_listed_survivor() {
    let names = names(&[]);
    let distinct = BTreeSet::from_iter(names.iter().map(String::as_str));
    assert_eq!(distinct.len(), names.len());
    assert!(names.len() >= 500, "{}", names.len());

    let survivors = fs::read_to_string("ci/expected/mutants.tsv").unwrap();
    for row in survivors.lines().filter(|row| !row.starts_with('#')) {
        let (name, reason) = row.split_once('\t').unwrap_or((row, ""));
        assert!(distinct.contains(name) && !reason.is_empty(), "{row}");
    }
}

#[test]
fn a_pairing_that_changes_no_answer_is_left_out() {
    // A first page has no token to ignore.
    assert_eq!(
        names(&["--all", "list-ignore-token@*-page"]),
        ["second", "later", "last"].map(|page| format!("list-ignore-token@{page}-page"))
    );
    // One more than the largest size is clamped, so the request differs and the answer does not.
    let clamped = "list-page-size-plus-one@largest-size";
    let ran = run(&mut command(&["mutants", clamped]), b"");
    assert_eq!((ran.code, ran.stdout.as_str()), (2, ""));
    assert!(ran.stderr.contains("no mutant"), "{}", ran.stderr);
}

#[test]
fn a_cache_is_shown_by_two_requests() {
    let listing = printed(&["mutants", "--list", "list-forget-order@always"]);
    let (first, second) = listing.split_once(" then ").unwrap();
    assert_ne!(first.contains("orderBy"), second.contains("orderBy"));
}

#[test]
fn the_seed_decides_the_sample() {
    let sample = |seed| names(&["list-*@always", "--sample", "5", "--rng-seed", seed]);
    let first = sample("1");
    assert_eq!((first.len(), &first), (5, &sample("1")));
    assert_ne!(first, sample("2"));
}

#[test]
fn a_sample_is_run_and_counted() {
    let output = printed(&["mutants", "search-drop-s*@always", "--sample", "2"]);
    let mut rows = Vec::from_iter(output.lines());
    assert_eq!(rows.pop(), Some("2 of 2 mutants were reported (100.0%)"));
    rows.sort_unstable();
    for (row, term) in rows.iter().zip(["score", "source"]) {
        let found = row.strip_prefix(&format!("search-drop-{term}@always\treported\t"));
        assert!(found.is_some_and(|ids| ids.contains(term)), "{output}");
    }
}

#[test]
fn a_legal_pairing_survives_with_its_witness() {
    // It answers a request for 100 with a page of 20 and the right token.
    let name = "list-ignore-page-size@largest-size";
    let ran = run(&mut command(&["mutants", name]), b"");
    ran.assert_code(1);
    ran.assert_says(&format!(
        "{name}\tSURVIVED\tGET /agents {{\"pageSize\":100}}\n"
    ));
    ran.assert_says("0 of 1 mutants were reported (0.0%)");
}

#[test]
fn the_reference_serves_a_mutant_by_name() {
    let reference = Reference::start(&["--fault", "search-score-as-string@mode-none"]);
    let ran = judge(&["registry", &reference.url]);
    let failed = ran.breached(&["fail"]);
    assert!(failed.iter().any(|id| id.contains("score")), "{failed:?}");

    let mistyped = ["reference", "--fault", "search-drop-scroe@always"];
    let ran = run(&mut command(&mistyped), b"");
    assert_eq!(ran.code, 2);
    assert!(
        ran.stderr.contains("no mutant has that name"),
        "{}",
        ran.stderr
    );
}
