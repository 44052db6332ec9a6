// Covers: rules/manifest rules/entry.rs rules/entry rules/jsonld.rs rules/trust/structure.rs
#![no_main]

use ard_conformance::properties::light::MANIFEST;

libfuzzer_sys::fuzz_target!(init: MANIFEST.sow(), |input: &[u8]| (MANIFEST.check)(input));
