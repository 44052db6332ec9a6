//! How to fuzz a parser of your own against ARD's rules. `docs/fuzzing.md` has the steps.
#![no_main]

use ard_conformance::generate::{Intent, Kind, Unstructured, sample};
use ard_conformance::{Edition, validate};

/// This stands for your crate: a consumer that reads each entry's publisher.
mod my_parser {
    #[derive(serde::Deserialize)]
    struct Manifest {
        entries: Vec<Entry>,
    }

    #[derive(serde::Deserialize)]
    pub struct Entry {
        pub identifier: String,
    }

    pub fn parse(bytes: &[u8]) -> serde_json::Result<Vec<Entry>> {
        serde_json::from_slice(bytes).map(|it: Manifest| it.entries)
    }

    pub fn publisher(entry: &Entry) -> Option<&str> {
        entry.identifier.split(':').nth(2)
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let edition = Edition::default();
    let Ok(made) = sample(&mut Unstructured::new(data), Kind::Manifest, edition) else {
        return;
    };
    // Whatever the document is, the parser must not panic.
    let parsed = my_parser::parse(&made.bytes);
    if made.intent == Intent::Valid {
        let document = String::from_utf8_lossy(&made.bytes);
        for entry in parsed.unwrap_or_else(|error| panic!("{error} in the valid {document}")) {
            let (parts, _) = validate::identifier(&entry.identifier, edition);
            assert_eq!(my_parser::publisher(&entry), parts.map(|it| it.publisher));
        }
    }
});
