//! `--header-command`

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::NamedTempFile;

use crate::auditor::Auditor;
use crate::stub::{Seen, Stub, in_front_of, response};
use crate::support::{Reference, command, judge, run, temp_file};

const EMPTY: &str = r#"{"entries":[]}"#;

/// A command that prints `Zq81kfLw` and the number of its run, and the file that counts its runs.
fn minting() -> (String, NamedTempFile) {
    let runs = temp_file("");
    let path = runs.path().display();
    let print = r#"printf 'Authorization: Bearer Zq8%skfLw%d\n' 1"#;
    let line = format!("--header-command=echo >> {path}; {print} $(wc -l < {path})");
    (line, runs)
}

fn count(runs: &NamedTempFile) -> usize {
    std::fs::read(runs).unwrap().len()
}

fn number(seen: &Seen) -> Option<usize> {
    let token = seen.header("authorization")?;
    token.strip_prefix("Bearer Zq81kfLw")?.parse().ok()
}

fn refusal(status: u16) -> Vec<u8> {
    let body = r#"{"errorCode":"UNAUTHENTICATED","message":"no"}"#;
    response(status, "www-authenticate: Bearer\r\n", body)
}

#[test]
fn tokens_that_expire_carry_a_run_that_can_be_replayed() {
    let (auditor, reference) = (Auditor::new(), Reference::start(&[]));
    // Each token is good for 50 requests.
    let uses = Mutex::new([0; 256]);
    let locked = in_front_of(&reference, move |_, seen| {
        let mut uses = uses.lock().unwrap();
        let works = number(seen).is_some_and(|number| {
            uses[number] += 1;
            uses[number] <= 50
        });
        (!works).then(|| refusal(401))
    });
    let (flag, runs) = minting();
    let args = ["registry", &locked.url, &flag, "--strict"];
    let signing = ["--sign=key.pem", "--json=record.json"];
    let ran = run(
        command(&args).args(signing).current_dir(auditor.path()),
        b"",
    );
    ran.assert_code(0);
    let record = std::fs::read_to_string(auditor.path().join("record.json")).unwrap();
    assert!(!record.contains("kfLw") && record.contains("~1"));
    let (runs, sent) = (count(&runs), locked.seen().len());
    assert!(runs > 3 && runs <= sent / 50 + 3, "{runs} runs for {sent}");
    let verify = [
        "verify",
        "record.json",
        "--key=public.pem",
        "--require-replay",
    ];
    let verified = run(command(&verify).current_dir(auditor.path()), b"");
    verified.assert_code(0);
}

#[test]
fn a_token_that_expires_during_a_wait_does_not_waste_the_next_turn() {
    let (flag, _runs) = minting();
    let (turn, oldest) = (AtomicUsize::new(0), AtomicUsize::new(2));
    // Each request uses up the limit, and every token that was made before a wait dies in it.
    let stub = Stub::answering(move |seen| {
        let number = number(seen).unwrap();
        match turn.fetch_add(1, Ordering::SeqCst) % 2 {
            1 => {
                oldest.store(number + 1, Ordering::SeqCst);
                response(429, "retry-after: 2\r\n", "")
            }
            _ if number < oldest.load(Ordering::SeqCst) => refusal(401),
            _ => response(200, "", EMPTY),
        }
    });
    judge(&["manifest", &stub.url, &flag]).assert_code(0);
    assert_eq!(stub.seen().len(), 3);
}

#[test]
fn headers_that_do_not_help_are_renewed_only_so_often() {
    for status in [401, 403] {
        let locked = Stub::answering(move |_| refusal(status));
        let (flag, runs) = minting();
        let ran = judge(&["registry", &locked.url, &flag]);
        ran.assert_code(3);
        ran.assert_gap("were refused or have expired");
        assert_eq!(count(&runs), 3);
        for role in ["registry", "manifest"] {
            judge(&[role, &locked.url]).assert_gap("pass credentials with --header");
            judge(&[role, &locked.url, "-Hx-key: abcdefgh"]).assert_gap("--header-command");
        }
    }
}

#[test]
fn another_origin_neither_gets_the_headers_nor_renews_them() {
    let other = Stub::answering(|_| refusal(401));
    let location = format!("location: {}/\r\n", other.url);
    let front = Stub::answering(move |_| response(307, &location, ""));
    let (flag, runs) = minting();
    judge(&["manifest", &front.url, &flag]).assert_code(3);
    assert_eq!((number(&other.seen()[0]), count(&runs)), (None, 1));
}

#[test]
fn a_command_that_fails_is_named_without_its_words() {
    let stub = Stub::answering(|_| response(200, "", EMPTY));
    let secret = temp_file("Xw7pk2Lq9");
    let cat = format!("cat {}", secret.path().display());
    for (line, cause) in [
        (format!("{cat} >&2; exit 7"), "failed with exit status: 7"),
        (cat, "line 1"),
        ("true".to_owned(), "printed no header"),
        ("yes".to_owned(), "over 64 KiB"),
        ("sleep 600".to_owned(), "see --timeout"),
    ] {
        let ran = judge(&[
            "manifest",
            &stub.url,
            "--timeout=1",
            "--header-command",
            &line,
        ]);
        ran.assert_code(3);
        ran.assert_gap(cause);
        assert!(!format!("{}{}{}", ran.record, ran.stdout, ran.stderr).contains("Xw7pk"));
    }
    assert_eq!(stub.seen().len(), 0);
}
