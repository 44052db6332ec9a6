//! No requirement is forgotten: `list` accounts for each, and `demo` exercises each that can fail a run.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::{EDITIONS, Ran, printed, read_all, read_json};

/// Proposals that no case names, so that no run can fail on them.
const UNWRITTEN: [&str; 5] = [
    "versions.unique",
    "versions.orderable",
    "changes.",
    "retrieve.client-encodes",
    "retrieve.use-source",
];
/// Warnings that the demo's open and healthy registry gives no cause for. `faults` plants each.
const REFUSALS: [&str; 4] = [
    "error.code-401",
    "error.code-429",
    "error.code-500",
    "auth.",
];
/// A warning that takes a second registry run, through `publisher --registries`.
const ADVERTISED: &str = "discovery.registry-entry-base";
/// Signed vectors cannot be respelled with `urn:ai:`, so only later editions exercise these.
const SIGNED: [&str; 3] = ["sig.", "trust.reject-unproven", "consumer.score-not-trust"];
/// Nor can the miniature checkout.
const MINIATURE: &str = "spec.cddl-fits-vectors";

/// Read from the data files, so that the binary cannot leave one out unseen.
fn catalogue() -> BTreeMap<String, Value> {
    let rows = read_all("suites/requirements", "requirements").into_iter();
    let proposed = ["versions", "whole-results"].into_iter().flat_map(|name| {
        let file = read_json(format!("suites/proposals/{name}/requirements.json"));
        file["requirements"].as_array().unwrap().clone()
    });
    let rows = rows.chain(proposed);
    rows.map(|row| (row["id"].as_str().unwrap().to_owned(), row))
        .collect()
}

fn among(id: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| id.starts_with(prefix))
}

/// Whether a breach has this severity in the edition, by itself or under some condition.
fn can_be(severity: &str, row: &Value, edition: &str) -> bool {
    let conditions = row["conditions"].as_object().into_iter().flatten();
    let inherited = EDITIONS.iter().rev().skip_while(|it| **it != edition);
    let is_over = inherited.clone().skip(1).any(|it| row["until"] == *it);
    let grade = inherited.filter_map(|it| row["editions"].get(it)).next();
    grade.filter(|_| !is_over).is_some_and(|grade| {
        let mut severities = conditions.map(|(_, one)| one).chain([&grade["severity"]]);
        severities.any(|one| one == severity)
    })
}

/// Called with each edition's demo, which is too dear to run twice. `--strict` fails on a warning.
pub fn assert_demo_exercises_all(edition: &str, demo: &Ran) {
    let passed = demo
        .results()
        .iter()
        .filter(|case| case["outcome"] == "pass");
    let exercised: BTreeSet<&str> = passed
        .flat_map(|case| case["requirements"].as_array().unwrap())
        .map(|id| id.as_str().unwrap())
        .collect();
    let mut wrong = Vec::new();
    for (id, row) in catalogue() {
        let fails = can_be("fail", &row, edition);
        let excused = among(&id, &UNWRITTEN)
            || (edition == "0.9-launch" && (among(&id, &SIGNED) || id == MINIATURE))
            || (!fails && (among(&id, &REFUSALS) || id == ADVERTISED));
        if (fails || can_be("warn", &row, edition)) && exercised.contains(id.as_str()) == excused {
            wrong.push(id);
        }
    }
    assert!(
        wrong.is_empty(),
        "{edition}: not exercised, or excused for nothing: {wrong:?}"
    );
}

fn list(args: &[&str]) -> Vec<Vec<String>> {
    let listing = printed(&[&["list"], args].concat());
    let cells = |row: &str| row.split('\t').map(str::to_owned).collect();
    listing.lines().map(cells).collect()
}

#[test]
fn list_gives_every_requirement_its_cases_or_a_reason() {
    let catalogue = catalogue();
    for edition in EDITIONS {
        let list = |what| list(&[what, "--spec", edition, "--suite", "suites/proposals"]);
        let mut cells: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for row in list("coverage") {
            cells
                .entry(row[0].clone())
                .or_default()
                .push(row[1].clone());
        }
        assert!(cells.keys().eq(catalogue.keys()), "{edition}");
        let cases: BTreeSet<String> = list("cases")
            .into_iter()
            .map(|row| row[0].clone())
            .collect();
        let rows = list("requirements");
        assert_eq!(rows.len(), catalogue.len());
        for row in rows {
            let (id, coverage, cells) = (&row[0], &row[5], &cells[&row[0]]);
            if *coverage == format!("cases: {}", cells.len()) {
                assert!(cells.iter().all(|case| cases.contains(case)), "{id}");
                assert!(!among(id, &UNWRITTEN), "{id} has cases now");
                continue;
            }
            assert!(
                coverage.starts_with("no case: ") && *cells == [coverage.clone()],
                "{edition}: {id}: {coverage}"
            );
            // A reason is enough only where nothing could fail a run.
            let grave = ["fail", "warn"].map(|severity| can_be(severity, &catalogue[id], edition));
            let excused = among(id, &UNWRITTEN) || (edition == "0.9-launch" && among(id, &SIGNED));
            assert!(
                excused || grave == [false; 2],
                "{edition}: {id}: {coverage}"
            );
        }
    }
}

#[test]
fn list_says_how_to_bring_in_a_proposal() {
    let rows = list(&["coverage", "--role", "registry"]);
    let of = |id| &rows.iter().find(|row| row[0] == id).unwrap()[1];
    assert!(of("retrieve.local").ends_with("--suite suites/proposals"));
    assert!(of("changes.replay").ends_with("there is no suite"));
}
