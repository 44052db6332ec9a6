//! `--config`

use serde_json::json;

use crate::support::{Ran, Reference, command, judge, judge_with, read_json, run};

const SAMPLE: &str = "harness/tests/data/config-1.toml";
const MANIFEST: &str = "vectors/fixtures/ard.json";

fn judge_by(config: impl AsRef<[u8]>, args: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ard.toml");
    std::fs::write(&path, config).unwrap();
    judge(&[args, &["--config", path.to_str().unwrap()]].concat())
}

#[test]
fn a_table_beats_the_shared_keys_and_the_command_line_beats_both() {
    let reference = Reference::start(&["--spec", "0.9", "--token", "hunter2hunter2"]);
    let ran = judge(&["registry", "--config", SAMPLE, &reference.url]);
    ran.assert_code(0);
    let settings = &ran.record["settings"];
    assert_eq!(settings["query"], json!(["tide tables", "-ferry"]));
    assert_eq!(settings["timeout"], json!(["12.5"]));
    assert_eq!(ran.record["edition"], "0.9");
    assert_eq!(ran.record["seed"], u64::MAX.to_string());
    assert!(!format!("{}{}{}", ran.record, ran.stdout, ran.stderr).contains("hunter2"));

    let flags = ["--query", "tide", "--timeout=30", "--config", SAMPLE];
    let ran = judge(&[&["registry", &reference.url], &flags[..]].concat());
    assert_eq!(ran.record["settings"]["query"], json!(["tide"]));
    assert_eq!(ran.record["settings"]["timeout"], json!(["30"]));
}

#[test]
fn the_file_may_name_the_target() {
    let ran = judge(&["manifest", "--config", SAMPLE]);
    assert_eq!(ran.record["target"], MANIFEST, "{}", ran.stderr);
    assert_eq!(ran.record["strict"], true);
    assert_eq!(ran.record["edition"], "0.91");
    assert_eq!(ran.record["settings"]["now"][0], "2026-06-01T00:00:00Z");

    // `true` accepts every manifest, and `false` refuses it.
    let parser = [
        "parser",
        "--config",
        SAMPLE,
        "--only",
        "manifest/content/data",
    ];
    assert_eq!(judge(&parser).code, 0);
    let ran = judge(&[&parser[..], &["--", "false"]].concat());
    assert!(ran.record["target"].as_str().unwrap().contains("false"));
}

#[test]
fn nested_tables_add_up() {
    let (reference, folder) = (Reference::start(&[]), tempfile::tempdir().unwrap());
    let record = folder.path().join("record.json");
    let mut fuzz = command(&["--config", SAMPLE, "fuzz", "registry", &reference.url]);
    fuzz.arg("--finds").arg(folder.path());
    run(fuzz.arg("--json").arg(&record), b"");
    let record = read_json(record);
    let settings = ["timeout", "cases", "concurrency"].map(|key| &record["settings"][key][0]);
    assert_eq!(settings, ["7", "3", "2"]);
}

#[test]
fn a_table_turns_off_a_shared_switch_in_a_file_saved_on_windows() {
    let text = "\u{feff}strict = true\r\ntimeout = 3\r\n\r\n[manifest]\r\nstrict = false\r\n";
    let ran = judge_by(text, &["manifest", MANIFEST]);
    assert_eq!(ran.record["strict"], false, "{}", ran.stderr);
    assert_eq!(ran.record["settings"]["timeout"], json!(["3"]));
}

#[test]
fn a_flag_displaces_a_key_that_it_conflicts_with() {
    let reference = Reference::start(&[]);
    let text = "[registry]\nholds = 'absent.json'\nseed = 'false hunter2hunter2'";
    let ran = judge_by(text, &["registry", &reference.url, "--untrusted"]);
    ran.assert_code(3);
    assert!(!format!("{}{}{}", ran.record, ran.stdout, ran.stderr).contains("hunter2"));
}

#[test]
fn no_file_is_read_unasked() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["ard.toml", "ard-conformance.toml"] {
        std::fs::write(folder.path().join(name), "strict = true").unwrap();
    }
    let ran = judge_with(&["manifest", "-"], b"{}", |command| {
        command.current_dir(folder.path());
    });
    assert_eq!(ran.record["strict"], false);
}

#[test]
fn a_mistake_is_refused_with_the_file_the_key_and_the_remedy_but_no_secret() {
    for (text, words) in [
        ("strikt = true", "`strikt`; did you mean `strict`?"),
        (
            "[registry]\nmax_wait = 1",
            "`registry.max_wait`; did you mean `max-wait`?",
        ),
        ("[regsitry]\nwait = 1", "did you mean `registry`?"),
        (
            "[fuzz.registry]\nRATE = 1",
            "`fuzz.registry.RATE`; did you mean `rate`?",
        ),
        ("[registry]\nzzz = 1", "url, verbose"),
        (
            "url = 'http://a:hunter2@127.0.0.1'",
            "it belongs in [registry]",
        ),
        (
            "[parser]\nheader = 'X: hunter2'",
            "it belongs in [manifest]",
        ),
        ("[registry]\nformat = 1", "at the top"),
        ("registry = 'hunter2'", "write [registry]"),
        ("config = 'other.toml'", "cannot name another"),
        (
            "format = 2\nnovel = 1",
            "`format` is 2, and this version reads format 1",
        ),
        ("format = '1'", "the number 1"),
        ("strict = 'hunter2'", "`strict`: write true or false"),
        (
            "[registry]\nseed = ['load', 'hunter2']",
            "`registry.seed`: give one value",
        ),
        ("baseline = 5", "`baseline`: give a string in quotes (FILE)"),
        ("timeout = true", "`timeout`: give a number"),
        ("timeout = 'hunter2'", "`timeout`: the value is not valid"),
        ("timeout = -1", "from 0 to 86400"),
        ("scheme = 'hunter2'", "`scheme`: "),
        (
            "spec = 'hunter2'",
            "`spec`: give one of 0.9-launch, 0.9, 0.91",
        ),
        ("query = ''", "`query`: give a value that is not empty"),
        ("[parser]\ncommand = 'run hunter2'", "a list of words"),
        ("header = { Authorization = 'hunter2' }", "'NAME: VALUE'"),
        ("'Authorization: hunter2' = true", "`Authorization…`"),
        (
            "\nheader = Authorization: hunter2",
            "line 2 is not valid TOML",
        ),
        (
            "header = 'X: hunter2'\nheader = 'Y: hunter2'",
            "duplicate key",
        ),
        ("svid = 'hunter2.pem'", "--trust-bundle"),
        (&"#".repeat(2 << 20), "over 1 MiB"),
    ] {
        let Ran { code, stderr, .. } = judge_by(text, &["manifest", MANIFEST]);
        assert_eq!((code, stderr.lines().count()), (2, 1), "{words}: {stderr}");
        assert!(stderr.contains(words), "{words}: {stderr}");
        assert!(
            stderr.contains("ard.toml") && !stderr.contains("hunter2"),
            "{stderr}"
        );
    }
    assert!(
        judge_by(b"\xff\xfea\0", &["manifest"])
            .stderr
            .contains("UTF-8")
    );
    let absent = judge(&["manifest", "--config", "absent.toml"]);
    assert!(absent.stderr.contains("absent.toml: cannot read"));
}
