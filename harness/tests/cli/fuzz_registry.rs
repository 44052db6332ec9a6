//! `fuzz registry` against the reference: it finds what was planted, and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::fuzz_sweep::SWEEP;
use crate::stub::{Stub, dead_url, in_front_of, response};
use crate::support::{Ran, Reference, judge, printed, run, temp_file};

const HANG: &str = "long-word-hangs";

/// The run, and the folder of its finds.
fn fuzz(url: &str, flags: &str) -> (Ran, TempDir) {
    let finds = tempdir().unwrap();
    let mut args = vec!["fuzz", "registry", url, "--finds", path(&finds)];
    args.extend(flags.split_whitespace());
    (judge(&args), finds)
}

fn path(folder: &TempDir) -> &str {
    folder.path().to_str().unwrap()
}

fn serve(flag: &str, names: &[impl AsRef<str>]) -> Reference {
    let args = names.iter().flat_map(|name| [flag, name.as_ref()]);
    Reference::start(&args.collect::<Vec<_>>())
}

fn files(folder: &Path) -> BTreeMap<String, String> {
    let files = std::fs::read_dir(folder).unwrap().map(Result::unwrap);
    let read = |file: std::fs::DirEntry| {
        let name = file.file_name().into_string().unwrap();
        (name, std::fs::read_to_string(file.path()).unwrap())
    };
    files.map(read).collect()
}

/// The faults that are there for the fuzzer, with the requirement that each breaks.
fn planted() -> BTreeMap<String, String> {
    let listing = printed(&["reference", "--list"]);
    let rows = listing.lines();
    let rows = rows.filter(|row| row.ends_with("(fuzzed runs only)"));
    let rows = rows.map(|row| Vec::from_iter(row.split('\t')));
    rows.map(|row| (row[1].into(), row[2].into())).collect()
}

/// Replays the finds against a reference with these faults, and gives the cases that breach.
fn replay(finds: &TempDir, faults: &[&str]) -> BTreeSet<(String, String)> {
    let reference = serve("--fault", faults);
    let mut args = vec!["registry", &reference.url, "--suite", path(finds)];
    // Choosing the response rules by --only would run every case.
    let built_in = [
        "search",
        "explore",
        "list",
        "error",
        "federation",
        "exchange",
    ];
    args.extend(built_in.iter().flat_map(|family| ["--skip", family]));
    if faults == [HANG] {
        args.extend(["--timeout", "1"]);
    }
    let ran = judge(&args);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut breaches = BTreeSet::new();
    for case in ran.results() {
        for finding in case["findings"].as_array().unwrap() {
            breaches.insert((text(&case["id"]), text(&finding["requirement"])));
        }
    }
    breaches
}

/// Plants these faults in one server, fuzzes it, and gives those that were missed.
///
/// A fault was found if the run reports its requirement, and a written scenario breaches that under
/// this fault and under no other.
fn missed(faults: &BTreeMap<String, String>, flags: &str) -> Vec<String> {
    let reference = serve("--fault", &Vec::from_iter(faults.keys()));
    let (ran, finds) = fuzz(&reference.url, flags);
    ran.assert_code(1);
    assert_eq!(replay(&finds, &[]), BTreeSet::new(), "a find is false");

    let shown = faults.keys().map(|name| replay(&finds, &[name]));
    let shown: Vec<_> = shown.collect();
    let is_sole = |breach| shown.iter().filter(|set| set.contains(breach)).count() == 1;
    let reported = ran.breached(&["fail", "warn"]);
    let mut missed = Vec::new();
    for ((name, breaks), breaches) in faults.iter().zip(&shown) {
        let mut own = breaches.iter().filter(|breach| breach.1 == *breaks);
        if !reported.contains(&breaks.as_str()) || !own.any(is_sole) {
            missed.push(name.clone());
        }
    }
    missed
}

fn missed_but_for_the_hang(seed: u64) -> Vec<String> {
    let mut faults = planted();
    faults.remove(HANG);
    assert!(faults.len() >= 20);
    missed(&faults, &format!("--cases 2000 --rng-seed {seed}"))
}

/// The hang is fuzzed apart, so that its short timeout cannot hide another fault.
fn missed_hang(cases: u64, seed: u64) -> Vec<String> {
    let mut faults = planted();
    faults.retain(|name, _| name == HANG);
    let flags = format!("--cases {cases} --rng-seed {seed} --timeout 0.5");
    missed(&faults, &flags)
}

#[test]
fn each_planted_fault_gets_a_scenario_of_its_own() {
    assert_eq!(missed_but_for_the_hang(1), [""; 0]);
}

