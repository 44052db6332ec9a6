//! Wrong usage, `list` and `explain`.

use crate::support::{command, judge, printed, read_all, read_json, run};

#[test]
fn wrong_usage_gets_one_clear_line() {
    for (args, words) in [
        (
            &["manifest", "no-such-file.json"][..],
            "cannot read no-such-file.json",
        ),
        (&["manifest", "."], "cannot read ."),
        (&["manifest"], "FILE|URL|-"),
        (&["manifest", "-", "--strikt"], "--strict"),
        (&["manifest", "-", "--spec", "1.0"], "0.91-kind"),
        (&["manifest", "-", "--only", "nothing/*"], "matches no case"),
        (
            &["manifest", "-", "--html", "Cargo.toml/report.html"],
            "cannot write",
        ),
        (&["registry", "registry.example"], "https://"),
        (
            &["registry", "http://127.0.0.1:1", "--header", "hunter2"],
            "Name: value",
        ),
        (
            &["registry", "http://127.0.0.1:1", "--ca-cert", "Cargo.toml"],
            "no PEM certificate",
        ),
        (
            &["registry", "http://127.0.0.1:1", "--timeout", "1e99"],
            "--timeout",
        ),
        (&["explain", "urn.prefx"], "urn.prefix"),
    ] {
        let ran = run(&mut command(args), b"{}");
        assert_eq!(
            (ran.code, ran.stderr.lines().count()),
            (2, 1),
            "{args:?}: {}",
            ran.stderr
        );
        assert!(
            ran.stderr.contains(words) && !ran.stderr.contains("hunter2"),
            "{args:?}: {}",
            ran.stderr
        );
    }
}

#[test]
fn list_shows_the_whole_catalogue() {
    let lines = |what| printed(&["list", what]).lines().count();
    let requirements = read_all("suites/requirements", "requirements");
    assert_eq!(lines("requirements"), requirements.len());
    let rulings = read_json("suites/rulings.json");
    assert_eq!(
        lines("rulings"),
        rulings["rulings"].as_array().unwrap().len()
    );
}

#[test]
fn explain_knows_requirements_rulings_and_cases() {
    let explain = |id| printed(&["explain", id]);
    let score = explain("search.score-present");
    assert!(
        score.contains("0.9         fail, section 7.2") && score.contains("0.91        warn"),
        "{score}"
    );
    assert!(score.contains("A33") && score.contains("response/search.score-present"));
    assert!(explain("a55").contains("trust.identity-aligned"));
    assert!(explain("search/filter/keys-combine-with-and").contains("filter.and-across-keys"));
}

#[test]
fn a_requirement_has_the_link_and_the_basis_of_each_edition() {
    let fqdn = printed(&["explain", "urn.publisher-fqdn"]);
    for expected in [
        "0.9         fail, section 4.2.1; basis keyword\n",
        "https://github.com/ards-project/ard-spec/blob/5fa2f5aef790b478319f6a3b43adf4661b0ed0e0\
         /spec/ard.md#421-agent-identifier-identifier-format-and-rationale\n",
        "0.91-kind   fail, section C\n",
    ] {
        assert!(fqdn.contains(expected), "{expected} is not in\n{fqdn}");
    }
    assert!(!printed(&["explain", "discovery.cors"]).contains("https://github.com"));
    for (edition, basis) in [("0.9", "keyword"), ("0.91", "prose")] {
        let listed = printed(&["list", "requirements", "--spec", edition]);
        assert!(listed.contains(&format!("urn.publisher-fqdn\tMUST\t{basis}\t")));
        let ran = judge(&["manifest", "vectors/fixtures/ard.json", "--spec", edition]);
        let mut recorded = ran.record["requirements"].as_array().unwrap().iter();
        let info = recorded.find(|it| it["id"] == "urn.publisher-fqdn");
        assert_eq!(info.unwrap()["basis"], basis);
    }
}

#[test]
fn stored_search_and_federation_vectors_of_format_1_still_load() {
    let args = [
        "list",
        "cases",
        "--suite",
        "harness/tests/data/registry-vectors-1",
    ];
    let ran = run(&mut command(&args), b"");
    assert_eq!(ran.stdout.matches("/mine\t").count(), 2, "{}", ran.stderr);
}

#[test]
fn a_skip_that_matches_nothing_gets_one_warning() {
    let folder = tempfile::tempdir().unwrap();
    let mut demo = command(&[
        "demo",
        "--only",
        "manifest/content/data",
        "--only",
        "search/filter",
    ]);
    demo.args(["--skip", "serach/*", "--skip", "response/*", "--out"]);
    let ran = run(demo.arg(folder.path()), b"");
    assert_eq!(
        (ran.code, ran.stderr.lines().count()),
        (0, 1),
        "{}",
        ran.stderr
    );
    assert!(
        ran.stderr
            .starts_with(r#"warning: --skip "serach/*" matches no case"#)
    );
}
