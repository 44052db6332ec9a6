//! The search for signatures in a manifest's text finds just what a walk over its value does.

use serde_json::{Value, json};

use crate::catalogue::Edition;
use crate::properties::seeds;
use crate::record::Judgement;
use crate::rules::trust::signature::holder::{self, Holder, Holders};
use crate::rules::{entry, json, manifest};

pub fn seeds() -> Vec<Vec<u8>> {
    let signed = json!({"identifier": "a", "trustManifest": {"signature": "x"}});
    let inner = json!({"signature": {}, "host": signed, "entries": [{}, signed]});
    let entries = json!([{"trustManifests": [{"signature": 1}]}, {"type": entry::CATALOG_TYPE, "data": inner}]);
    let plain = seeds::bytes(&json!({"entries": entries}));
    let escaped = inner.to_string().replace("signature", r"\u0073ignature");
    vec![plain, escaped.into_bytes()]
}

pub fn raw(input: &[u8]) {
    let Ok(root @ Value::Object(_)) = json::parse(input) else {
        return;
    };
    let (document, mut due) = (holder::document(input), Holders::new());
    walk(&root, "", &mut due);
    assert_eq!(holder::in_manifest(document, usize::MAX), due);
    let summary = manifest::judge(input, "", &mut Judgement::new(Edition::default())).unwrap();
    assert!(due.is_empty() || !summary.is_unsigned);
    if root["entries"][0].is_object() {
        let found = holder::in_script(document, &["/entries/0"]).unwrap();
        assert!(found.keys().all(|pointer| due.contains_key(pointer)));
    }
}

fn walk(catalog: &Value, pointer: &str, found: &mut Holders) {
    let has_signature = |object: &Value| !object["signature"].is_null();
    let is_signed = |holder: &Value| {
        has_signature(&holder["trustManifest"])
            || json::items(&holder["trustManifests"]).any(has_signature)
    };
    found.extend(has_signature(catalog).then(|| (pointer.to_owned(), Holder::Catalog)));
    found.extend(is_signed(&catalog["host"]).then(|| (format!("{pointer}/host"), Holder::Host)));
    for (index, entry) in json::items(&catalog["entries"]).enumerate() {
        let at = format!("{pointer}/entries/{index}");
        found.extend(is_signed(entry).then(|| (at.clone(), Holder::Entry)));
        if entry::is_catalog(entry) {
            walk(&entry["data"], &format!("{at}/data"), found);
        }
    }
}
