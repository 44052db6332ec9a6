//! Holds the generators and the rules against each other.

use std::collections::BTreeSet;

use serde_json::json;

use super::*;
use crate::catalogue::{Severity, fixtures};
use crate::record::Judgement;
use crate::rules;

const DOCUMENTS: [Kind; 5] = [
    Kind::Urn,
    Kind::Entry,
    Kind::Manifest,
    Kind::Context,
    Kind::TrustManifest,
];

/// An otherwise valid manifest with this value in its place.
fn in_manifest(tree: Tree, kind: Kind, edition: Edition) -> Tree {
    let key = match kind {
        Kind::Urn => "identifier",
        Kind::Context => "@context",
        Kind::TrustManifest => "trustManifest",
        Kind::Entry => return manifest::holding(vec![tree], edition),
        _ => return tree,
    };
    let mut entry = Tree::from(json!({
        "identifier": fixtures::spelled("urn:air:harbour.example:tides", edition),
        "displayName": "Tide tables",
        "type": "application/mcp-server-card+json",
        "url": "https://harbour.example/tides.json",
        "representativeQueries": ["high water today", "next spring tide"],
    }));
    entry.set(key, tree);
    manifest::holding(vec![entry], edition)
}

/// Checks one sample, and gives its intent.
fn check(bytes: &[u8], kind: Kind, edition: Edition) -> Intent {
    let Draft { tree, intent } = draft(&mut Unstructured::new(bytes), kind, edition).unwrap();
    let file = in_manifest(tree, kind, edition).bytes();
    let mut j = Judgement::new(edition);
    let judged = rules::manifest::judge(&file, "", &mut j);
    let expected = match intent {
        Intent::Valid => vec![],
        Intent::Broken(id) => vec![(id, Severity::Fail)],
        Intent::Hostile => return intent,
    };
    judged.unwrap();
    let grave = j.findings().iter().filter(|f| f.severity > Severity::Note);
    let found: Vec<_> = grave.map(|f| (&*f.requirement, f.severity)).collect();
    let file = String::from_utf8_lossy(&file);
    assert_eq!(found, expected, "{kind:?} in {edition}: {file}");
    intent
}

#[test]
fn the_rules_agree_with_every_intent_and_every_mutation_is_drawn() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut bytes = [0; 2048];
    for edition in Edition::all() {
        for kind in DOCUMENTS {
            let wanted: BTreeSet<_> = breakable(kind, edition).iter().map(|r| r.id()).collect();
            let (mut drawn, mut valid, mut hostile) = (BTreeSet::new(), 0, 0);
            for _ in 0..40 + 24 * wanted.len() {
                rng.fill(&mut bytes);
                match check(&bytes, kind, edition) {
                    Intent::Valid => valid += 1,
                    Intent::Broken(id) => drop(drawn.insert(id)),
                    Intent::Hostile => hostile += 1,
                }
            }
            assert_eq!(drawn, wanted, "{kind:?} in {edition}");
            assert!(valid > 0 && hostile > 0, "{kind:?} in {edition}");
        }
    }
}

/// A coverage-guided fuzzer starts from inputs like these.
#[test]
fn short_and_monotonous_bytes_keep_the_intent() {
    for byte in 0..=255 {
        let edition = Edition::all().cycle().nth(usize::from(byte) / 3).unwrap();
        for length in [0, 2, 9, 600] {
            check(&vec![byte; length], Kind::Manifest, edition);
        }
    }
}

#[test]
fn every_rule_that_can_fail_a_manifest_has_a_mutation() {
    for edition in Edition::all() {
        let mut fatal = rules::manifest::requirements();
        fatal.retain(|rule| generator::is_fatal(*rule, edition));
        assert_eq!(breakable(Kind::Manifest, edition), fatal, "{edition}");
    }
}
