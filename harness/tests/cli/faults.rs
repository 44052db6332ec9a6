//! Holds the suite and the reference registry against each other: what is legal passes, and each
//! fault shows under the requirement that it breaks.

use proptest::sample::subsequence;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::coverage::assert_demo_exercises_all;
use crate::stub::dead_url;
use crate::support::{EDITIONS, Reference, command, judge, printed, run, temp_file};

/// These take an endpoint away, which hides what other variations do to it.
const REMOVALS: [&str; 3] = ["no-explore", "no-list", "no-list-501"];

fn variations() -> Vec<String> {
    let listing = printed(&["reference", "--list"]);
    let names = listing
        .lines()
        .filter_map(|line| line.strip_prefix("variation\t")?.split('\t').next());
    names.map(str::to_owned).collect()
}

fn assert_spotless(variations: &[String], seeded_and_federated: bool) {
    let held = temp_file(printed(&["fixtures", "--vectors"]));
    let (held, peer) = (held.path().to_str().unwrap(), dead_url());
    let mut served: Vec<&str> = variations
        .iter()
        .flat_map(|name| ["--variation", name])
        .collect();
    let mut judged = vec!["--strict"];
    if seeded_and_federated {
        served.extend(["--holds", held, "--peer", &peer]);
        judged.extend([
            "--holds",
            held,
            "--peer-listen",
            peer.trim_start_matches("http://"),
        ]);
    }
    let reference = Reference::start(&served);
    let ran = judge(&[&["registry", &reference.url], &judged[..]].concat());
    assert_eq!(ran.code, 0, "{variations:?}: {}", ran.stdout);
}

#[test]
fn the_clean_reference_passes_in_every_edition() {
    for edition in EDITIONS {
        let folder = tempfile::tempdir().unwrap();
        let ran = judge(&[
            "demo",
            "--spec",
            edition,
            "--out",
            folder.path().to_str().unwrap(),
        ]);
        assert_eq!(
            (ran.code, ran.breached(&["fail", "warn"])),
            (0, vec![]),
            "{}",
            ran.stdout
        );
        assert_demo_exercises_all(edition, &ran);
        for family in [
            "manifest/",
            "urn/",
            "search/",
            "seeded/",
            "federation/peer/",
            "wrapper/",
            "publisher/",
            "client/",
        ] {
            let passed = |case: &&serde_json::Value| case["outcome"] == "pass";
            let mut ids = ran
                .results()
                .iter()
                .filter(passed)
                .filter_map(|case| case["id"].as_str());
            assert!(
                ids.any(|id| id.starts_with(family)),
                "{edition}: no {family}"
            );
        }
        // A note that the clean registry got too would let `faults` count a fault as caught.
        // Only 0.9 has one: it lets a registry refuse a filter on the host.
        let of_registry = |case: &&serde_json::Value| {
            !["manifest/", "publisher/", "client/"]
                .iter()
                .any(|family| case["id"].as_str().unwrap().starts_with(family))
        };
        let findings = ran
            .results()
            .iter()
            .filter(of_registry)
            .flat_map(|case| case["findings"].as_array().unwrap());
        let notes: Vec<&str> = findings
            .map(|finding| finding["requirement"].as_str().unwrap())
            .collect();
        assert_eq!(
            notes,
            if edition.starts_with("0.91") {
                vec![]
            } else {
                vec!["filter.host-paths"]
            }
        );
    }
}

#[test]
#[ignore = "long: ci/scheduled.sh runs it"]
fn each_legal_variation_passes_alone() {
    // A registry that is still filling up holds nothing to judge, and only a seeded run waits.
    for name in variations()
        .into_iter()
        .filter(|name| name != "slow-indexing")
    {
        assert_spotless(&[name], false);
    }
}

#[test]
fn all_variations_pass_together() {
    let mut all = variations();
    assert_spotless(&all, true);
    all.retain(|name| !REMOVALS.contains(&name.as_str()));
    assert_spotless(&all, true);
}

fn assert_combinations_pass(cases: u32) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(91),
        max_shrink_iters: 20,
        failure_persistence: None,
        ..Config::default()
    };
    let combinations = subsequence(variations(), 4..14);
    let passes = TestRunner::new(config).run(&combinations, |names| {
        assert_spotless(&names, true);
        Ok(())
    });
    passes.unwrap();
}

#[test]
fn random_combinations_of_variations_pass() {
    assert_combinations_pass(2);
}

#[test]
#[ignore = "long: ci/scheduled.sh runs it"]
fn many_combinations_of_variations_pass() {
    assert_combinations_pass(200);
}

#[test]
fn every_fault_is_caught_by_the_requirement_that_it_breaks() {
    let ran = run(&mut command(&["faults"]), b"");
    let missed: Vec<&str> = ran
        .stdout
        .lines()
        .filter(|row| row.contains("MISSED"))
        .collect();
    assert_eq!((ran.code, missed), (0, vec![]), "{}", ran.stderr);
    let broken: Vec<&str> = ran
        .stdout
        .lines()
        .filter_map(|row| row.split('\t').nth(2))
        .collect();
    assert!(broken.len() > 200);

    // So no registry case is one that cannot fail, and no registry requirement is forgotten.
    let mut unproven = Vec::new();
    for edition in ["0.9", "0.91-kind"] {
        let line =
            format!("list requirements --role registry --spec {edition} --suite suites/proposals");
        let listing = printed(&Vec::from_iter(line.split(' ')));
        for row in listing.lines() {
            let [id, _, _, _, severity, cases, _] = row.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{row}")
            };
            let has_cases = cases.starts_with("cases: ");
            let must_bite = has_cases && matches!(severity, "fail" | "warn");
            if cases == "no case" || (must_bite && !broken.contains(&id)) {
                unproven.push(row.to_owned());
            }
        }
    }
    assert!(unproven.is_empty(), "{unproven:#?}");
}

#[test]
#[ignore = "long: ci/steps/causes.sh runs it"]
fn every_fault_is_the_first_item_of_its_report() {
    let ran = run(&mut command(&["faults", "--whole"]), b"");
    let rows = ran.stdout.lines().skip(1).filter(|row| row.contains('\t'));
    let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.split('\t'))));
    assert!(ran.code == 0 && rows.len() > 250, "{}", ran.stdout);
    let names_it = |row: &&Vec<&str>| row[6].split(' ').any(|id| id == row[2]);
    let unnamed = Vec::from_iter(rows.iter().filter(|row| !names_it(row)).map(|row| row[0]));
    // That one has two bugs, and is named after the lesser.
    assert_eq!(unnamed, ["min-count-ignored-text-needed"], "{}", ran.stdout);
    let short = rows.iter().filter(|row| row[5].parse::<u8>().unwrap() <= 2);
    let headed = rows.iter().filter(|row| row[6].starts_with(row[2]));
    let (short, headed, all) = (short.count(), headed.count(), rows.len());
    println!("Of {all} faults, {headed} head their first item, and {short} give at most two.");
    assert!(short.min(headed) * 10 >= all * 9, "{}", ran.stdout);
}

#[test]
fn an_unknown_name_is_answered_with_the_nearest() {
    let ran = run(&mut command(&["reference", "--fault", "score-mising"]), b"");
    assert_eq!((ran.code, ran.stderr.lines().count()), (2, 1));
    assert!(ran.stderr.contains("score-missing"), "{}", ran.stderr);
}
