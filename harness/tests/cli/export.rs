//! `vectors`: the export of the vectors that rest on the spec alone.

use std::collections::BTreeMap;

use ring::digest::{SHA256, digest};
use serde_json::Value;

use crate::folder::Folder;
use crate::support::{BINARY, EDITIONS, read_all};

fn sha256(text: &str) -> String {
    let hash = digest(&SHA256, text.as_bytes());
    hash.as_ref().iter().map(|it| format!("{it:02x}")).collect()
}

#[test]
fn it_is_free_of_rulings_and_its_sums_hold() {
    let rows = read_all("suites/requirements", "requirements");
    for edition in EDITIONS {
        let folder = Folder::new();
        let ran = folder.expect(0, &format!("vectors --out . --spec {edition}"));
        let sums = folder.read("SHA256SUMS");
        ran.assert_says(&sha256(&sums));
        assert!(folder.read("README.md").contains("model-labelled"));
        let schema = jsonschema::validator_for(&folder.json("vectors.schema.json")).unwrap();
        let mut vectors = BTreeMap::<String, Value>::new();
        for (sum, name) in sums.lines().map(|line| line.split_once("  ").unwrap()) {
            assert_eq!(sum, sha256(&folder.read(name)), "{name}");
            if ["README.md", "vectors.schema.json"].contains(&name) {
                continue;
            }
            let file = folder.json(name);
            assert!(
                schema.is_valid(&file) && file["operation"] != "verify",
                "{name}"
            );
            assert_eq!(file["labelling"], "model-labelled");
            let all = file["vectors"].as_array().unwrap().iter();
            vectors.extend(all.map(|it| (it["id"].as_str().unwrap().to_owned(), it.clone())));
        }
        ran.assert_says(&format!("Wrote {} of", vectors.len()));
        assert!(
            vectors.len() > if edition == "0.9-launch" { 5 } else { 50 },
            "{edition}"
        );
        let twins = Vec::from_iter(
            vectors
                .values()
                .filter_map(|it| it["expect"]["twin"].as_str()),
        );
        assert!(
            twins
                .iter()
                .all(|it| vectors[*it]["expect"]["verdict"] == "valid")
        );
        for (id, vector) in &vectors {
            let row = rows.iter().find(|it| it["id"] == vector["requirement"]);
            assert!(
                row.unwrap()["rulings"].is_null() && vector["expect"]["verdict"] != "either",
                "{id}"
            );
            let basis = vector["source"]["basis"].as_str().unwrap();
            assert!(["keyword", "schema"].contains(&basis), "{id}");
            let link = vector["source"]["link"].as_str().unwrap();
            let path = link.strip_prefix("https://github.com/ards-project/ard-spec/blob/");
            assert!(
                folder.read("README.md").contains(&path.unwrap()[..40]),
                "{link}"
            );
        }
    }
}

#[test]
fn it_is_the_same_each_time_and_loads_again() {
    let folder = Folder::new();
    folder.expect(0, "vectors --out a --spec 0.9");
    for out in ["a", "b"] {
        folder.expect(0, &format!("vectors --out {out}"));
    }
    assert_eq!(folder.read("a/SHA256SUMS"), folder.read("b/SHA256SUMS"));
    let parser = format!("parser --suite a --only export -- {BINARY} adapter");
    folder.expect(0, &parser);
    folder.expect(1, &format!("{parser} --fault accept-all"));

    folder.write("README.md", "Mine.");
    folder.refused("vectors --out .", "holds other files");
    assert_eq!(folder.read("README.md"), "Mine.");
}
