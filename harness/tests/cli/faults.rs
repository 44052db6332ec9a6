//! Holds the suite and the reference registry against each other: what is legal passes, and each
//! fault shows under the requirement that it breaks.

use std::sync::Mutex;

use crate::support::{Ran, Reference, command, judge, run};

const EDITIONS: [&str; 4] = ["0.9-launch", "0.9", "0.91", "0.91-kind"];

/// A line of `reference --list`.
struct Row {
    name: String,
    requirement: String,
    edition: String,
    seeded: bool,
}

fn listed(wanted: &str) -> Vec<Row> {
    let listing = run(&mut command(&["reference", "--list"]), b"").stdout;
    let rows = listing.lines().filter_map(|line| {
        let columns: Vec<&str> = line.split('\t').collect();
        let [kind, name, requirement, edition, description] = columns[..] else {
            panic!("not five columns: {line}");
        };
        (kind == wanted).then(|| Row {
            name: name.to_owned(),
            requirement: requirement.to_owned(),
            edition: if edition == "-" { "0.91" } else { edition }.to_owned(),
            seeded: description.ends_with(" runs only)"),
        })
    });
    rows.collect()
}

fn judge_reference(edition: &str, args: &[&str], selection: &[&str]) -> Ran {
    let reference = Reference::start(&[&["--spec", edition], args].concat());
    judge(&[&["registry", &reference.url, "--spec", edition], selection].concat())
}

/// What is wrong with a run that should have been spotless.
fn blemish(edition: &str, args: &[&str]) -> Option<String> {
    let ran = judge_reference(edition, args, &[]);
    let breached = ran.breached(&["fail", "warn"]);
    (ran.code != 0 || !breached.is_empty())
        .then(|| format!("{edition} {args:?}: exit {}, {breached:?}", ran.code))
}

/// `--skip` for each scenario that did not exercise `requirement` in the clean run.
fn skip_unrelated<'a>(clean: &'a Ran, requirement: &str) -> Vec<&'a str> {
    let unrelated = clean.results().iter().filter(|case| {
        !case["requirements"]
            .as_array()
            .unwrap()
            .contains(&requirement.into())
    });
    let ids = unrelated.map(|case| case["id"].as_str().unwrap());
    ids.filter(|id| !id.starts_with("response/"))
        .flat_map(|id| ["--skip", id])
        .collect()
}

/// Tries several items at a time, and reports every problem rather than the first.
fn assert_all<T: Sync>(items: &[T], problem: impl Fn(&T) -> Option<String> + Sync) {
    let pending = Mutex::new(items.iter());
    let problems = Mutex::new(Vec::new());
    let take = || pending.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let found: Vec<String> = std::iter::from_fn(take).filter_map(&problem).collect();
                problems.lock().unwrap().extend(found);
            });
        }
    });
    let problems = problems.into_inner().unwrap();
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn the_clean_reference_passes_in_every_edition() {
    assert_all(&EDITIONS, |edition| {
        let peer = Reference::start(&["--spec", edition]);
        blemish(edition, &["--peer", &peer.url])
    });
}

#[test]
fn every_legal_variation_passes() {
    let variations = listed("variation");
    assert!(variations.len() >= 7);
    assert_all(&variations, |row| {
        blemish(&row.edition, &["--variation", &row.name])
    });
}

#[test]
fn variations_pass_together() {
    let variations = listed("variation");
    let all: Vec<&str> = variations.iter().map(|row| row.name.as_str()).collect();
    // Taking an endpoint away would hide what the other variations do to it.
    let mut offered = all.clone();
    offered.retain(|name| !name.starts_with("no-list") && *name != "no-explore");
    assert_all(&[all, offered], |names| {
        let args: Vec<&str> = names
            .iter()
            .flat_map(|name| ["--variation", name])
            .collect();
        blemish("0.91", &args)
    });
}

#[test]
fn every_fault_shows_under_its_own_requirement() {
    let mut faults = listed("fault");
    faults.retain(|row| !row.seeded);
    assert!(faults.len() >= 100);
    let clean = judge_reference("0.91", &[], &[]);
    assert_all(&faults, |row| {
        let id = row.requirement.as_str();
        let shows = |ran: &Ran| ran.breached(&["fail", "warn", "note"]).contains(&id);
        let missed = |selection: &[&str]| {
            let ran = judge_reference(&row.edition, &["--fault", &row.name], selection);
            let breached = ran.breached(&["fail", "warn"]);
            // A note that the clean registry gets too would prove nothing.
            let caught = breached.contains(&id) || (shows(&ran) && !shows(&clean));
            (!caught).then(|| format!("{}: no {id} in {breached:?}", row.name))
        };
        // The requirement's own cases are much quicker than a whole run, and mostly enough.
        missed(&skip_unrelated(&clean, id)).and_then(|_| missed(&[]))
    });
}

#[test]
fn an_unknown_name_is_answered_with_the_nearest() {
    let ran = run(&mut command(&["reference", "--fault", "score-mising"]), b"");
    assert_eq!((ran.code, ran.stderr.lines().count()), (2, 1));
    assert!(ran.stderr.contains("score-missing"), "{}", ran.stderr);
}
