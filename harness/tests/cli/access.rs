//! A registry that asks for credentials has to check them.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::auditor::Auditor;
use crate::stub::in_front_of;
use crate::support::{Ran, Reference, judge};

const TOKEN: &str = "eyJ0aXq9.Zk2wXv9R-tM4pLs";
const WRONG: &str = "error/credentials/wrong";
const OTHERS: &str = "error/credentials/other-endpoints";

fn check(url: &str, headers: &[&str]) -> Ran {
    let mut args = vec!["registry", url, "--only", "error/credentials"];
    args.extend(headers.iter().flat_map(|it| ["-H", it]));
    judge(&args)
}

fn check_reference(flags: &[&str]) -> Ran {
    let header = format!("Authorization: Bearer {TOKEN}");
    check(&Reference::start(flags).url, &[&header])
}

#[test]
fn a_locked_registry_passes_and_an_open_one_draws_nothing() {
    for (flags, outcome) in [(&["--token", TOKEN][..], "pass"), (&[], "skipped")] {
        let ran = check_reference(flags);
        assert_eq!([ran.outcome(WRONG), ran.outcome(OTHERS)], [outcome; 2]);
        assert_eq!(ran.findings().count(), 0);
    }
}

#[test]
fn any_token_warns_and_an_open_list_is_noted_and_both_are_judged_again() {
    let faults = ["--fault", "any-token-accepted", "--fault", "list-unlocked"];
    let reference = Reference::start(&[&["--token", TOKEN], &faults[..]].concat());
    let auditor = Auditor::new();
    auditor.write("headers", format!("Authorization: Bearer {TOKEN}"));
    let flags = "--only error/credentials --header-file headers --json r.json --sign key.pem";
    let mut ran = auditor.expect(0, &format!("registry {} {flags}", reference.url));
    ran.record = auditor.json("r.json");
    assert_eq!(ran.breached(&["warn"]), ["auth.wrong-credentials-refused"]);
    assert_eq!(ran.breached(&["note"]), ["auth.endpoints-locked"]);
    ran.assert_says("List answers without credentials");
    ran.assert_says("Bearer made-up");
    assert!(!ran.stdout.contains("Explore answers"));
    drop(reference);
    let verified = auditor.expect(0, "verify r.json --key public.pem");
    verified.assert_says("\nGENUINE");
}

#[test]
fn the_wrong_credential_is_sent_once_with_the_shape_of_the_secret_and_none_of_it() {
    let reference = Reference::start(&[]);
    let login = format!("Basic {}", STANDARD.encode("harbour:t1dal-Wave"));
    let bearer = format!("Bearer {TOKEN}");
    for (name, real, kept) in [
        ("authorization", &*bearer, "Bearer "),
        ("authorization", &login, "Basic "),
        ("x-api-key", "09af-77b3-c1d2e4", ""),
        ("cookie", "session=Zk2wXv9RtM4pLs", "session="),
    ] {
        let stub = in_front_of(&reference, |_, _| None);
        let ran = check(&stub.url, &[&format!("{name}: {real}")]);
        let seen = stub.seen();
        let sent = seen.iter().filter_map(|it| it.header(name));
        let [wrong] = Vec::from_iter(sent.filter(|it| *it != real))[..] else {
            panic!("{name}: {seen:?}")
        };
        assert!(!ran.record.to_string().contains(wrong));
        let [real, wrong] = [real, wrong].map(|it| match it.strip_prefix(kept).unwrap() {
            login if kept == "Basic " => STANDARD.decode(login).unwrap(),
            value => value.into(),
        });
        assert_eq!(real.len(), wrong.len());
        for (real, wrong) in real.iter().zip(wrong) {
            assert_eq!(*real == wrong, real.is_ascii_punctuation());
        }
    }
}
