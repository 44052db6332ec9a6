// Covers: generate/context.rs generate/entry.rs generate/manifest.rs generate/trust.rs generate/urn.rs generate/hostile.rs
#![no_main]

use ard_conformance::properties::light::GENERATORS;

libfuzzer_sys::fuzz_target!(init: GENERATORS.sow(), |input: &[u8]| (GENERATORS.check)(input));
