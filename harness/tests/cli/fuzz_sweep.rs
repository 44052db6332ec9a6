//! The requests that `fuzz registry` sends before any random one.

use std::collections::BTreeSet;

use crate::stub::in_front_of;
use crate::support::{Reference, judge_line};

/// No fewer than the sweep has against the reference.
pub const SWEEP: usize = 1100;

#[test]
fn the_sweep_is_the_same_under_any_seed_and_leaves_room_for_random_cases() {
    let (reference, finds) = (Reference::start(&[]), tempfile::tempdir().unwrap());
    let fuzz = |seed: u64, cases: usize| {
        let proxy = in_front_of(&reference, |_, _| None);
        let flags = format!("--finds {} --rng-seed {seed}", finds.path().display());
        let ran = judge_line(&format!(
            "fuzz registry {} --cases {cases} {flags}",
            proxy.url
        ));
        ran.assert_code(0);
        let seen = proxy.seen().into_iter();
        let sent = seen.map(|it| format!("{} {}", it.path(), String::from_utf8_lossy(&it.body)));
        (ran.stdout, BTreeSet::from_iter(sent))
    };
    // The survey has a word of the seed's in it, so its requests are set aside.
    let (said, survey) = fuzz(1, 1);
    let size = said.split("Sweep: 1 of its ").nth(1).unwrap();
    let size: usize = size.split(' ').next().unwrap().parse().unwrap();
    assert!(size <= SWEEP, "{size}");
    let first = &fuzz(1, size).1 - &survey;
    assert!(first == &fuzz(2, size).1 - &fuzz(2, 1).1);

    for (path, parts) in [
        (
            "/search",
            &[
                r#""pageSize":0"#,
                r#""pageToken":null"#,
                r#""type":[]"#,
                r#"\u0000"]"#,
            ][..],
        ),
        (
            "/explore",
            &[
                r#""limit":-1"#,
                r#""minCount":null"#,
                r#""tags":[]"#,
                "type\u{1f600}",
            ],
        ),
        (
            "/agents",
            &[
                "pageSize=2147483648",
                "pageToken=not",
                "%00%27",
                "orderBy=unknown",
            ],
        ),
    ] {
        for part in parts {
            let has = |it: &String| it.starts_with(path) && it.contains(part);
            assert!(first.iter().any(has), "{path} {part}");
        }
    }
}