#[test]
fn a_wrong_refusal_or_acceptance_is_one_shrunk_find_that_replays() {
    // Each fault, the find that it gives, and a part of the request that has to be left.
    let groups: [&[(&str, &str, &str)]; 2] = [
        &[
            (
                "search-accepts-no-query",
                "search.query-required/query",
                r#"{"federation":"none"}"#,
            ),
            (
                "search-accepts-no-text",
                "search.text-required/text",
                r#""query":{}"#,
            ),
            (
                "search-accepts-string-filter",
                "search.member-types/filter",
                r#""filter":"#,
            ),
            (
                "search-accepts-number-token",
                "search.member-types/page-token",
                r#""pageToken":"#,
            ),
            (
                "filter-elements-coerced",
                "filter.value-types/element",
                r#"{"type":[1]}"#,
            ),
            (
                "explore-default-facet",
                "explore.result-type-required/facets",
                "explore: {}",
            ),
            (
                "explore-default-field",
                "explore.field-required/field",
                r#"{"facets":[{}]}"#,
            ),
            (
                "list-bad-filter-ignored",
                "list.filter-invalid/filter",
                "filter=%28%28",
            ),
        ],
        &[
            ("bad-request-422", "error.status-400/warn", "refused"),
            (
                "search-refuses-context",
                "search.context-accepted/fail",
                "@context",
            ),
        ],
    ];
    for group in groups {
        let faults = Vec::from_iter(group.iter().map(|row| row.0));
        let reference = serve("--fault", &faults);
        let (ran, finds) = fuzz(&reference.url, "--rng-seed 1");
        // Accepting a bad request only warns, while refusing a valid one fails.
        let failing = group.iter().filter_map(|row| row.1.strip_suffix("/fail"));
        let failing = Vec::from_iter(failing);
        assert_eq!(ran.breached(&["fail"]), failing, "{}", ran.stdout);
        assert_eq!(ran.code, i32::from(!failing.is_empty()), "{}", ran.stderr);
        assert_eq!(replay(&finds, &[]), BTreeSet::new(), "a find is false");
        let written = files(finds.path());
        assert_eq!(written.len(), group.len(), "{written:#?}");
        for (fault, id, left) in group {
            let text = &written[&format!("{}.yaml", id.replace('/', "-"))];
            assert!(
                text.contains(left) && !text.contains("\"pageSize\""),
                "{text}"
            );
            let requirement = id.split('/').next().unwrap();
            let shown = replay(&finds, &[fault]);
            assert!(shown.iter().any(|it| it.1 == requirement), "{fault}");
        }
    }
}

#[test]
fn a_hang_is_found() {
    assert_eq!(missed_hang(500, 1), [""; 0]);
}

#[test]
#[ignore = "long: ci/scheduled.sh runs it"]
fn planted_faults_over_several_seeds() {
    let mut misses = BTreeMap::<String, usize>::new();
    for seed in 1..=20 {
        let missed = [missed_but_for_the_hang(seed), missed_hang(2000, seed)].concat();
        let found = planted().len() - missed.len();
        println!("seed {seed}: {found} found, and these missed: {missed:?}");
        for name in missed {
            *misses.entry(name).or_default() += 1;
        }
    }
    let breaks = planted();
    misses.retain(|name, seeds| breaks[name] == "error.no-5xx-on-bad-input" && *seeds > 1);
    assert_eq!(misses, BTreeMap::new(), "a gate would flap on these");
}

fn assert_nothing_found(variations: &str, flags: &str) {
    let names = Vec::from_iter(variations.split_whitespace());
    let reference = serve("--variation", &names);
    let (ran, finds) = fuzz(&reference.url, flags);
    assert_eq!((ran.code, ran.findings().count()), (0, 0), "{}", ran.stdout);
    assert_eq!(files(finds.path()), BTreeMap::new());
}

#[test]
fn nothing_is_found_in_the_clean_reference() {
    assert_nothing_found("", "--cases 2000 --rng-seed 1 --strict");
}

#[test]
fn nothing_is_found_under_legal_variations() {
    let lenient = "case-insensitive-filters unsupported-key-matches-nothing ignore-junk-token \
                   default-for-zero-size no-cutoff short-pages empty-last-page reversed-ties";
    let strict = "refuse-optional-filters refuse-large-pages refuse-unknown-members \
                  refuse-blank-text sparse-results path-prefix no-explore no-list-501";
    let cases = SWEEP + 400;
    assert_nothing_found(lenient, &format!("--cases {cases} --rng-seed 2"));
    assert_nothing_found(strict, &format!("--cases {cases} --rng-seed 3"));
}

