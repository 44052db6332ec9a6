//! `--wait`

use std::process::Stdio;

use std::sync::mpsc;

use rustix::process::Signal;

use crate::stub::{Stub, dead_url, in_front_of, response};
use crate::support::{Reference, command, judge, stop};

const FEW: [&str; 4] = ["--only", "search/filter/*", "--rng-seed", "1"];

#[test]
fn warming_up_leaves_no_trace_in_the_run() {
    let reference = Reference::start(&[]);

    // As many dead ends in a row as would make a run give up, then a dropped connection.
    let gateway = in_front_of(&reference, |count, _| match count {
        0 => Some(response(502, "", "")),
        1 => Some(response(504, "", "")),
        2..=5 => Some(response(503, "", "")),
        6 => Some(Vec::new()),
        _ => None,
    });
    let flags = [
        "registry",
        &gateway.url,
        "--wait",
        "120",
        "-H",
        "X-Key: abcdefgh",
    ];
    let waited = judge(&[&flags[..], &FEW].concat());
    assert_eq!((waited.code, &*waited.stderr), (0, ""), "{}", waited.stdout);
    assert_eq!(waited.record["settings"]["wait"][0], "120");
    assert_eq!(gateway.seen()[0].header("x-key"), Some("abcdefgh"));
    let recorded = waited.record["exchanges"].as_array().unwrap().len();
    assert_eq!(gateway.seen().len(), recorded + 8);
}

#[test]
fn a_server_that_listens_late_is_judged() {
    let url = dead_url();
    let address = url.trim_start_matches("http://");
    std::thread::scope(|scope| {
        let args = [&["registry", &url, "--wait", "120"], &FEW[..]].concat();
        let judging = scope.spawn(move || judge(&args));
        std::thread::sleep(std::time::Duration::from_secs(1));
        let _reference = Reference::spawn(&["reference", "--listen", address]);
        assert_eq!(judging.join().unwrap().code, 0);
    });
}

#[test]
fn a_server_that_never_comes_up_is_incomplete_with_the_cause() {
    let warming = Stub::answering(|_| response(503, "", ""));
    let silent = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let dns = silent.local_addr().unwrap().to_string();
    for (url, cause) in [(dead_url(), "cannot connect"), (warming.url.clone(), "503")] {
        for role in [
            &["registry"][..],
            &["manifest"],
            &["publisher", "--dns-server", &dns],
        ] {
            let ran = judge(&[role, &[&url, "--wait", "1"]].concat());
            assert_eq!(ran.code, 3, "{role:?}: {}", ran.stdout);
            assert!(ran.stderr.contains("not up after --wait 1"), "{role:?}");
            ran.assert_gap(cause);
        }
    }
}

#[test]
fn a_servers_own_error_ends_the_wait() {
    let broken = Stub::answering(|_| response(500, "", "{}"));
    let ran = judge(&["manifest", &broken.url, "--wait", "30"]);
    assert_eq!((&*ran.stderr, broken.seen().len()), ("", 2));
}

#[test]
fn ctrl_c_ends_the_wait_and_still_writes_the_record() {
    let (probed, probes) = mpsc::channel();
    let warming = Stub::answering(move |_| {
        let _ = probed.send(());
        response(503, "", "")
    });
    let record = tempfile::NamedTempFile::new().unwrap();
    let mut waiting = command(&["registry", &warming.url, "--wait", "86400", "--json"]);
    let mut child = waiting
        .arg(record.path())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    probes.recv().unwrap();
    assert_eq!(stop(&mut child, Signal::INT), Some(3));
    let record = std::fs::read_to_string(record.path()).unwrap();
    assert!(record.contains("the run was interrupted"));
}
