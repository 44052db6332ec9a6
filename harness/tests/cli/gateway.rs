//! Rate limits, and a gateway that fails now and then.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::stub::{Stub, in_front_of, response};
use crate::support::{Ran, Reference, judge, judge_line};

fn ids(ran: &Ran) -> Vec<&str> {
    let exchanges = ran.record["exchanges"].as_array().unwrap().iter();
    exchanges.map(|it| it["id"].as_str().unwrap()).collect()
}

fn flaky(reference: &Reference, always: &'static [u8]) -> Stub {
    let random = Mutex::new(fastrand::Rng::with_seed(1));
    in_front_of(reference, move |_, seen| {
        match random.lock().unwrap().u16(..40) {
            _ if seen.body.starts_with(always) => Some(response(502, "", "")),
            0 => Some(Vec::new()),
            kind @ 1..=3 => Some(response(501 + kind, "", "<html>")),
            _ => None,
        }
    })
}

#[test]
fn one_failure_in_ten_costs_nothing_and_every_attempt_is_kept() {
    let reference = Reference::start(&[]);
    let gateway = flaky(&reference, b"no request begins so");
    let ran = judge(&["registry", &gateway.url, "--strict"]);
    ran.assert_code(0);
    let ids = ids(&ran);
    assert_eq!(BTreeSet::from_iter(&ids).len(), gateway.seen().len());
    assert!(ids.iter().filter(|id| id.contains('~')).count() > 20);
}

#[test]
fn a_request_that_always_fails_is_found_behind_a_flaky_gateway() {
    let reference = Reference::start(&[]);
    let gateway = flaky(&reference, b"federation=none");
    let ran = judge(&["registry", &gateway.url, "--only=error"]);
    let breached = ran.breached(&["fail", "warn"]);
    assert_eq!((ran.code, breached), (1, vec!["error.malformed-refused"]));
}

#[test]
fn a_limit_that_names_no_wait_is_sat_out() {
    let reference = Reference::start(&[]);
    // A long window, and nginx's limit without a burst, with either of its statuses.
    for (status, allowed, millis) in [(429, 25, 1500), (429, 5, 40), (503, 5, 40)] {
        // The window opens a while after its first refusal, so a slow machine meets it too.
        let window = Mutex::new((None::<Instant>, 0));
        let limited = in_front_of(&reference, move |_, _| {
            let mut window = window.lock().unwrap();
            if (window.0).is_some_and(|shut| shut.elapsed() > Duration::from_millis(millis)) {
                *window = (None, 0);
            }
            window.1 += 1;
            window.0 = window.0.or((window.1 > allowed).then(Instant::now));
            let body = r#"{"errorCode":"RATE_LIMIT_EXCEEDED","message":"later"}"#;
            (window.1 > allowed).then(|| response(status, "", body))
        });
        let ran = judge(&["registry", &limited.url, "--strict", "--only=search/filter"]);
        ran.assert_code(0);
        assert!(ids(&ran).iter().any(|id| id.contains('~')), "{status}");
    }
}

#[test]
fn a_limit_that_never_lifts_is_incomplete_and_names_the_flag() {
    let shut = Stub::answering(|_| response(429, "", ""));
    for role in ["registry", "manifest"] {
        let ran = judge(&[role, &shut.url, "--max-wait=0.3"]);
        ran.assert_code(3);
        ran.assert_gap("--rate");
    }
    assert_eq!(shut.seen().len(), 2 * 3);
}

#[test]
fn a_rate_holds_back_requests_and_redirects() {
    let stub = Stub::answering(|seen| match seen.path() {
        "/b" => response(200, "", r#"{"entries":[]}"#),
        _ => response(307, "location: /b\r\n", ""),
    });
    let (url, started) = (&stub.url, Instant::now());
    let ran = judge_line(&format!("manifest {url}/a {url}/b --rate 2.5"));
    ran.assert_code(0);
    // Only a lower bound, which no slow machine can break.
    assert!(started.elapsed() >= Duration::from_millis(800));
    assert_eq!(ran.record["settings"]["rate"][0], "2.5");
    for rate in ["0", "-1", "NaN", "inf", "1e-300"] {
        judge_line(&format!("manifest {url} --rate={rate}")).assert_code(2);
    }
}