#[test]
fn the_printed_seed_repeats_the_requests_and_none_means_auto() {
    let reference = serve("--fault", &["context-and-path-500", "open-quote-500"]);
    let sent = |flags: &str| {
        let proxy = in_front_of(&reference, |_, _| None);
        let (ran, finds) = fuzz(&proxy.url, &format!("--cases {} {flags}", SWEEP + 150));
        let seen = proxy.seen().into_iter();
        let mut sent = Vec::from_iter(seen.map(|seen| (seen.path().to_owned(), seen.body)));
        sent.sort();
        let mut finds = files(finds.path());
        (finds.values_mut()).for_each(|text| *text = text.replace(&proxy.url, ""));
        (ran.stderr, sent, finds)
    };
    let (stderr, first, finds) = sent("--rng-seed 7");
    assert!(stderr.contains("--rng-seed 7\n"), "{stderr}");
    assert!(!finds.is_empty());
    let (_, again, same_finds) = sent("--rng-seed 7 --concurrency 1");
    assert!(first == again);
    assert_eq!(finds, same_finds);
    let (_, other, _) = sent("--rng-seed 8");
    assert!(first != other);

    let mut modes = BTreeSet::new();
    for (_, body) in (first.iter().chain(&other)).filter(|(path, _)| path == "/search") {
        let body = String::from_utf8_lossy(body);
        let named = Vec::from_iter(body.split("\"federation\":").skip(1));
        assert_eq!(named.len(), 1, "{body}");
        modes.insert(named[0].split([',', '}']).next().unwrap().to_owned());
    }
    assert_eq!(Vec::from_iter(modes), ["\"none\"", "\"referrals\""]);
}

#[test]
fn a_500_exits_1_with_a_warning_and_a_shrunk_curl_line() {
    let reference = serve("--fault", &["no-alternatives-500"]);
    let (ran, finds) = fuzz(&reference.url, "--cases 600 --rng-seed 1");
    assert_eq!((ran.code, ran.breached(&["fail"])), (1, vec![]));
    assert_eq!(ran.breached(&["warn"]), ["error.no-5xx-on-bad-input"]);

    // One cause is one find, and nothing is left in it but what the crash needs.
    let finds = Vec::from_iter(files(finds.path()).into_values());
    assert_eq!(finds.len(), 1, "{finds:#?}");
    let line = finds[0].lines().next().unwrap().strip_prefix("# ").unwrap();
    let body = r#"'{"federation":"none","query":{"filter":{"type":[]}}}'"#;
    assert!(line.ends_with(body), "{line}");
    ran.assert_says(line);

    // The tests need only Rust. ci/steps/peer-fuzz.sh runs such lines whatever happens here.
    if Command::new("curl").arg("--version").output().is_ok() {
        let answer = run(Command::new("sh").env("no_proxy", "*"), line.as_bytes());
        let answer = answer.stdout;
        assert!(answer.starts_with("HTTP/1.1 500"), "{answer}");
    }
}

#[test]
fn no_registry_is_incomplete_and_no_cases_is_wrong_usage() {
    assert_eq!(fuzz(&dead_url(), "--cases 10").0.code, 3);
    assert_eq!(fuzz(&dead_url(), "--cases 0").0.code, 2);
}

#[test]
fn a_baseline_lets_a_known_500_through() {
    let reference = serve("--fault", &["no-alternatives-500"]);
    let baseline = temp_file(r#"{"format": 1, "failures": []}"#);
    let file = baseline.path().display();
    let flags = format!("--cases 600 --rng-seed 1 --baseline {file} --write-baseline {file}");
    for code in [1, 0] {
        let (ran, _) = fuzz(&reference.url, &flags);
        assert_eq!(ran.code, code, "{}", ran.stdout);
        assert!(ran.stdout.contains(&format!("the exit code is {code}")));
    }
}

#[test]
fn one_bug_with_many_shapes_gives_the_same_finds_under_another_seed() {
    let reference = Reference::start(&[]);
    let url = reference.url.clone();
    let proxy = Stub::answering(move |seen| match seen.forward(&url) {
        refusal if refusal.starts_with(b"HTTP/1.1 400") => response(500, "", "{}"),
        answer => answer,
    });
    let [first, second] = [1, 2].map(|seed| {
        let (_, finds) = fuzz(
            &proxy.url,
            &format!("--cases {} --rng-seed {seed}", SWEEP + 600),
        );
        files(finds.path())
    });
    for shape in ["zero", "negative", "huge", "not an integer", "mistyped"] {
        let has_shape = |text: &String| text.contains(&format!("pageSize {shape}"));
        assert!(first.values().any(has_shape), "{shape}");
    }
    assert_eq!(Vec::from_iter(first.keys()), Vec::from_iter(second.keys()));
}
