//! Replays what the targets have found, and a few of their seeds.

use std::fs;
use std::panic::catch_unwind;

use super::full::TRUST;
use super::{Target, full, light};
use crate::reference::verifier;
use crate::rules::trust::signature;

const SEEDS: usize = 48;

fn all() -> impl Iterator<Item = &'static Target> {
    light::ALL.iter().chain(full::ALL)
}

/// Names each input on which `target` panics.
fn broken(target: &Target, inputs: impl Iterator<Item = (String, Vec<u8>)>) -> Vec<String> {
    let broken = inputs.filter(|(_, input)| catch_unwind(|| (target.check)(input)).is_err());
    Vec::from_iter(broken.map(|(name, _)| format!("{}/{name}", target.name)))
}

#[test]
fn saved_finds_stay_fixed() {
    let (mut failed, mut replayed) = (Vec::new(), 0);
    for target in all() {
        let files = fs::read_dir(target.folder("finds")).into_iter().flatten();
        let finds = files.map(Result::unwrap).map(|file| {
            replayed += 1;
            let name = file.file_name().display().to_string();
            (name, fs::read(file.path()).unwrap())
        });
        failed.extend(broken(target, finds));
    }
    assert!(replayed > 0, "fuzz/finds is missing");
    assert_eq!(failed, [""; 0]);
}

#[test]
fn seeds_keep_every_property() {
    let mut failed = Vec::new();
    for target in all() {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty(), "{} has no seeds", target.name);
        let step = seeds.len().div_ceil(SEEDS);
        let inputs = seeds.into_iter().step_by(step).enumerate();
        failed.extend(broken(target, inputs.map(|(n, it)| (n.to_string(), it))));
    }
    assert_eq!(failed, [""; 0]);
}

#[test]
fn swapped_data_does_not_verify_by_having_no_digest() {
    let find = TRUST
        .folder("finds")
        .join("swapped-data-without-canonical-form");
    let surrogate = fs::read_to_string(find).unwrap();
    let beside_url = surrogate.replace(
        r#"\\ud800\"}"#,
        r#"other\"}, \"url\": \"https://a.example/\""#,
    );
    assert_ne!(surrogate, beside_url);
    for (question, cause) in [
        (surrogate, "no canonical form"),
        (beside_url, "no single artifact"),
    ] {
        let answer = verifier::answer(question.as_bytes(), signature::verify).unwrap();
        let message = answer.message.unwrap();
        assert!(
            message.starts_with("invalid") && message.contains(cause),
            "{message}"
        );
    }
}
